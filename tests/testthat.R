library(testthat)
library(pgsbayes)

test_check("pgsbayes")

# Installs pgsbayes with the packages that it needs, and scores the example study.
# Run from the top of the repository: Rscript tools/install.R
source("tools/setup.R")
install_dependencies(declared_packages(c("Imports", "LinkingTo")))
install_checkout()

study <- function(file) system.file("extdata", file, package = "pgsbayes")
print(pgsbayes::pgs(study("gwas.tsv.gz"), study("cohort.bed")))

# What every estimate and test in the fit takes as given.

# A departure is not chance beyond this many standard errors, and a factor on a scale or a variance
# is not noise beyond `clear_factor`.
clear_z <- 3
clear_factor <- 1.25

# A z of this size stands out in a whole genome.
strong_z <- 5

# Nothing is estimated from fewer variants than this, and few things need more than a sample.
min_variants <- 10
sample_of <- function(x) evenly(x, 1e4)

# A GWAS's full sample is one that a tenth of its variants reach.
full_size <- function(size) stats::quantile(sample_of(size), 0.9, na.rm = TRUE, names = FALSE)

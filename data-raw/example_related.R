# Adds the GWAS of a related trait to the study in inst/extdata. With pgsbayes installed, run from
# the top of the repository:
#   Rscript data-raw/example_related.R

# The first study is made again, elsewhere, for its people and its effects.
options(example.folder = tempdir())
source("data-raw/example_study.R")
stopifnot(tools::md5sum(path("cohort.bed")) == tools::md5sum("inst/extdata/cohort.bed"))
options(example.folder = NULL)
set.seed(22)

newcomers <- 8000
correlation <- 0.7
environment_correlation <- 0.3

causal <- effect != 0
own <- residuals(lm(rnorm(sum(causal)) ~ 0 + effect[causal]))
own <- own * sqrt(sum(effect^2) / sum(own^2))
related <- replace(effect, causal, correlation * effect[causal] + sqrt(1 - correlation^2) * own)

# Everyone in the first GWAS is in this one too, and brings part of their environment.
added <- Map(function(map, chr) simulate_dosages(map, newcomers, chr$founders), maps, simulated)
studied <- rbind(dosages[!in_cohort, ], do.call(cbind, added))
noise_sd <- sqrt(1 - heritability)
shared <- c((trait - genetic_value)[!in_cohort], rnorm(newcomers, sd = noise_sd))
noise <- environment_correlation * shared +
  sqrt(1 - environment_correlation^2) * rnorm(length(shared), sd = noise_sd)
invisible(publish_gwas(variants, studied, drop(studied %*% related) + noise, "gwas_related.tsv.gz"))

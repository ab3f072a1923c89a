# The data of one layer, once the whole plot has been drawn without complaint.
drawn <- function(figure, layer = 1) {
  withr::local_pdf(NULL)
  testthat::expect_silent(print(figure))
  ggplot2::layer_data(figure, layer)
}

# The example study, with two ancestries, a related trait and annotations. B is in other
# units, and has some variants that A lacks.
diverse_fit <- local({
  fit <- NULL
  function() {
    if (is.null(fit)) {
      withr::local_seed(1)
      example <- function(name) system.file("extdata", name, package = "pgsbayes")
      read <- function(name) {
        gwas <- quietly(read_sumstats(example(name)))
        gwas[c(variant_columns, "beta", "se", "n", "freq")]
      }
      a <- read("gwas.tsv.gz")
      b <- transform(read("gwas_b.tsv.gz"), beta = 100 * beta, se = 100 * se)
      kin <- read("gwas_related.tsv.gz")
      fit <<- quietly(pgs(
        list(A = a[-seq(1, nrow(a), 30), ], "B & <b>" = b), example("diverse.bed"),
        prior_mixture(example("annotations.tsv.gz")), related = list(kin = kin)
      ))
    }
    fit
  }
})

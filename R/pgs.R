#' From a GWAS to scores, in one call
#'
#' Reads the GWAS, keeps the variants that it shares with the genotypes and the LD panel, checks
#' them against each other, fits the joint posterior of [pgs_model], and gives each person a centred
#' score with a credible interval. Call [set.seed()] first to repeat a result exactly.
#'
#' @inheritParams pgs_weights
#' @param freq Frequencies to centre with, in place of the GWAS's or else the panel's: named by
#'   variant ID, or as a data frame. They become the weights' `freq`.
#' @param reference A panel to compare the cohort with, as in [pgs_score()]. It is then also the
#'   default `ld`.
#' @param genotypes The cohort to score: anything that [open_genotypes()] takes.
#' @param prior [prior_mixture()] or [prior_normal()].
#' @param ld Where LD comes from: the cohort itself by default, which then needs at least 100 people
#'   like each GWAS's; anything that [pgs_weights()] takes; or `NULL` if the variants are
#'   independent. Each GWAS finds its own people in it.
#' @inheritSection pgs_weights Several studies
#' @return A list of class `pgs_fit`, with the `weights` of [pgs_weights()] and the `scores` of
#'   [pgs_score()]. Pass it to [variant_log()], [pgs_diagnose()], [pgs_standardize()],
#'   [pgs_evaluate()], [pgs_report()] or `plot()`.
#' @examples
#' gwas <- system.file("extdata", "gwas.tsv.gz", package = "pgsbayes")
#' cohort <- system.file("extdata", "cohort.bed", package = "pgsbayes")
#' set.seed(1)
#' fit <- pgs(gwas, cohort)
#' fit
#' @export
pgs <- function(sumstats, genotypes, prior = prior_mixture(), ld = genotypes,
                effects = c("allele", "standardized"), level = 0.95, freq = NULL,
                ambiguous = "infer", reference = NULL, related = NULL, n = NULL, columns = NULL,
                min_overlap = 0.75) {
  check_given()
  options <- fit_options(prior, level, ambiguous, min_overlap, will_score = TRUE)
  own_ld <- missing(ld)
  genotypes <- open_genotypes(genotypes)
  if (!is.null(reference)) {
    reference <- open_panel(reference)
    genotypes <- with_reference_alleles(genotypes, reference)
  }
  if (own_ld) ld <- reference %||% genotypes
  given <- read_studies(sumstats, related, effects, n, columns)
  weights <- fit_weights(given, prior, ld, genotypes, options)
  if (!is.null(freq)) {
    weights$study_freq <- weights[["freq"]]
    weights$freq <- fill_missing(given_frequencies(freq, weights), weights[["freq"]])
  }
  # Whoever is scored with a fit later is centred as its own cohort was.
  attr(weights, "fit")$options$center <- TRUE
  scores <- suppressMessages(pgs_score(
    weights, genotypes, center = TRUE, level = level, ambiguous = ambiguous, reference = reference
  ))
  withheld <- attr(scores, "scoring")$withheld
  if (!is.na(withheld)) inform("No intervals: ", withheld, ".")
  inputs <- c(
    sumstats = describe_input(sumstats), related = if (!is.null(related)) describe_input(related),
    genotypes = describe_input(genotypes),
    ld = if (own_ld && is.null(reference)) "the cohort" else describe_input(ld),
    prior = format(prior)
  )
  fit <- list(weights = weights, scores = scores, genotypes = genotypes, inputs = inputs)
  with_log(structure(fit, class = "pgs_fit"), attr(weights, "variant_log"))
}

describe_input <- function(x) {
  if (!is.object(x) && has_names(x)) {
    return(first_few(paste0(names(x), ": ", vapply(unname(x), describe_input, "")), max_studies))
  }
  paths <- if (inherits(x, "pgs_genotypes")) genotype_paths(x) else if (is.character(x)) x
  if (length(paths) > 0) {
    return(first_few(basename(paths)))
  }
  if (is.null(x)) "none" else if (inherits(x, "pgs_ld")) "an LD reference" else "a table in memory"
}

#' @export
print.pgs_fit <- function(x, n = 6, ...) {
  cat(strwrap(describe_fit(x$weights), exdent = 2), sep = "\n")
  print(x$scores, n = n, ...)
  withheld <- attr(x$scores, "scoring")$withheld
  if (!is.na(withheld)) writeLines(strwrap(paste0("No intervals: ", withheld, ".")))
  invisible(x)
}

#' @export
coef.pgs_fit <- function(object, ...) stats::coef(object$weights)

#' @export
summary.pgs_fit <- function(object, ...) summary(object$weights)

#' @export
as.data.frame.pgs_fit <- function(x, ...) as.data.frame(x$scores, ...)

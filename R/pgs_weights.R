#' Turn a GWAS into weights
#'
#' Replaces each effect estimate by its posterior mean. Without `ld`, each variant is updated on its
#' own, which is right when the variants are independent. With `ld`, they are updated jointly, so
#' that a signal is counted once however many neighbours tag it; see [pgs_model].
#'
#' @section Several studies:
#' A named list of GWAS of one trait, such as one for each ancestry, is fitted as one model. They
#' may differ in variants, units, build and allele coding, and may share people. The weights are in
#' the first study's units, and its columns are for that study's ancestry; [pgs_score()] gives each
#' person the weights that suit them, and [ancestry_weights()] has them all. `related` adds GWAS of
#' other traits, which help as far as their effects turn out to correlate. At most eight GWAS are
#' fitted together. One that contradicts its panel or the others is named in an error, and so is a
#' table that was cut at a p-value.
#'
#' @section Statuses:
#' Beside those of [read_sumstats()] and [match_alleles()], [variant_log()] may give:
#'
#' | status | meaning |
#' | --- | --- |
#' | `no_frequency` | the prior or the effects' scale needs an allele frequency, and it has none |
#' | `not_in_panel`, `rare_in_panel` | the LD panel lacks it, or has too few copies to measure LD |
#' | `thinned` | a neighbour in almost perfect LD stands for it |
#' | `se_contradicts_panel` | its standard error or frequency does not fit the panel's frequency |
#' | `z_contradicts_panel` | its z does not fit its neighbours' and their LD |
#'
#' @param sumstats The path of a GWAS file, or a data frame; see [read_sumstats()]. Or a named list
#'   of these, for several GWAS of one trait.
#' @param prior [prior_mixture()] or [prior_normal()]. By default the first with `ld`, and the
#'   second without.
#' @param ld `NULL` for independent variants, else an [ld_reference()] or anything it takes. Each
#'   GWAS finds its own people in a panel of several ancestries. For several GWAS it may also be a
#'   list with their names, where a related trait that is not named takes the first one's.
#' @param related A named list of GWAS of other traits.
#' @param n,columns Passed to [read_sumstats()]. For several GWAS, or a related trait, name each by
#'   its GWAS, as in `n = c(EUR = 3e5)` or `columns = list(AFR = c(beta = "b"))`. The number of
#'   people behind an LD matrix goes to [ld_reference()] instead.
#' @param min_overlap The share of the GWAS's signal that must lie within about a megabase of a
#'   fitted variant. Less, as when a chromosome's file is missing, is an error. Lower it to fit part
#'   of a genome.
#' @param genotypes The cohort to be scored. If given, only the variants that it has are fitted, and
#'   it supplies the frequencies that the GWAS lacks.
#' @param effects Whether `beta` and `se` are per `"allele"`, or per SD of a `"standardized"`
#'   genotype. The latter are converted to alleles, here if frequencies are known, else when scored.
#'   Under a panel's LD, so are effects whose standard errors are alike at every frequency.
#' @param level The probability that an interval holds.
#' @inheritParams match_alleles
#' @return A data frame of class `pgs_weights`, with a row for each fitted variant, in input order:
#'   the variant columns, `beta`, `se`, `n`, `freq` and the columns of [pgs_posterior()]. `coef()`
#'   gives the fitted prior. `summary()` gives an overview, with tables of the `studies`, their
#'   `correlations` and the annotations' `enrichment`. For joint weights, `kappa` shrinks the
#'   estimate that the other variants leave, `marginal` is the GWAS estimate that the fit implies,
#'   `freq` is the score's centre, and `draw` indexes the posterior draws.
#'
#'   [saveRDS()] keeps it whole, and so do subsetting, `merge()`, `cbind()`, `transform()` and
#'   dplyr's ungrouped verbs while the rows and weights are the fit's own. `rbind()` of separate
#'   fits, as of each chromosome, has no one prior or log, but keeps the draws and each ancestry's
#'   weights.
#' @examples
#' gwas <- data.frame(
#'   id = c("rs1", "rs2", "rs3"), effect_allele = c("A", "C", "G"),
#'   beta = c(0.10, -0.06, 0.02), se = c(0.04, 0.08, 0.02)
#' )
#' pgs_weights(gwas, prior_normal(tau = 0.08))
#' @export
pgs_weights <- function(sumstats, prior = NULL, ld = NULL, genotypes = NULL,
                        effects = c("allele", "standardized"), level = 0.95, ambiguous = "infer",
                        related = NULL, n = NULL, columns = NULL, min_overlap = 0.75) {
  check_given()
  prior <- prior %||% if (is.null(ld)) prior_normal() else prior_mixture()
  options <- fit_options(prior, level, ambiguous, min_overlap, will_score = FALSE)
  if (!is.null(genotypes)) genotypes <- open_genotypes(genotypes)
  fit_weights(read_studies(sumstats, related, effects, n, columns), prior, ld, genotypes, options)
}

# If it `will_score` the genotypes, fit_weights() counts their `people`, who must fit in memory.
fit_options <- function(prior, level, ambiguous, min_overlap, will_score) {
  if (!inherits(prior, "pgs_prior")) {
    abort("`prior` must be `prior_normal()` or `prior_mixture()`. A panel is given as `ld =`.")
  }
  check_level(level)
  check_number(min_overlap, "min_overlap", function(x) x >= 0 && x <= 1, "from 0 to 1")
  list(
    level = level, ambiguous = check_ambiguous(ambiguous), min_overlap = min_overlap,
    will_score = will_score, people = 0
  )
}

# `given` is from read_studies().
fit_weights <- function(given, prior, ld, genotypes, options) {
  studies <- given$studies
  own_ld <- !is.null(genotypes) && identical(ld, genotypes)
  sources <- if (!is.null(ld) && !own_ld) study_sources(ld, studies, given$related)
  if (!is.null(genotypes)) {
    for (s in seq_along(sources)) {
      panel <- sources[[s]]$variants
      if (!is.null(panel)) studies[[s]]$table <- bridge_builds(studies[[s]]$table, panel)
    }
    source <- genotype_source(genotypes, study_tables(studies), once = !own_ld)
    studies <- lapply(studies, restrict_to_cohort, source, options)
    if (options$will_score) options$people <- source_dim(source)[1]
    if (own_ld) sources <- study_sources(ld, studies, given$related)
  }
  weights <- if (is.null(ld)) {
    independent_weights(studies, prior, options$level)
  } else {
    joint_weights(studies, given$related, sources, prior, options)
  }
  attr(weights, "fit")$options <- options[c("ambiguous", "level")]
  logs <- study_logs(weights)
  for (line in describe_logs(logs)[vapply(logs, \(log) any(log$status != "used"), NA)]) inform(line)
  weights
}

independent_weights <- function(studies, prior, level) {
  if (length(studies) > 1 || !is.null(prior[["annotations"]])) {
    abort(
      "Several GWAS, related traits and annotations are fitted jointly, so they need `ld`: the ",
      "genotypes of a panel, or an ld_reference()."
    )
  }
  study <- convert_study(studies[[1]], identical(prior[["scale"]], "standardized"))
  posterior <- independent_posterior(prior, study_numbers(study), level)
  if (study$z_threshold > 0 && posterior$fit$estimated) {
    inform(
      "The table holds only hits, with |z| above ", signif(study$z_threshold, 3),
      "; the prior allows for that."
    )
  }
  new_weights(list(study), posterior)
}

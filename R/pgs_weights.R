#' Turn a GWAS into weights
#'
#' Replaces each effect estimate by its posterior mean. Without `ld`, each variant is updated on its
#' own, which is right when the variants are independent. With `ld`, they are updated jointly, so
#' that a signal is counted once however many neighbours tag it; see [pgs_model].
#'
#' @section Statuses:
#' Beside those of [read_sumstats()] and [match_alleles()], [variant_log()] may give:
#'
#' | status | meaning |
#' | --- | --- |
#' | `no_frequency` | the prior or the effects' scale needs an allele frequency, and it has none |
#' | `not_in_panel`, `rare_in_panel` | the LD panel lacks it, or has too few copies to measure LD |
#' | `thinned` | a neighbour in almost perfect LD stands for it |
#' | `small_sample` | it was measured in under a quarter as many people as its neighbours |
#' | `se_contradicts_panel` | its standard error or frequency does not fit the panel's frequency |
#' | `z_contradicts_panel` | its z does not fit its neighbours' and their LD |
#'
#' @param sumstats The path of a GWAS file, or a data frame; see [read_sumstats()].
#' @param prior [prior_normal()] or [prior_mixture()].
#' @param ld `NULL` for independent variants, else an [ld_reference()] or anything it takes.
#' @param genotypes The cohort to be scored. If given, only the variants that it has are fitted, and
#'   it supplies the frequencies that the GWAS lacks.
#' @param effects Whether `beta` and `se` are per `"allele"`, or per SD of a `"standardized"`
#'   genotype. The latter are converted to alleles, here if frequencies are known, else when scored.
#' @inheritParams pgs_score
#' @return A data frame of class `pgs_weights`, with a row for each fitted variant, in input order:
#'   the variant columns, `beta`, `se`, `n`, `freq` and the columns of [pgs_posterior()]. `coef()`
#'   gives the fitted prior and `summary()` an overview. Rows can be subset, and [saveRDS()] keeps
#'   it whole. For joint weights, `kappa` shrinks the estimate that the other variants leave,
#'   `marginal` is the GWAS estimate that the fit implies, and `draw` indexes the posterior draws.
#' @examples
#' gwas <- data.frame(
#'   id = c("rs1", "rs2", "rs3"), effect_allele = c("A", "C", "G"),
#'   beta = c(0.10, -0.06, 0.02), se = c(0.04, 0.08, 0.02)
#' )
#' pgs_weights(gwas, prior_normal(tau = 0.08))
#' @export
pgs_weights <- function(sumstats, prior = prior_normal(), ld = NULL, genotypes = NULL,
                        effects = c("allele", "standardized"), level = 0.95, ambiguous = "infer") {
  check_given()
  fit_weights(sumstats, prior, ld, genotypes, effects, level, ambiguous, will_score = FALSE)
}

# If the `genotypes` will be scored, that must fit in memory too.
fit_weights <- function(sumstats, prior, ld, genotypes, effects, level, ambiguous, will_score) {
  if (!inherits(prior, "pgs_prior")) abort("`prior` must be `prior_normal()` or `prior_mixture()`.")
  effects <- check_choice(effects, "effects", c("allele", "standardized"))
  ambiguous <- check_ambiguous(ambiguous)
  check_level(level)
  if (!is.null(genotypes)) genotypes <- open_genotypes(genotypes)
  study <- new_study(sumstats, effects)
  if (!is.null(genotypes)) {
    source <- genotype_source(genotypes, list(study$table), once = !identical(ld, genotypes))
    study <- restrict_study(study, source, ambiguous)
    check_shared(study, source, "the genotypes")
  }
  people <- if (will_score) source_dim(source)[1] else 0
  weights <- if (is.null(ld)) {
    independent_weights(study, prior, level)
  } else {
    joint_weights(study, prior, ld, level, ambiguous, people)
  }
  status <- attr(weights, "variant_log")$status
  if (nrow(weights) < length(status)) inform(summarise_statuses("Fitted", status))
  panel <- diagnose_panel_frequencies(list(freq_agreement = attr(weights, "fit")$freq_agreement))
  if (isFALSE(panel$passed)) inform(panel$found, " ", panel$advice)
  weights
}

# `in_play` marks the rows that the study had before it met this source.
check_shared <- function(study, source, label, in_play = rep(TRUE, length(study$status))) {
  sizes <- c(sum(in_play), source_dim(source)[2])
  shared <- sum(study$status == "used")
  if (shared < 0.2 * min(sizes) || shared == 0) {
    abort(
      "The GWAS and ", label, " share only ", count_of(shared, "variant"), ", of ",
      format_count(sizes[1]), " and ", format_count(sizes[2]), ".\n",
      likely_cause(study$table, study$match, source, as.numeric(in_play)),
      class = "pgsbayes_overlap"
    )
  }
}

is_normal <- function(prior) inherits(prior, "pgs_prior_normal")

independent_weights <- function(study, prior, level) {
  study <- convert_study(study, identical(prior$scale, "standardized"))
  numbers <- study_numbers(study)
  result <- if (is_normal(prior)) fit_normal(prior, numbers, level) else fit_mixture(numbers, level)
  if (study$z_threshold > 0 && result$fit$estimated) {
    inform(
      "The table holds only hits, with |z| above ", signif(study$z_threshold, 3),
      "; the prior allows for that."
    )
  }
  new_weights(study, result$columns, c(result$fit, joint = FALSE))
}

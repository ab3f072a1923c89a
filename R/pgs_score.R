#' Score people
#'
#' Adds up weights over each person's genotypes, after aligning the alleles with [match_alleles()].
#' The score is the sum of dosage times weight, where dosage counts the effect allele. Centring
#' replaces each dosage by dosage - 2f.
#'
#' @section The centre:
#' A joint fit, or any result of [pgs()], has a fixed centre: its `freq` column. Its scores are
#' centred there by default and missing calls are filled from there, so a person's score is the same
#' in any batch. Other weights are centred on the `reference` panel if there is one, and otherwise
#' give plain sums. For those, f comes from the panel, else from the cohort where at least 50 people
#' are called, else from the weights' `freq` column. `freq =` goes before all of these.
#'
#' Scores with different weights or centres are not comparable, and `rbind()` refuses to join them.
#'
#' @section A reference panel:
#' With `reference`, such as 1000 Genomes, the panel and the people are scored on the variants that
#' both have, and the people are placed on the panel's axes of ancestry. [pgs_standardize()] and
#' [pgs_risk()] then compare each person, even one scored alone, with people like them. The panel
#' also supplies the reference alleles that a sequencing VCF leaves out, and finds weights on
#' another genome build through its rsIDs. It should be on the build of the genotypes.
#'
#' @section Lost variants and missing calls:
#' A variant that the genotypes lack adds nothing, and a missing call counts as 2f. Each loss is
#' weighed by the share of the score's variance that it takes:
#' * If the matched variants carry less than `min_overlap`, there is no score. Nor is there if a
#'   whole autosome is lost, unless you lower `min_overlap`.
#' * A person whose missing calls take them under `min_overlap` gets `NA`, with a warning. A handful
#'   of missing calls are let pass unless they carry most of the score, and so are up to a tenth
#'   where an interval shows their loss.
#' * A variant with no f is left out, with the status `no_call` or `no_frequency`. For a few people,
#'   that is refused once it would shift their sums.
#'
#' @section Sex chromosomes and multiallelic sites:
#' As in PLINK 2, a male counts 0 or 2 on X, or 0 or 1 with `open_genotypes(male_x = 1)`, and is
#' diploid in the pseudo-autosomal regions. On Y, males count 0 or 1 and others nothing. On MT,
#' everyone counts 0 or 1. A missing call is filled on the same scale. Where the files give no sex,
#' a haploid call on X or a call on Y marks a male. A matrix's values on Y and MT stay as they are.
#'
#' The pseudo-autosomal regions are the variants on `PAR1`, `PAR2`, `XY` or `25`. Files that call
#' all of X by that name have them where males' calls are diploid, or within the human regions if
#' males are heterozygous there.
#'
#' At a multiallelic site, joined or split, the dosage counts the effect allele itself: someone with
#' two different ALT alleles has no copy of REF.
#'
#' @section Intervals:
#' With independent weights, the posterior variance is the sum of dosage squared times the weights'
#' posterior variances. With joint weights it comes from posterior draws. Each missing call or
#' absent variant adds the error expected from not knowing the genotype. A margin for the chance
#' that the genotype was an unusual one keeps its loss from narrowing the interval. (With many lost,
#' that may fail for one person in 10,000. With joint weights, whose errors partly cancel, it holds
#' on average.) Imputed dosages are taken as exact, so poor imputation leaves intervals too narrow.
#'
#' The model also predicts the score's variance among people. If the variance found is over 1.3
#' times that, beyond chance, as it is among relatives, with an unsuitable LD panel, or with
#' independent weights on correlated variants, the scores are returned, the intervals are `NA`, and
#' a message says why. A few dozen people show only a large excess. With under 20, independent
#' weights get no interval if over 15% of them, and at least 10, lie within 50 kb of the next.
#'
#' On the dosages of over 2,000 people, joint SDs are good to two digits, and 16 or more scores in
#' one list to six.
#'
#' @section Ancestry:
#' With a fit to GWAS of several ancestries, each person gets the weights of their own, and admixed
#' people a blend. The shares come from their own genotypes, and the centre is the same for all.
#'
#' An interval is for a person's genetic value as it differs from those of others of their ancestry.
#' Away from the GWAS's people, the ancestry's mean score has an error of its own, about half as
#' large, which the interval does not cover. So compare people across ancestries with
#' [pgs_standardize()], and not by their scores or intervals.
#'
#' People unlike those of any GWAS have variants that none could see. Their genotypes show how far
#' their population has drifted, and so how much variance that is under neutral evolution. Joint
#' intervals widen by it, and `reliability` falls. Three limits remain:
#' * No GWAS shows how effects differ in people whom it lacks. They are taken to correlate at 0.95
#'   between continents (Hou et al. 2023). For a trait where they do not, add a GWAS of that
#'   ancestry: even a small one lets the fit learn the correlation.
#' * Nothing is added for variants that the fit lacks in the GWAS's own people. Fit rare ones too.
#' * Variants that were chosen for being common in another ancestry, as on many arrays, overstate
#'   the drift towards it, and give those people wider intervals than they need.
#'
#' @param weights The result of [pgs_weights()], [pgs()] or [read_scorefile()], the path of a
#'   scoring file, or any data frame with `id` (or `chr` and `pos`), `effect_allele` and `weight`,
#'   under these names or a scoring file's. A named list of these is scored in one pass.
#' @param genotypes Anything that [open_genotypes()] takes.
#' @param center Whether to centre the dosages, so that an average person scores 0. By default, a
#'   fit with a fixed centre is centred, and so is any score with a `reference`.
#' @param level The probability that the interval holds: by default the fit's, or 0.95.
#' @param ambiguous What to do with A/T and C/G variants, as in [match_alleles()]: by default what
#'   the fit did, or `"infer"`.
#' @param freq Frequencies of the effect alleles: one for each weight, a vector named by variant ID,
#'   or a data frame of variants with a `freq` column.
#' @param min_overlap The share of the score's variance (of the squared weights, without
#'   frequencies) that the matched variants must carry. Less is an error; in a list, that score is
#'   `NA` and the others go on.
#' @param reference Genotypes of at least 50 people to compare with.
#' @return A data frame with a row for each person, in file order: `id`, `score`, `sd`, `lower`,
#'   `upper` and `n_missing`, the count of missing calls. Without posterior SDs in the weights, `sd`
#'   and the interval are `NA`. Joint weights add `reliability`, the squared correlation of score
#'   and genetic value that is expected among people like this one; it needs an interval and a
#'   centre. For a list, the scores are stacked with a `name` column.
#'   `attr(x, "scoring")` has a row for each score, with its `overlap`, what it is `centered_on`,
#'   the `scale` of its trait, why anything was `withheld`, the number of people left `unscored`,
#'   the VCF field that was read, and the coding of males on X.
#' @references
#' Hou et al. (2023). Causal effects on complex traits are similar for common variants across
#' segments of different continental ancestries within admixed individuals. *Nature Genetics*
#' 55, 549.
#' @seealso [variant_log()] for the outcome of each weight.
#' @examples
#' gwas <- data.frame(
#'   id = c("rs1", "rs2", "rs3"), effect_allele = c("A", "C", "G"),
#'   beta = c(0.10, -0.06, 0.02), se = c(0.04, 0.08, 0.02)
#' )
#' weights <- pgs_weights(gwas, prior_normal(tau = 0.08))
#' pgs_score(weights, rbind(ann = c(rs1 = 2, rs2 = 1, rs3 = 0)))
#' @export
pgs_score <- function(weights, genotypes, center = NULL, level = NULL, freq = NULL,
                      ambiguous = NULL, min_overlap = 0.75, reference = NULL) {
  check_given()
  settings <- new_score_settings(center, level, freq, ambiguous, min_overlap, !is.null(reference))
  tables <- as_weight_tables(weights)
  handle <- open_for_one_pass(genotypes)
  scored <- if (is.null(reference)) {
    score_alone(tables, handle, settings)
  } else {
    score_with_panel(tables, handle, open_panel(reference), settings)
  }
  scores <- assemble_scores(scored)
  report_scores(scored, attr(scores, "scoring"))
  scores
}

new_score_settings <- function(center, level, freq, ambiguous, min_overlap, has_reference) {
  if (!is.null(center)) check_flag(center, "center")
  if (!is.null(level)) check_level(level)
  check_number(min_overlap, "min_overlap", function(x) x >= 0 && x <= 1, "from 0 to 1")
  list(
    center = center, level = level, freq = freq, min_overlap = min_overlap,
    ambiguous = if (!is.null(ambiguous)) check_ambiguous(ambiguous), has_reference = has_reference
  )
}

score_alone <- function(tables, handle, settings) {
  cohort <- new_cohort(handle, genotype_source(handle, tables, once = TRUE))
  jobs <- run_jobs(plan_scores(tables, cohort$source, settings), cohort, settings$min_overlap)
  new_scored(jobs, cohort, cohort_peers(jobs, cohort))
}

# Sums the jobs that lose little enough. A lone score that falls short is an error.
run_jobs <- function(jobs, cohort, min_overlap) {
  step <- function(jobs, change) {
    viable <- vapply(jobs, is_viable, NA)
    jobs[viable] <- change(jobs[viable])
    stop_if_lone_shortfall(jobs)
  }
  jobs <- lapply(jobs, convert_per_sd, cohort$source)
  jobs <- step(jobs, \(jobs) lapply(jobs, judge_overlap, cohort$source, min_overlap))
  jobs <- step(jobs, \(jobs) lapply(sum_jobs(jobs, cohort), blend_ancestries))
  jobs <- step(jobs, \(jobs) lapply(jobs, judge_unsummed, cohort$source, min_overlap))
  step(jobs, \(jobs) judge_missing_calls(jobs, cohort, min_overlap))
}

stop_if_lone_shortfall <- function(jobs) {
  if (is.null(names(jobs)) && !is_viable(jobs[[1]])) {
    abort("Cannot score: ", jobs[[1]]$shortfall, class = "pgsbayes_overlap")
  }
  jobs
}

report_scores <- function(scored, scoring) {
  jobs <- scored$jobs
  prefix <- if (is.null(names(jobs))) "" else paste0(names(jobs), ": ")
  viable <- vapply(jobs, is_viable, NA)
  lines <- vapply(utils::head(which(viable), 5), function(k) {
    paste0(
      prefix[k], summarise_statuses("Matched", jobs[[k]]$match$status),
      if (!is.na(scoring$withheld[k])) paste0("\nNo intervals: ", scoring$withheld[k], ".")
    )
  }, "")
  field <- scoring$dosage_field[1]
  read <- if (!is.na(field)) paste0("Genotypes are from ", field, ".")
  if (length(lines) > 0) inform(paste(c(lines, see_more(sum(viable)), read), collapse = "\n"))

  troubled <- which(!viable | scoring$unscored > 0)
  lines <- vapply(utils::head(troubled, 5), function(k) {
    subject <- if (is.null(names(jobs))) "The score" else paste("Score", names(jobs)[k])
    if (!viable[k]) {
      return(paste0(subject, " is NA: ", jobs[[k]]$shortfall))
    }
    ids <- scored$peers$ids[jobs[[k]]$unscored]
    paste0(
      subject, " is NA for ", count_of(length(ids), "person", "people"), " (", first_few(ids),
      "), whose missing calls take too much of its variance. Impute them, or lower `min_overlap`."
    )
  }, "")
  if (length(lines) > 0) warn(paste(c(lines, see_more(length(troubled))), collapse = "\n"))
}

see_more <- function(count, shown = 5) {
  if (count > shown) {
    paste0("See attr(x, \"scoring\") for ", count_of(count - shown, "more score"), ".")
  }
}

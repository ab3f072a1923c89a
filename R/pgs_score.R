#' Score people
#'
#' Adds up weights over each person's genotypes, after aligning the alleles with [match_alleles()].
#' The score is the sum of dosage times weight, where dosage counts the effect allele. Centring
#' replaces each dosage by dosage - 2f.
#'
#' @section Frequencies and missing genotypes:
#' One frequency f serves to centre and to fill a missing call. It comes from `freq` if given, else
#' from the cohort where at least 50 people are called, else from the weights' own `freq` column.
#' With none, a missing call adds nothing, and the variant is left out of a centred score
#' (status `no_frequency`). A variant that the genotypes lack adds nothing.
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
#' that the genotype was an unusual one ensures that losing it does not narrow the interval. (With
#' joint weights, whose errors partly cancel, that holds on average.)
#'
#' The model also predicts the score's variance among people. If the variance found is over 1.3
#' times that, beyond chance, the model does not describe these people: the scores are returned,
#' the intervals are `NA`, and a message says why. With under 20 people, independent weights get no
#' interval if a fifth of them, and at least 10, lie within 50 kb of the next.
#'
#' @param weights The result of [pgs_weights()], [pgs()] or [read_scorefile()], the path of a
#'   scoring file, or any data frame with `id` (or `chr` and `pos`), `effect_allele` and `weight`,
#'   under these names or a scoring file's. A named list of these is scored in one pass.
#' @inheritParams match_alleles
#' @param center Whether to centre the dosages, so that an average person scores 0.
#' @param level The probability that the interval holds.
#' @param freq Frequencies of the effect alleles: one for each weight, a vector named by variant ID,
#'   or a data frame of variants with a `freq` column.
#' @param min_overlap The share of the score's variance (of the squared weights, without
#'   frequencies) that the matched variants must carry. Less is an error; in a list, that score is
#'   `NA` and the others go on.
#' @return A data frame with a row for each person, in file order: `id`, `score`, `sd`, `lower`,
#'   `upper` and `n_missing`, the count of missing calls. Without posterior SDs in the weights, `sd`
#'   and the interval are `NA`. For a list, the scores are stacked with a `name` column.
#'   `attr(x, "scoring")` has each score's overlap, the reason for any `NA`, the VCF field that was
#'   read, and the coding of males on X.
#' @seealso [variant_log()] for the outcome of each weight.
#' @examples
#' gwas <- data.frame(
#'   id = c("rs1", "rs2", "rs3"), effect_allele = c("A", "C", "G"),
#'   beta = c(0.10, -0.06, 0.02), se = c(0.04, 0.08, 0.02)
#' )
#' weights <- pgs_weights(gwas, prior_normal(tau = 0.08))
#' pgs_score(weights, rbind(ann = c(rs1 = 2, rs2 = 1, rs3 = 0)))
#' @export
pgs_score <- function(weights, genotypes, center = FALSE, level = 0.95, freq = NULL,
                      ambiguous = "infer", min_overlap = 0.75) {
  check_given()
  check_flag(center, "center")
  check_level(level)
  check_number(min_overlap, "min_overlap", function(x) x >= 0 && x <= 1, "from 0 to 1")
  ambiguous <- check_ambiguous(ambiguous)
  tables <- as_weight_tables(weights)
  genotypes <- open_for_one_pass(genotypes)
  source <- genotype_source(genotypes, tables, once = TRUE)
  stacked <- !is.null(names(tables))
  judge <- function(job) {
    job <- judge_overlap(job, source, min_overlap)
    if (!stacked && !is.null(job$shortfall)) {
      abort("Cannot score: ", job$shortfall, class = "pgsbayes_overlap")
    }
    job
  }

  jobs <- lapply(plan_scores(tables, source, freq, ambiguous), judge)
  viable <- vapply(jobs, function(job) is.null(job$shortfall), NA)
  jobs[viable] <- lapply(run_jobs(jobs[viable], source, center, genotypes), function(job) {
    uncentred <- if (center) which(is.na(job$freq) & !is.na(job$match$variant))
    job$match <- unmatch(job$match, uncentred, "no_frequency")
    if (length(uncentred) > 0) judge(job) else job
  })
  results <- lapply(jobs, score_with_interval, source, center, level, blank_scores(source))
  reading <- list(dosage_field = fields_read(genotypes), male_x = genotypes$male_x)
  report_scores(jobs, results, reading$dosage_field)
  assemble_scores(jobs, results, source_ids(source), reading)
}

blank_scores <- function(source) {
  unknown <- rep(NA_real_, source_dim(source)[1])
  list(
    score = unknown, sd = unknown, lower = unknown, upper = unknown, n_missing = as.integer(unknown)
  )
}

score_with_interval <- function(job, source, center, level, blank) {
  columns <- blank
  about <- list(
    center = center, level = level, variance_ratio = NA_real_, overlap = job$overlap,
    withheld = job$shortfall %||% job$set$withheld, trait_variance = trait_variance(job$weights),
    origin = NA_real_, checksum = weights_checksum(job$set$weight)
  )
  if (!is.null(job$shortfall)) {
    return(list(columns = columns, about = about))
  }
  columns[c("score", "n_missing")] <- list(job$sums[, 1], job$n_missing)
  about$variance_ratio <- variance_ratio(job)
  if (center) about$origin <- centring_origin(job)
  if (!is.null(job$set$post_sd)) {
    about$withheld <- interval_objection(job, about$variance_ratio, source)
  }
  if (!is.null(job$set$post_sd) && is.na(about$withheld)) {
    sd <- score_sd(job, center)
    reach <- interval_reach(level) * sd
    columns[c("sd", "lower", "upper")] <- list(sd, columns$score - reach, columns$score + reach)
  }
  list(columns = columns, about = about)
}

# Tells one score from another, whatever the order of its rows.
weights_checksum <- function(weight) sum(weight, na.rm = TRUE) + 3 * sum(abs(weight), na.rm = TRUE)

# What centring took from each score, or NA unless that is a sum of 2f times the weights.
centring_origin <- function(job) {
  plain <- is.null(job$set$by_dosage) && identical(job$sums[, 1], job$unscaled)
  if (plain) 2 * sum((job$freq * job$set$weight)[!is.na(job$match$variant)]) else NA_real_
}

report_scores <- function(jobs, results, field) {
  prefix <- if (is.null(names(jobs))) "" else paste0(names(jobs), ": ")
  short <- !vapply(jobs, function(job) is.null(job$shortfall), NA)
  shown <- utils::head(which(!short), 5)
  lines <- vapply(shown, function(k) {
    withheld <- results[[k]]$about$withheld
    paste0(
      prefix[k], summarise_statuses("Matched", jobs[[k]]$match$status),
      if (!is.na(withheld)) paste0("\nNo intervals: ", withheld, ".")
    )
  }, "")
  hidden <- sum(!short) - length(shown)
  if (hidden > 0) {
    lines <- c(lines, paste0("See attr(x, \"scoring\") for ", count_of(hidden, "more score"), "."))
  }
  read <- if (!is.na(field)) paste0("Genotypes are from ", field, ".")
  if (length(lines) > 0) inform(paste(c(lines, read), collapse = "\n"))
  if (any(short)) {
    reasons <- vapply(jobs[short], `[[`, "", "shortfall")
    warn(paste0("Score ", names(reasons), " is NA: ", reasons, collapse = "\n"))
  }
}

assemble_scores <- function(jobs, results, ids, reading) {
  logs <- lapply(jobs, function(job) new_log(job$weights, job$match$status))
  about <- lapply(results, \(result) c(result$about, reading))
  stacked <- !is.null(names(jobs))
  scores <- list2DF(stack_columns(lapply(results, `[[`, "columns"), ids))
  attr(scores, "scoring") <- stack_named(if (stacked) about else list(score = about[[1]]))
  class(scores) <- c("pgs_scores", "data.frame")
  with_log(scores, if (stacked) logs else logs[[1]])
}

# Hundreds of scores make millions of rows, so columns that are equal, as those of absent intervals
# are, share their memory.
stack_columns <- function(scores, ids) {
  if (is.null(names(scores))) {
    return(c(list(id = ids), scores[[1]]))
  }
  parts <- lapply(stats::setNames(nm = names(scores[[1]])), \(name) lapply(scores, `[[`, name))
  first <- first_identical(parts)
  parts[unique(first)] <- lapply(parts[unique(first)], unlist, use.names = FALSE)
  ids <- c(ids) # a lazy vector is slow to repeat
  names <- rep.int(names(scores), rep.int(length(ids), length(scores)))
  c(
    list(name = names, id = rep.int(ids, length(scores))),
    stats::setNames(parts[first], names(parts))
  )
}

#' @export
print.pgs_scores <- function(x, n = 10, ...) {
  about <- attr(x, "scoring")
  if (!is.null(about)) {
    intervals <- paste(" with", format_percent(about$level[1]), "credible intervals")
    centring <- if (about$center[1]) "Centred" else "Uncentred"
    writeLines(paste0(centring, " polygenic scores", if (!all(is.na(x[["sd"]]))) intervals))
  }
  print_head(x, n, ...)
}

print_head <- function(x, n, digits = 4, ...) {
  print(utils::head(structure(x, class = "data.frame"), n), digits = digits, ...)
  if (nrow(x) > n) cat("... and ", count_of(nrow(x) - n, "more row"), "\n", sep = "")
  invisible(x)
}

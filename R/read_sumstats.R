#' Read GWAS summary statistics
#'
#' Reads the output of a GWAS tool or a consortium as it was downloaded, finds the effect allele,
#' and brings the estimates to one form. [file_formats] lists the layouts and the rules.
#'
#' @param file The path of a text file, which may be compressed; several paths, such as one for each
#'   chromosome; or a data frame.
#' @param columns A named character vector that overrides the choice of columns, such as
#'   `c(effect_allele = "A2")`. `NA` passes a column over. The names can be `id`, `chr`, `pos`,
#'   `effect_allele`, `other_allele`, `beta`, `odds_ratio` (or `hazard_ratio`), `z`, `se`,
#'   `ci_lower`, `ci_upper`, `chisq`, `p`, `log10_p` (of either sign), `log_p`, `direction`, `n`,
#'   `n_cases`, `n_controls`, `freq`, `maf`, `info`, `test` and `trait`. The columns of a file with
#'   no header are `"V1"`, `"V2"` and so on.
#' @param n The sample size, in place of the file's: one number, or `c(cases = , controls = )`.
#' @return A data frame of the usable rows, in file order: `id`, `chr`, `pos`, `effect_allele`,
#'   `other_allele`, `beta`, `se`, `n` and `freq` (of the effect allele), with `NA` for what the
#'   file lacks. These columns follow where the file has them:
#'
#'   | column | meaning |
#'   | --- | --- |
#'   | `log_p` | natural log of the file's p-value |
#'   | `maf` | minor allele frequency, where the file does not say which allele is minor |
#'   | `info` | imputation quality, above 0 and at most 1; `NA` for codes such as 0 and -9 |
#'   | `low_confidence` | the file's own flag |
#'   | `per_sd` | `TRUE` where `beta` and `se` are per standard deviation of the genotype |
#'   | `ref_allele` | the reference genome's allele |
#'   | `alt_chr`, `alt_pos` | the position in a second genome build |
#'
#'   `attr(, "trait")` is a list of the effects' `scale` (`"log_odds"`, `"log_hazard"` or
#'   `"linear"`) and the numbers of `cases` and `controls`, each `NA` if the file does not tell.
#'
#'   [variant_log()] gives each row of the input one status:
#'
#'   | status | meaning |
#'   | --- | --- |
#'   | `used` | read |
#'   | `covariate` | the row of a covariate, or of a test other than the additive one |
#'   | `failed_fit` | the tool reported that the fit failed |
#'   | `missing_effect`, `missing_se`, `missing_allele` | absent, and not derivable |
#'   | `unreadable_number` | text where a number belongs |
#'   | `impossible_value` | such as a negative SE, or a large z beside a large p-value |
#'   | `same_alleles`, `multiallelic` | the alleles are equal, or the effect allele is a list |
#'   | `duplicate` | repeats an earlier row's variant and estimate |
#'   | `conflicting_duplicate` | another estimate for the variant is at least as precise |
#' @examples
#' file <- tempfile()
#' writeLines(c(
#'   "MarkerName Allele1 Allele2 Freq1 Effect P-value",
#'   "rs1 a g 0.31 0.120 1e-500",
#'   "rs2 t c 0.12 -0.015 0.2",
#'   "rs3 t g 0.45 NA NA"
#' ), file)
#' gwas <- read_sumstats(file, n = 50000)
#' gwas
#' variant_log(gwas)
#' @export
read_sumstats <- function(file, columns = NULL, n = NULL) {
  check_given()
  result <- build_sumstats(file, columns, n, quiet = FALSE, logged = TRUE)
  result <- with_own_columns(result, fresh = !is.data.frame(file))
  remember_table(result)
  result
}

# For arguments that take a path or a data frame. A table in our own names needs no message.
# Unless `reconcile`, SEs, tests and sample sizes stay as they are, for a diagnosis to compare.
# The result may share columns with `sumstats`, and its log has only the rows that were left out.
as_sumstats <- function(sumstats, reconcile = TRUE) {
  if (is_as_returned(sumstats)) {
    return(as_read_again(sumstats))
  }
  present <- if (is.data.frame(sumstats)) names(sumstats)
  ours <- all(c("beta", "se") %in% present) &&
    ("effect_allele" %in% present || !any(role_of(present) %in% names(allele_words)))
  # Effects that have been through the reader are not questioned again.
  settled <- ours && !is.null(attr(sumstats, "variant_log"))
  table <- as_reader_call(
    build_sumstats(sumstats, if (settled) c(beta = "beta"), NULL, ours, reconcile),
    "pgs(), pgs_weights() and read_sumstats() take that argument."
  )
  if (nrow(table) == 0) {
    abort("`sumstats` has no usable row. ", summarise_statuses("Read", variant_log(table)$status))
  }
  table
}

sumstats_choices <- c(
  "id", "chr", "pos", "effect_allele", "other_allele", "beta", "odds_ratio", "hazard_ratio", "z",
  "se", "ci_lower", "ci_upper", "p", "log10_p", "n", "n_cases", "n_controls", "freq", "maf", "info",
  "test", "trait", "chisq", "log_p", "direction"
)

build_sumstats <- function(file, columns, n, quiet, reconcile = TRUE, logged = FALSE) {
  hazard_chosen <- "hazard_ratio" %in% names(stats::na.omit(unlist(columns)))
  columns <- check_columns(columns, sumstats_choices)
  check_sample_size(n)
  scratch <- local_scratch()
  table <- open_table(file, scratch, columns)
  layout <- find_layout(table, columns)
  refuse_non_estimates(table, layout)
  table$effect_name <- table$names[layout$roles[["beta"]]]
  rows <- sum(vapply(table$files, function(file) plain_file(file)$lines, 0))
  widen_heap(min(700 * rows, 5e8 + 250 * rows))
  fields <- open_sumstats_fields(table, layout)
  out <- read_estimates(fields, layout, table, n, reconcile)
  trait <- attr(file, "trait", exact = TRUE) %||% describe_trait(out, fields, layout, hazard_chosen)
  if (length(n) == 2) trait[names(n)] <- as.list(as.double(n))
  fields$release()
  summary <- if (!quiet) summarise_reading(fields)
  if (fields$from_file && length(dropped_rows(fields)$row) == fields$rows) {
    abort(table$label, " has no usable row. ", summary)
  }
  if (is_zero_based(table) && !is.null(out$pos)) out$pos <- out$pos + 1L
  optional <- c(
    "log_p", "maf", "info", "low_confidence", "per_sd", "ref_allele", "alt_chr", "alt_pos",
    "alt_reversed"
  )
  result <- finish_table(out, fields, c("beta", "se", "n", "freq"), optional, logged)
  if (!quiet) {
    choices <- paste(c(describe_effect_allele(fields, layout), out$notes), collapse = "; ")
    inform(choices, ". ", summary)
  }
  attr(result, "trait") <- trait
  attr(result, "genome_build") <- attr(file, "genome_build", exact = TRUE)
  mark_assumed(result, layout, file)
}

refuse_non_estimates <- function(table, layout) {
  has <- function(role) role %in% names(layout$roles)
  if (is_fitted(layout$dialect) && !"beta" %in% layout$chosen) {
    abort(
      table$label, " holds the weights that ", layout$dialect$name, " fitted, not GWAS estimates. ",
      "Use read_scorefile() or pgs_score()."
    )
  }
  if (!any(has(effect_roles)) && !has_signed_p(has)) {
    refuse_columns(
      table$label, " has no column that is known as an effect, an odds ratio or a z value. It ",
      "has: ", first_few(table$names, 60), ". Name it with ", columns_hint("beta", "..."),
      ". If it holds finished weights, use read_scorefile()."
    )
  }
}

check_sample_size <- function(n) {
  groups <- c("cases", "controls")
  named <- if (length(n) == 1) !any(names(n) %in% groups) else identical(sort(names(n)), groups)
  if (!is.null(n) && !(is.numeric(n) && named && all(is.finite(n) & n > 0))) {
    abort("`n` must be one positive number, or c(cases = , controls = ).")
  }
}

open_sumstats_fields <- function(table, layout) {
  text <- c("test", "trait", "low_confidence", "per_sd", "direction", names(failure_tests))
  numbers <- c(
    effect_roles, error_roles, "info",
    "n", "n_effective", "n_effective_half", "n_cases", "n_controls", frequency_roles
  )
  open_fields(table, layout, c(variant_text_roles, text), c(variant_number_roles, numbers))
}

# A row is logged with the first fault found, so the order of these steps matters.
read_estimates <- function(fields, layout, table, n, reconcile) {
  refuse_several_traits(fields)
  drop_other_tests(fields)
  drop_failed_fits(fields)
  out <- read_variants(fields, layout)
  drop_bad_alleles(out, fields)
  read_sample_sizes(out, fields, table, n)
  read_frequencies(out, fields, layout, case_share(out$groups))
  demote_ldsc_frequency(out, fields)
  read_p_values(out, fields, layout)
  if (fields$has("per_sd")) out$per_sd <- fields$flag("per_sd") %in% TRUE
  read_effects(out, fields, layout, reconcile)
  if (reconcile) settle_sample_sizes(out, fields, layout, !is.null(n))
  drop_bad_effects(out, fields)
  if (fields$has("info")) out$info <- as_quality(fields$number("info", unreadable = "ignore"))
  if (fields$has("low_confidence")) out$low_confidence <- fields$flag("low_confidence") %in% TRUE
  judge_lost_estimates(out, fields)
  drop_duplicates(out, fields)
  out
}

# A ratio of variances may pass 1 by chance, and only a percentage is mostly above 2. Tools write 0
# or a negative code for a variant that was not imputed.
as_quality <- function(info) {
  if (isTRUE(stats::median(evenly(info, 10000), na.rm = TRUE) > 2)) info <- info / 100
  pmin(replace_rows(info, which(info <= 0), NA), 1)
}

# LDSC's FRQ is a minor allele frequency if its input's was.
demote_ldsc_frequency <- function(out, fields) {
  is_ldsc <- fields$has("freq") && column_key(fields$name("freq")) == "frq" &&
    !any(fields$has(c("beta", "odds_ratio")))
  if (is_ldsc && length(which_outside(out$freq, 0, 0.5)) == 0) {
    out$maf <- out$freq
    out$freq <- NULL
  }
}

# GWAS-SSF states its coordinates in a file beside the table.
is_zero_based <- function(table) {
  meta <- paste0(table$paths[1], "-meta.yaml")
  !is.null(table$files) && file.exists(meta) &&
    any(matches("^coordinate_?system:\\W*0-based", readLines(meta, warn = FALSE)))
}

#' Read the weights of a polygenic score
#'
#' Reads a PGS Catalog scoring file (format 1 or 2, original or harmonised), a table for PLINK's
#' `--score`, or the output of [write_scorefile()]. [file_formats] lists the layouts and the rules.
#' `file` may also be an accession such as `"PGS001229"`, or a URL: see [downloads].
#'
#' Scores that are stacked in one table are split by the column that names them, such as `trait`. If
#' they share no variant, that column could also describe the variants of one score, so say which:
#' `columns = c(score_name = "trait")` or `c(score_name = NA)`.
#'
#' @inheritParams read_sumstats
#' @param columns A named character vector that overrides the choice of columns, such as
#'   `c(effect_allele = "A2")`. `NA` passes a column over. The names can be `id`, `chr`, `pos`,
#'   `effect_allele`, `other_allele`, `weight` (once or several times), `odds_ratio` (or
#'   `hazard_ratio`), `post_sd`, `freq`, `effect_type` and `score_name`.
#' @return A data frame of `id`, `chr`, `pos`, `effect_allele`, `other_allele` and `weight`, or a
#'   named list of them if the file has several scores. These columns follow where the file has
#'   them:
#'
#'   | column | meaning |
#'   | --- | --- |
#'   | `freq` | frequency of the effect allele |
#'   | `post_sd` | posterior standard deviation of the weight |
#'   | `marginal` | marks weights that were fitted jointly; see [write_scorefile()] |
#'   | `is_dominant`, `is_recessive` | the weight counts once, for at least one or for two copies |
#'   | `dosage_0_weight` to `dosage_2_weight` | one for each genotype; `weight` is their slope |
#'   | `unscorable` | `"interaction"`, `"diplotype"`, `"haplotype"`, `"hla"` or `"missing_allele"` |
#'   | `ref_allele` | the reference genome's allele |
#'   | `alt_chr`, `alt_pos` | harmonised positions; scoring uses the set that fits the genotypes |
#'
#'   Unscorable rows stay in the table, so that they count against the overlap that [pgs_score()]
#'   requires. [variant_log()] lists the rows that were left out, as `missing_weight`,
#'   `not_a_variant`, `covariate`, `unreadable_number` or `impossible_value`.
#' @examples
#' file <- tempfile()
#' writeLines(c(
#'   "#pgs_name=example",
#'   "rsID\teffect_allele\tother_allele\teffect_weight\tis_recessive",
#'   "rs1\tA\tG\t0.12\tFalse",
#'   "rs2\tT\tC\t-0.30\tTrue"
#' ), file)
#' read_scorefile(file)
#' @export
read_scorefile <- function(file, columns = NULL) {
  check_given()
  scores <- read_scores(file, columns)
  if (is.data.frame(scores)) with_own_columns(scores) else lapply(scores, with_own_columns)
}

score_choices <- c(
  "id", "chr", "pos", "effect_allele", "other_allele", "weight", "odds_ratio", "hazard_ratio",
  "post_sd", "freq", "effect_type", "score_name"
)

# As read_scorefile(), but the scores of one file share their variants' columns.
read_scores <- function(file, columns = NULL) {
  columns <- check_columns(columns, score_choices)
  scratch <- local_scratch()
  file <- local_copies(file)
  table <- open_table(file, scratch, columns, name_score_columns)
  header <- scorefile_header(table)
  if (is_score_table(header)) {
    return(read_score_table(table, header))
  }
  columns <- own_columns(header, table$names, columns)
  table$many_weights <- TRUE
  layout <- find_layout(table, columns)
  layout$roles[["weight"]] <- find_weights(table, layout)
  layout <- with_score_column(table, layout)
  parts <- lapply(split_by_score(table, layout), read_weight_columns, layout)
  scores <- unlist(lapply(parts, `[[`, "scores"), recursive = FALSE)
  several <- length(scores) > 1
  if (several) names(scores) <- make.unique(names(scores))
  inform(
    parts[[1]]$allele, "; ",
    if (several) paste("weights:", first_few(names(scores))) else scores[[1]]$note, ". ",
    scores[[1]]$summary, parts[[1]]$shortfall, unshrunk_note(layout)
  )
  tables <- lapply(scores, function(score) {
    with_header(mark_assumed(score$table, layout, file), header)
  })
  if (several) tables else tables[[1]]
}

# The `scores` of a table, and what the message says of its `allele` and its `shortfall` of rows.
read_weight_columns <- function(table, layout) {
  fields <- open_score_fields(table, layout)
  lacking <- lacking_rows(table, fields)
  variants <- read_score_variants(fields, layout)
  scores <- lapply(seq_len(max(1, fields$count("weight"))), function(k) {
    out <- list2env(as.list(variants))
    read_weights(out, fields, layout, table, k)
    score <- finish_score(out, fields)
    attr(score$table, "rows_lacking") <- if (!is_one_chromosome(variants$chr)) lacking
    score
  })
  if (length(scores) > 1) names(scores) <- fields$name("weight", seq_along(scores))
  shortfall <- if (!is.null(lacking)) {
    stated <- format_count(fields$rows + lacking)
    paste0(" The header counts ", stated, ", so this is only a part of the score.")
  }
  list(scores = scores, allele = describe_effect_allele(fields, layout), shortfall = shortfall)
}

# A GWAS reads as a score too, which is seldom what its user meant.
unshrunk_note <- function(layout) {
  taken <- layout$roles[["weight"]]
  is_estimate <- !"weight" %in% layout$chosen && all(taken %in% layout$roles[["beta"]])
  if (is_estimate && "se" %in% names(layout$roles) && !is_fitted(layout$dialect)) {
    "\nThese are GWAS estimates, taken as they are. pgs() shrinks them and allows for LD."
  }
}

dosage_roles <- paste0("dosage_", 0:2, "_weight")

unscorable_flags <- c(
  haplotype = "is_haplotype", diplotype = "is_diplotype", interaction = "is_interaction"
)

score_flags <- c("is_dominant", "is_recessive", unname(unscorable_flags))

# The Catalog has no columns for these, so they travel in its variant_description.
described_columns <- c("post_sd", "marginal")

open_score_fields <- function(table, layout) {
  text <- c(score_flags, "description", "weight_type", "per_sd", "effect_type", "test")
  numbers <- c("weight", "odds_ratio", dosage_roles, described_columns, frequency_roles)
  open_fields(
    table, layout, c(variant_text_roles, text), c(variant_number_roles, numbers, error_roles),
    later = error_roles
  )
}

read_score_variants <- function(fields, layout) {
  out <- read_variants(fields, layout)
  if (!fields$has("id") && is.null(out$pos)) {
    refuse_columns(
      fields$label, " has neither variant IDs nor positions. Name them with ",
      columns_hint("id", "..."), "."
    )
  }
  if (is.null(out$effect_allele)) abort(fields$label, " has no effect allele.")
  inferred <- if (fields$has("inferred_allele")) fields$text("inferred_allele")
  other <- fill_missing(out$other_allele, inferred)
  # A list such as C/T names no single other allele.
  if (!is.null(other)) {
    out$other_allele <- convert_distinct(other, function(x) replace(x, matches("[/,]", x), NA))
  }
  read_frequencies(out, fields, layout)
  for (role in Filter(fields$has, c("is_dominant", "is_recessive", "per_sd"))) {
    out[[role]] <- fields$flag(role) %in% TRUE
  }
  read_effect_types(out, fields)
  fields$drop(which(out$is_dominant & out$is_recessive), "impossible_value")
  # A spreadsheet's row of totals has a weight, and must not count against the overlap.
  no_allele <- which_na(out$effect_allele)
  label <- out$id[no_allele] %||% NA
  unnamed <- is.na(label) | matches("^(grand )?(total|sum)", label)
  fields$drop(no_allele[unnamed & is.na(out$pos[no_allele] %||% NA)], "not_a_variant")
  read_described_columns(out, fields)
  out$unscorable <- find_unscorable(out, fields)
  out
}

read_described_columns <- function(out, fields) {
  description <- if (fields$has("description")) fields$text("description")
  described <- function(role, convert) {
    values <- if (!is.null(description)) tagged_values(description, role)
    if (!is.null(values)) convert(values)
  }
  for (role in described_columns) {
    own <- if (fields$has(role)) fields$number(role, unreadable = "stop")
    out[[role]] <- own %||% described(role, as_number)
  }
  out$ref_allele <- out$ref_allele %||% described("ref_allele", as_text)
  out$alt_chr <- out$alt_chr %||% described("alt_chr", as_chromosome)
  out$alt_pos <- out$alt_pos %||% described("alt_pos", function(x) as.integer(as_number(x)))
  out$alt_reversed <- out$alt_reversed %||%
    described("alt_reversed", function(x) as_flag(x, "alt_reversed"))
}

# Later reasons replace earlier ones, and the file's own flags come last.
find_unscorable <- function(out, fields) {
  named_by <- function(pattern) which_values(out$effect_allele, function(x) matches(pattern, x))
  rows <- list(
    missing_allele = which_na(out$effect_allele),
    haplotype = named_by(";"), hla = named_by("^HLA|[*][0-9]"),
    interaction = named_by("_x_")
  )
  flags <- Filter(fields$has, unscorable_flags)
  rows <- c(rows, lapply(flags, function(role) which(fields$flag(role))))
  if (any(lengths(rows) > 0)) {
    reasons <- rep(names(rows), lengths(rows))
    replace(rep(NA_character_, fields$rows), unlist(rows, use.names = FALSE), reasons)
  }
}

finish_score <- function(out, fields) {
  shared <- fields$dropped()
  own <- list(
    list(rows = which_na(out$weight), reason = "missing_weight"),
    list(rows = which_infinite(out$weight), reason = "impossible_value")
  )
  fields$dropped <- function() c(shared, own)
  summary <- summarise_reading(fields)
  if (length(dropped_rows(fields)$row) == fields$rows) {
    abort(fields$label, " has no usable weight. ", summary)
  }
  judge_lost_weights(out$weight, fields)
  optional <- c(
    "freq", described_columns, "is_dominant", "is_recessive", dosage_roles, "per_sd", "unscorable",
    "ref_allele", "alt_chr", "alt_pos", "alt_reversed"
  )
  table <- finish_table(out, fields, "weight", optional)
  attr(table, "weights_as_given") <- if (looks_like_ratios(table$weight)) TRUE
  unscorable <- sum(!is.na(table[["unscorable"]]))
  if (unscorable > 0) summary <- paste(summary, format_count(unscorable), "cannot be scored.")
  list(table = table, summary = summary, note = out$notes)
}

# Reads "#variants_number=77" of format 2, and "# Number of Variants = 77" of format 1.
header_value <- function(comments, key) {
  pattern <- paste0('^"?#\\s*(', key, ")\\s*=\\s*([^\t,;\"]*).*")
  trimws(sub(pattern, "\\2", grep(pattern, comments, TRUE, value = TRUE)[1], TRUE))
}

# A file that is cut short keeps its first chromosome, so any other alone was picked on purpose.
is_one_chromosome <- function(chr) {
  names <- setdiff(distinct_values(chr), NA)
  length(names) == 1 && names != "1"
}

# How many rows a file has too few, by its header. People do filter a score, but that leaves whole
# lines, and pgs_score() judges the loss.
lacking_rows <- function(table, fields) {
  stated <- as_number(header_value(table$comments, "variants_number|number of variants"))
  if (!isTRUE(fields$rows < stated)) {
    return(NULL)
  }
  if (!fields$complete) {
    abort(
      table$label, " is truncated: its header counts ", format_count(stated), " variants, and it ",
      "stops in the middle of row ", format_count(fields$rows), ". Download it again. If it was ",
      "cut on purpose, correct the count."
    )
  }
  stated - fields$rows
}

# For pgs_score(): why the weights of such a file are too few to score, or else NA.
file_shortfall <- function(weights, most = 0.01) {
  lacking <- attr(weights, "rows_lacking", exact = TRUE) %||% 0
  if (lacking <= most * nrow(weights)) {
    return(NA_character_)
  }
  paste0(
    "the scoring file lacks ", count_of(lacking, "row"), " that its header counts, so it seems ",
    "truncated. Download it again. If it was cut on purpose, correct the count or lower ",
    "`min_overlap`."
  )
}

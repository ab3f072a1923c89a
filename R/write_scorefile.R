#' Write weights to a scoring file
#'
#' Writes a file that [read_scorefile()] reads back to the same scores, and that PLINK 2 can score.
#' An existing file is replaced only once the new one is whole.
#'
#' | `weights` | file | scored by |
#' | --- | --- | --- |
#' | one score | format 2.0 of the PGS Catalog | pgsbayes, PLINK 2 and the Catalog's tools |
#' | several scores or ancestries, or `draws = TRUE` | a score table | pgsbayes and PLINK 2 |
#'
#' Both keep what [pgs_score()] and [pgs_risk()] use: the frequencies that centre a joint score, the
#' scale of the trait, and `coef()` of the fit. Independent weights always keep their intervals.
#' Joint weights keep them with `draws = TRUE`, and otherwise give scores with none. A fit to
#' several ancestries has a column of weights for each, and is read back as one blended score. For
#' one ancestry in the Catalog's format, write one of [ancestry_weights()].
#'
#' @section The Catalog's format:
#' The ID, the effect allele and the weight come first, so `plink2 --score FILE` needs no column
#' numbers. PLINK matches by ID alone, and takes every weight as additive.
#'
#' | what | is written |
#' | --- | --- |
#' | IDs that are not rsIDs | in `locus_name`, if the variants have positions |
#' | chromosomes | as 1 to 22, X, Y, XY and MT |
#' | `post_sd`, `marginal`, `ref_allele`, a second build's positions | in `variant_description` |
#' | a build that the Catalog does not know | as `NR`, with its name in `other_genome_build` |
#' | `=` in the header's text | as `%3D` |
#'
#' Rows that the Catalog's validator would reject, such as a cow's chromosome 29, are written as
#' they are, and a message says so.
#'
#' @section Score tables:
#' A score table, marked `#pgsbayes_format=2`, has a row for each variant and effect allele of
#' any score: the ID, the effect allele, a weight for each score, the draws, and then the other
#' columns. A score's weight is 0 where it lacks the variant. Its header gives the columns to score:
#'
#' ```
#' plink2 --pfile cohort --score FILE header-read center cols=scoresums --score-col-nums 3-103
#' ```
#'
#' A draw is the difference between a posterior draw of the weights and their mean, so the root mean
#' square of a person's scores on the draws is the posterior SD of their score. A variant has 100
#' draws or more, of about 10 bytes each, so end `file` in `.gz`.
#'
#' @param weights One score's weights or a named list of them, in any form that [pgs_score()] takes.
#' @param file The path to write. If it ends in `.gz`, the file is compressed.
#' @param name,trait Text for the header's `pgs_name` and `trait_reported`. `"NR"` means not
#'   reported.
#' @param genome_build The build of the positions to write, such as `"GRCh38"` or `"hg19"`. By
#'   default, the one that [read_scorefile()] or [lift_over()] recorded, else `"NR"`. Of weights
#'   with positions in two builds, it chooses one.
#' @param draws Whether to keep the posterior draws of joint weights.
#' @return `file`, invisibly.
#' @examples
#' weights <- data.frame(
#'   id = c("rs1", "rs2"), effect_allele = c("A", "T"), weight = c(0.08, -0.03), post_sd = 0.02
#' )
#' file <- write_scorefile(weights, tempfile(fileext = ".txt"), name = "example")
#' writeLines(readLines(file))
#' read_scorefile(file)
#'
#' write_scorefile(list(both = weights, first = weights[1, ]), file)
#' read_scorefile(file)
#' @export
write_scorefile <- function(weights, file, name = "NR", trait = "NR", genome_build = NULL,
                            draws = FALSE) {
  check_given()
  check_string(file, "file")
  if (any(endsWith(file, unlist(fileset_endings)))) {
    abort("'", file, "' is the name of a genotype file. End `file` in .txt or .txt.gz.")
  }
  about <- list(name = name, trait = trait, genome_build = genome_build %||% "NR")
  for (key in names(about)) {
    check_string(about[[key]], key)
    if (grepl("[[:cntrl:]]", about[[key]])) abort("`", key, "` must be one line, with no tabs.")
  }
  check_flag(draws, "draws")
  # sprintf() follows the locale's decimal mark.
  numeric_locale <- Sys.getlocale("LC_NUMERIC")
  on.exit(suppressWarnings(Sys.setlocale("LC_NUMERIC", numeric_locale)))
  Sys.setlocale("LC_NUMERIC", "C")
  tables <- split_ancestries(as_weight_tables(weights))
  scores <- lapply(tables, writable_score, about$genome_build, draws)
  if (is.null(names(scores)) && is.null(scores[[1]]$draws)) {
    write_catalog_file(scores[[1]], file, about)
  } else {
    write_score_table(scores, file, about)
  }
  invisible(file)
}

# One score as both formats take it: plain `columns`, the `notes` for the header, and any `draws`
# with each row's column in them, `draw`.
writable_score <- function(weights, build, keep_draws) {
  check_writable_weights(weights)
  draws <- if (keep_draws) draws_to_keep(weights)
  weights <- on_build(weights, build)
  list(
    columns = writable_columns(weights), notes = weight_notes(weights),
    draws = draws[[1]], draw = draws[[2]]
  )
}

has_values <- function(x) !is.null(x) && !all_missing(x)

check_writable_weights <- function(weights) {
  placed <- function() any(!is.na(weights[["chr"]]) & !is.na(weights[["pos"]]))
  if (!has_values(weights[["id"]]) && !placed()) abort("`weights` needs `id`, or `chr` and `pos`.")
  if (!has_values(weights[["effect_allele"]])) abort("`weights` has no effect alleles.")
  if (any(weights[["per_sd"]], na.rm = TRUE)) {
    abort(
      "These weights are per standard deviation of the genotype, and a scoring file holds weights ",
      "per allele. Fit them with `genotypes =`, whose frequencies convert them."
    )
  }
}

# Independent weights need no draws, and a fit that withholds its intervals has none.
draws_to_keep <- function(weights) {
  if (!is_joint(weights) || !is.null(attr(weights, "fit", exact = TRUE)$withheld)) {
    return(NULL)
  }
  draws <- posterior_draws(weights)
  if (is.null(draws[[1]]) || !all(c("post_sd", "marginal") %in% names(weights))) {
    abort(
      "These joint weights have lost their posterior draws. Write the result of pgs() or ",
      "pgs_weights() with all its columns, or use `draws = FALSE`."
    )
  }
  draws
}

writable_columns <- function(weights) {
  number <- function(x, name) as_number(x)
  flag <- function(x, name) as_flag(x, name) %in% TRUE
  allele <- function(x, name) writable_text(as_alleles(list(x))[[1]], name)
  converters <- list(
    id = writable_text, chr = writable_text, pos = writable_position, effect_allele = allele,
    other_allele = allele, weight = number, freq = number, post_sd = number, marginal = number,
    is_dominant = flag, is_recessive = flag, unscorable = writable_text, ref_allele = allele,
    alt_chr = writable_text, alt_pos = writable_position, alt_reversed = flag
  )
  present <- Filter(function(name) has_values(weights[[name]]), names(converters))
  columns <- lapply(stats::setNames(nm = present), function(name) {
    if (length(weights[[name]]) != nrow(weights) || is.list(weights[[name]])) {
      abort("`weights$", name, "` must have one value for each row.")
    }
    converters[[name]](weights[[name]], name)
  })
  # Only an unscorable row can lack a weight.
  if (!is.null(columns$unscorable)) {
    weight <- columns$weight %||% numeric(nrow(weights))
    columns$weight <- replace(weight, !is.finite(weight), 0)
  }
  # Without `marginal`, the SDs of joint weights would pass for those of independent ones.
  if (is_joint(weights) && is.null(columns$marginal)) columns$post_sd <- NULL
  if (has_values(weights[["dosage_1_weight"]])) {
    values <- dosage_values(weights)
    values[is.na(values)] <- 0
    columns[dosage_roles] <- lapply(1:3, function(row) values[row, ])
    columns[c("is_dominant", "is_recessive")] <- NULL
  }
  columns
}

# The formats have no quoting, so text that would break a row is refused rather than changed.
writable_text <- function(x, name) {
  clean <- function(text) {
    text <- enc2utf8(as_text(text))
    odd <- grep('^[#" ]|[\t\r\n]| $', text, perl = TRUE, useBytes = TRUE)
    if (length(odd) == 0) {
      return(text)
    }
    trimmed <- trimws(text[odd], whitespace = " ")
    broken <- grep('^[#"]|[\t\r\n]', trimmed, perl = TRUE, useBytes = TRUE)
    if (length(broken) > 0) {
      abort(
        "A scoring file cannot hold row ", match(text[odd][broken[1]], as_text(x)), " of `weights$",
        name, "`, which has a tab or a line end, or begins with # or a quote."
      )
    }
    replace(text, odd, as_text(trimmed))
  }
  if (name != "id") {
    convert_distinct(x, clean)
  } else if (is.character(x) && !is.object(x) && all(cpp_is_rsid(x))) {
    x
  } else {
    clean(x)
  }
}

writable_position <- function(x, name) {
  if (is.integer(x) && !is.object(x)) {
    return(x)
  }
  numbers <- as_number(x)
  positions <- suppressWarnings(as.integer(numbers))
  if (any(positions != numbers, is.na(positions) & !is.na(numbers), na.rm = TRUE)) {
    abort("`weights$", name, "` must hold whole numbers.")
  }
  positions
}

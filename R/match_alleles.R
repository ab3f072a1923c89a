#' Match variants to genotypes
#'
#' Finds each variant among the genotypes, and works out which allele they count. Scoring and
#' fitting do this themselves; call it to look at the outcome.
#'
#' Variants are matched by position and alleles or by ID and alleles, whichever fits more of them. A
#' second set of positions, in `alt_chr` and `alt_pos`, is tried too. Several IDs in one cell, such
#' as `rs1;rs2` or `rs1,rs2`, each count. Chromosome spellings (`chr1`, `01`, `23` for `X`) and
#' letter case do not matter. Indels are compared without the bases that their alleles share, and
#' either side may call them I and D. Alleles may be mere labels, such as 1/2 or D/d, and the other
#' allele may be missing.
#'
#' @section Rivals for one site:
#' Of several rows for one variant, that on the files' common strand wins, then that with the
#' smaller `se` or larger `n`, then the smaller effect. Of several probes for one row, that with the
#' most calls wins. The order of rows and variants never matters.
#'
#' @section A/T and C/G variants:
#' These read the same on both strands. With `ambiguous = "infer"` they follow the other variants
#' when at least five of those, and 99% of them, are on one strand, unless their frequencies then
#' differ by over 0.2. Otherwise the frequency decides, if the minor one is under 0.4 on both sides
#' and the other variants' frequencies agree. Failing both, they are dropped. In a stretch that one
#' genome build has reversed, they follow their neighbours.
#'
#' @section Statuses:
#' | status | used | meaning |
#' | --- | --- | --- |
#' | `matched` | yes | the genotypes count the effect allele |
#' | `swapped` | yes | they count the other allele |
#' | `flipped`, `flipped_swapped` | yes | the same, on the other strand |
#' | `absent` | no | the genotypes have no such position or ID |
#' | `allele_mismatch` | no | they have it, with other alleles |
#' | `ambiguous` | no | its strand is unknown, or it fits several variants |
#' | `duplicate` | no | a better row has this variant |
#'
#' @param variants A data frame with `effect_allele`, and `id` or `chr` and `pos`. `other_allele`,
#'   `ref_allele` and `freq` (of the effect allele) help where present.
#' @param genotypes Anything that [open_genotypes()] takes.
#' @param ambiguous What to do with A/T and C/G variants: `"infer"` their strand, `"drop"` them, or
#'   `"keep"` them as written.
#' @return `variants` with four more columns: `variant`, the matching column of the genotypes;
#'   `sign`, 1 where that counts the effect allele and -1 where it counts the other; `used`; and
#'   `status`.
#' @examples
#' genotypes <- rbind(ann = c("1:100:A:G" = 2, "1:200:C:T" = 1))
#' variants <- data.frame(
#'   chr = "chr1", pos = c(100, 200, 300), effect_allele = "A", other_allele = "G"
#' )
#' match_alleles(variants, genotypes)
#' @export
match_alleles <- function(variants, genotypes, ambiguous = c("infer", "drop", "keep")) {
  check_given()
  ambiguous <- check_ambiguous(ambiguous)
  check_variant_table(variants, "variants")
  source <- genotype_source(open_genotypes(genotypes))
  match <- unmatch_duplicates(align_variants(variants, source, ambiguous), variants)
  inform(summarise_statuses("Matched", match$status))
  result <- data.table::copy(as.data.frame(variants))
  result[c("variant", "sign", "used", "status")] <-
    list(match$variant, 1L - 2L * match$swapped, !is.na(match$variant), match$status)
  with_log(result, new_log(variants, match$status))
}

check_ambiguous <- function(ambiguous) {
  check_choice(ambiguous, "ambiguous", c("infer", "drop", "keep"))
}

# For each row: its `variant` in the source or NA, whether that is `swapped`, and its `status`.
# `freq_reversed` says that the rows' frequencies are of the other allele. `frequencies` gives the
# counted allele's frequency at some of the source's variants.
align_variants <- function(variants, source, ambiguous, frequencies = cohort_frequencies(source)) {
  rows <- nrow(variants)
  given <- variants
  variants <- matchable_columns(variants)
  found <- find_pairs(variants, source, given)
  pairs <- choose_pairs(found, variants, source, frequencies)
  check_counted_alleles(pairs, variants, source)
  freq <- trusted_frequencies(pairs, variants, frequencies)
  relation <- settle_strands(pairs, freq, ambiguous, frequencies)

  outcomes <- c(names(relations)[1:4], "absent", "allele_mismatch", "ambiguous")
  outcome <- rep(5L, rows)
  outcome[found$seen] <- 6L
  outcome[pairs$tied] <- 7L
  outcome[pairs$row] <- relation
  variant <- rep(NA_integer_, rows)
  variant[pairs$row] <- pairs$variant
  if (anyNA(relation)) {
    open <- which(is.na(relation))
    outcome[pairs$row[open]] <- ifelse(pairs$relation[open] >= relations[["guessed_flip"]], 6L, 7L)
    variant[pairs$row[open]] <- NA
  }
  list(
    variant = variant, swapped = c(FALSE, TRUE, FALSE, TRUE, NA, NA, NA)[outcome],
    status = outcomes[outcome], freq_reversed = isTRUE(attr(freq, "reversed"))
  )
}

matchable_columns <- function(variants) {
  column <- function(name, convert) if (!is.null(variants[[name]])) convert(variants[[name]], name)
  text <- function(x, name) if (is.character(x)) x else id_text(x)
  known_allele <- function(x, name) {
    x <- text(spelled_alleles(x))
    spellings <- setdiff(distinct_values(x), c("A", "C", "G", "T", NA))
    # A list such as A/C only says what the allele might be.
    blanks <- spellings[matches("^(|[.0]|[ACGT]+([,/][ACGT]+)+)$", spellings)]
    if (length(blanks) > 0) replace(x, data.table::`%chin%`(x, blanks), NA) else x
  }
  position <- function(x, name) {
    whole <- suppressWarnings(as.integer(if (is.factor(x)) as.character(x) else x))
    if (anyNA(whole) && any(is.na(whole) & !is.na(x))) {
      abort("`", name, "` must hold whole numbers.")
    }
    whole
  }
  unknown <- function() rep(NA_character_, nrow(variants))
  id <- column("id", text) %||% unknown()
  packed <- if (is.null(variants[["pos"]]) && holds_positions(id)) cpp_unpack_ids(id)
  chr <- column("chr", chromosome_text) %||% packed$chr
  list(
    id = id, chr = chr, pos = column("pos", position) %||% packed$pos,
    alt_chr = column("alt_chr", text) %||% chr,
    alt_pos = column("alt_pos", position), alt_reversed = variants[["alt_reversed"]],
    effect_allele = column("effect_allele", known_allele) %||% unknown(),
    other_allele = column("other_allele", known_allele) %||% unknown(),
    ref_allele = column("ref_allele", known_allele),
    freq = own_frequencies(variants),
    effect_allele_assumed = isTRUE(attr(variants, "effect_allele_assumed"))
  )
}

# Making a string of each of millions of numbers is slow, and they have few values.
chromosome_text <- function(chr, name) {
  if (is.integer(chr) && !anyNA(chr) && all(range(chr, 1L) %in% 1:99)) {
    return(paste(1:99)[chr])
  }
  if (is.character(chr)) chr else id_text(chr)
}

own_frequencies <- function(variants, reversed = FALSE) {
  freq <- variants[["freq"]]
  if (is.null(freq) || (anyNA(freq) && all(is.na(freq)))) {
    return(NULL)
  }
  check_frequencies(freq, "freq")
  if (reversed) 1 - freq else as.double(freq)
}

check_frequencies <- function(freq, name) {
  known <- if (is.numeric(freq) && anyNA(freq)) replace(freq, is.na(freq), 0) else freq
  check_numbers(known, name, function(x) x >= 0 & x <= 1, "from 0 to 1")
}

unmatch <- function(match, rows, status) {
  if (length(rows) == 0) {
    return(match)
  }
  match$variant[rows] <- NA
  match$swapped[rows] <- NA
  match$status[rows] <- status
  match
}

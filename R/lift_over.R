#' Move a GWAS or weights to another genome build
#'
#' Gives each variant its position and alleles on the new build of a chain file, such as UCSC's
#' `hg19ToHg38.over.chain.gz` or Ensembl's `GRCh37_to_GRCh38.chain.gz`. UCSC's chains are for
#' non-commercial use, and Ensembl's are free.
#'
#' The old positions stay in `alt_chr` and `alt_pos`, so genotypes or an LD panel on either build
#' match the result. IDs, effects, frequencies, posterior draws and attributes do not change.
#'
#' Where the new build has the other strand, alleles become their reverse complements, and
#' `alt_reversed` is `TRUE`. An indel there moves to the base before it on the new strand, as in a
#' VCF. A chain does not say which base that is, so the alleles lose it and are spelled as in `GT`
#' and `-`. Nor does it tell of the few sites where the new reference has another base: `ref_allele`
#' is still the old build's.
#'
#' @param x A GWAS or weights with `chr` and `pos`: a data frame, a result of [pgs()], a named list
#'   of these, or a file that [read_sumstats()] or [read_scorefile()] reads.
#' @param chain The path of a chain file from the build of `x` to the new one. It may be compressed.
#' @return The rows of `x` that map to one place, in their order. For a result of [pgs()], those of
#'   its weights. [variant_log()] gives every row of `x` with its old position and a status:
#'
#'   | status | the variant |
#'   | --- | --- |
#'   | `used`, `flipped` | was moved, on the same strand or to the other |
#'   | `no_position` | has no chromosome or position |
#'   | `unmapped` | has no place in the new build |
#'   | `several_places` | has more than one |
#'   | `across_gap` | has an allele that spans a difference between the builds |
#'   | `reversed_indel` | is an indel on the other strand, with no known bases or reference allele |
#'
#'   It is an error if `x` is known to be on another build than the chain starts from, or if most of
#'   it would be lost.
#' @examples
#' chain <- tempfile()
#' writeLines(c(
#'   "chain 1 chr1 5000 + 0 1000 chr1 6000 + 200 1200 1", "1000", "",
#'   "chain 1 chr1 5000 + 2000 3000 chr1 6000 - 0 1000 2", "1000"
#' ), chain)
#' weights <- data.frame(
#'   chr = 1, pos = c(100, 1500, 2001), effect_allele = "A", other_allele = "G", weight = 0.1
#' )
#' lifted <- lift_over(weights, chain)
#' lifted
#' variant_log(lifted)
#' @export
lift_over <- function(x, chain) {
  check_given()
  lift_given(x, read_chain(chain), "x")
}

lift_given <- function(x, chain, name) {
  if (inherits(x, "pgs_fit")) x <- x$weights
  if (is.character(x)) x <- read_gwas_or_weights(x)
  if (is.vector(x, "list") && are_distinct_names(names(x))) {
    return(Map(lift_given, x, list(chain), paste0(name, "$", names(x))))
  }
  check_variant_table(x, name)
  lift_table(if (is.na(chain$from)) x else on_build(x, chain$from), chain, name)
}

read_gwas_or_weights <- function(file) {
  file <- local_copies(file)
  scratch <- local_scratch()
  table <- open_table(file, scratch, NULL, name_score_columns)
  is_gwas <- !"weight" %in% role_of(table$names) && any(c("se", "p", "z") %in% role_of(table$names))
  if (is_gwas) read_sumstats(file) else read_scorefile(file)
}

lift_table <- function(x, chain, name) {
  old <- matchable_columns(list2DF(.subset(x, intersect(c("id", "chr", "pos"), names(x))), nrow(x)))
  if (!has_values(old$chr) || !has_values(old$pos)) {
    abort("`", name, "` has no `chr` and `pos` to move. IDs match on any build as they are.")
  }
  alleles <- lapply(.subset(x, intersect(allele_columns, names(x))), function(column) {
    if (is.character(column)) column else id_text(spelled_alleles(column))
  })
  old[names(alleles)] <- alleles
  new <- place_variants(old, alleles, chain, name)
  outcome <- rep(lift_outcomes[["used"]], nrow(x))
  lost <- which_na(new$pos)
  outcome[lost] <- lift_outcomes[data.table::fcase(
    is.na(old$pos[lost]) | is.na(old$chr[lost]), "no_position",
    is.na(new$block[lost]), "unmapped",
    default = "several_places"
  )]
  rows <- new$open
  blocks <- lapply(chain$blocks[c("step", "end")], `[`, new$block[rows])
  spelled <- matchable_columns(list2DF(lapply(c(old["id"], alleles), `[`, rows)))
  moved <- move_alleles(spelled, blocks$step < 0L, blocks$end - old$pos[rows] + 1L)
  outcome[rows] <- lift_outcomes[moved$status]
  new$pos[rows] <- new$pos[rows] + as.integer(moved$shift)

  kept <- which(outcome <= lift_outcomes[["flipped"]])
  counts <- stats::setNames(tabulate(outcome, length(lift_outcomes)), names(lift_outcomes))
  summary <- summarise_counts("Lifted", counts[counts > 0])
  check_lifted_share(x, kept, summary)
  places <- list(
    chr = chain$blocks$new_chr[new$block[kept]], pos = new$pos[kept],
    alt_chr = new$old_chr[kept], alt_pos = old$pos[kept]
  )
  columns <- replace(c(x), names(alleles), alleles)
  others <- !names(x) %in% names(places)
  columns[others] <- lapply(columns[others], column_rows, kept)
  columns[names(places)] <- places
  flipped <- moved$status == "flipped"
  turned <- findInterval(rows[flipped], kept)
  columns$alt_reversed <- if (any(flipped)) replace(logical(length(kept)), turned, TRUE)
  for (column in names(alleles)) columns[[column]][turned] <- moved[[column]][flipped]
  inform(summary)
  lifted <- with_builds(table_like(x, columns, length(kept)), chain$to, chain$from)
  with_log(lifted, new_log(list2DF(old[variant_columns]), names(lift_outcomes)[outcome]))
}

lift_outcomes <- c(
  used = 1L, flipped = 2L, no_position = 3L, unmapped = 4L, several_places = 5L, across_gap = 6L,
  reversed_indel = 7L
)

column_rows <- function(column, rows) {
  if (is.null(dim(column))) column[rows] else column[rows, , drop = FALSE]
}

place_variants <- function(variants, alleles, chain, name) {
  spellings <- distinct_values(variants$chr)
  spelling <- match_values(variants$chr, spellings)
  common <- common_chromosomes(spellings, names(chain$sizes))
  # Some chains hold each chromosome twice, as 1 and as chr1. The first spelling is used.
  chr <- match(common$ours, common$theirs, incomparables = NA)[spelling]
  new <- cpp_place_variants(chr, variants$pos, alleles, chain_stretches(chain), chain$blocks)
  lost <- which_na(new$block)
  beyond <- sum(variants$pos[lost] > unname(chain$sizes)[chr[lost]], na.rm = TRUE)
  if (beyond >= max(10, 1e-4 * length(chr))) {
    abort(
      "`", name, "` is not on the build that `chain` starts from: ", count_of(beyond, "variant"),
      " lie past the end of their chromosome. Does the chain run the other way?"
    )
  }
  labels <- as_chromosome(spellings)
  c(new, list(old_chr = if (identical(labels, spellings)) variants$chr else labels[spelling]))
}

# The `status`, the `shift` of the position and the alleles of variants that have `room` bases left
# in their block, some of them on a `reversed` one.
move_alleles <- function(variants, reversed, room) {
  effect <- variants$effect_allele
  other <- variants$other_allele
  ref <- first_known(variants$ref_allele, reference_in_id(variants$id))
  is_bases <- function(x) matches("^([ACGTN]+|-)$", x)
  # A variant with "-" has its position at the base before it, which its alleles leave out.
  bare <- effect %in% "-" | other %in% "-"
  size <- function(x) ifelse(is_bases(x), allele_length(x) - (x == "-") + bare, NA)
  longest <- pmax(size(effect), size(other), 1, na.rm = TRUE)
  same_size <- equal(size(effect), size(other)) | (is.na(other) & size(effect) %in% 1)
  span <- ifelse(same_size, longest, size(ref))

  first_base <- function(x) substr(upper_case(x), 1, 1)
  anchored <- !same_size & !bare & equal(first_base(effect), first_base(other))
  known <- same_size | (!is.na(span) & is_bases(effect) & is_bases(other))
  status <- ifelse(reversed, ifelse(known | is.na(effect), "flipped", "reversed_indel"), "used")
  span <- ifelse(is.na(span), longest, span)
  # On the other strand, the base before an indel is the one that came after it.
  reach <- span + (status == "flipped" & (anchored | bare))
  status[reach > room] <- "across_gap"
  turned <- lapply(Filter(Negate(is.null), variants[allele_columns]), function(x) {
    x[anchored] <- sub("^$", "-", substring(x[anchored], 2))
    replace(x, reversed, reverse_complement(x[reversed]))
  })
  c(list(status = status, shift = ifelse(reversed, 1 - reach, 0)), turned)
}

# Scoring cannot count against its overlap what is no longer in the weights.
check_lifted_share <- function(x, kept, summary) {
  weight <- x[["weight"]]
  lost <- 1 - length(kept) / nrow(x)
  if (is.numeric(weight)) {
    share <- sum(weight[kept]^2, na.rm = TRUE) / sum(weight^2, na.rm = TRUE)
    lost <- max(lost, 1 - share, na.rm = TRUE)
  }
  if (length(kept) == 0 || (lost > 0.5 && nrow(x) >= 20)) {
    abort(
      summary, " That would lose ", format_percent(lost), " of the variants or of their squared ",
      "weights. Check that `chain` starts from their build."
    )
  }
}

# A data frame with the attributes of `x`, but for those that describe its old rows.
table_like <- function(x, columns, rows) {
  kept <- attributes(x)
  kept[c("row.names", "sorted", "index", "groups", ".internal.selfref")] <- NULL
  kept$names <- names(columns)
  kept$class <- c(grep("^pgs_", class(x), value = TRUE), "data.frame")
  attributes(columns) <- c(kept, list(row.names = .set_row_names(rows)))
  columns
}

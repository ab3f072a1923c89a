# LD from a correlation matrix, or a list of them.

# The variants, and the matrix as it is. `people` is NULL if unknown, and Inf if it is exact.
matrix_reference <- function(x, variants = NULL, people = NULL) {
  blocks <- if (is_block_list(x)) unname(x) else list(x)
  blocks <- Filter(function(block) !identical(dim(block), c(0L, 0L)), blocks)
  if (length(blocks) == 0) abort("The correlation matrix is empty.")
  envelope <- join_envelopes(lapply(blocks, matrix_envelope))
  check_signed(envelope)
  names <- lapply(blocks, function(block) {
    if (is.data.frame(block)) block <- as.matrix(block)
    rownames(block) %||% colnames(block)
  })
  names <- if (all(lengths(names) > 0)) unlist(names)
  if (is_block_list(variants)) variants <- data.table::setDF(data.table::rbindlist(variants))
  variants <- matrix_variants(names, length(envelope$first), variants)
  columns <- matchable_columns(variants)[c(variant_columns, "freq")]
  variants <- list2DF(Filter(Negate(is.null), columns))
  new_reference(variants, new_log(variants), people = people, envelope = envelope)
}

# The names of a matrix made from a .raw file, such as rs1_A, say which alleles it counts.
matrix_variants <- function(names, count, variants) {
  named <- variants_from_names(names %||% rep(NA_character_, count), is_raw = FALSE)
  if (is.null(names) || all(equal(named$id, names))) named <- named["id"]
  if (is.null(variants)) named else variants_by_column(variants, named, names)
}

# A matrix is a panel's if its people were given, or if it has noise that the GWAS does not share.
matrix_ld <- function(reference, gwas, store, as_given = FALSE) {
  envelope <- reference$envelope
  whole <- open_envelope(envelope)
  rows <- matrix_rows(reference$variants, gwas[order(gwas$variant), ])
  known <- reference$people %||% if (as_given) Inf
  people <- known %||% implied_people(whole, envelope, rows$variant)
  if (people < Inf) {
    chromosomes <- order_matrix_rows(whole, envelope, rows, people)
    in_order <- rows[unlist(chromosomes) %||% TRUE, ]
    if (is.null(known) && shares_noise(whole, in_order, people)) people <- Inf
  }
  if (people == Inf) {
    chromosomes <- exact_chromosomes(envelope, rows)
  } else if (is.null(chromosomes)) {
    abort(
      "The correlation matrix has a panel's noise, and cannot be tapered, as its variants are not ",
      "in the order of the genome. Sort them, or give their `chr` and `pos`.",
      class = "pgsbayes_unordered"
    )
  }
  can_compare <- people < Inf && !is.null(reference$variants$freq)
  fst <- if (can_compare) check_reference_suits(replace(reference, "people", people), gwas) else NA
  blocks <- lapply_parts(chromosomes, label = "Measuring LD", function(at) {
    block <- matrix_block(whole, rows[at, ], people)
    join_blocks(list(block), store, length(at) / nrow(rows), definite_shrinkage(block$band))
  })
  chosen <- if (is.null(known)) describe_noise(people)
  freq <- rows$freq[match(gwas$variant, rows$variant)]
  new_gwas_ld(gwas, blocks, freq, people, fst, if (people == Inf) envelope, chosen)
}

describe_noise <- function(people) {
  if (people < Inf) {
    paste0(
      "The correlation matrix has the noise of about ", format_count(signif(people, 2)),
      " people, so it was tapered and the fit allows for that. If you know their number, give it ",
      "to `ld_reference()` as `n`."
    )
  }
}

# The `gwas`, with the places and frequencies of the matrix's `variants`.
matrix_rows <- function(variants, gwas) {
  own <- function(name, blank) variants[[name]][gwas$variant] %||% rep(blank, nrow(gwas))
  places <- data.frame(chr = own("chr", NA_character_), pos = own("pos", NA_integer_))
  gwas[c("chr", "pos")] <- panel_places(places, gwas)
  replace(gwas, "freq", own("freq", NA_real_))
}

# As split_chromosomes(). Without positions, each independent block is put in an order that suits
# its LD, and the result is NULL if one cannot be.
order_matrix_rows <- function(whole, envelope, rows, people) {
  chromosomes <- split_chromosomes(rows$variant, rows)
  if (!anyNA(rows$pos)) {
    return(chromosomes)
  }
  chromosomes <- lapply(chromosomes, function(at) {
    pieces <- split(at, cumsum(first_among(envelope, rows$variant[at]) == seq_along(at)))
    sorted <- lapply(pieces, function(piece) piece[ld_order(whole, rows$variant[piece], people)])
    unlist(sorted, use.names = FALSE)
  })
  if (sum(lengths(chromosomes)) == nrow(rows)) chromosomes
}

# An exact matrix keeps its order, and is split only if no chromosome is correlated with another.
exact_chromosomes <- function(envelope, rows) {
  chr <- match(rows$chr, unique(rows$chr))
  apart <- !is.unsorted(chr) && all(chr[first_among(envelope, rows$variant)] == chr)
  unname(split(seq_along(chr), if (apart) chr else 1))
}

# A block in memory of some `rows` of a matrix, which are at its places `at`.
matrix_block <- function(whole, rows, people, at = rows$variant, widest = Inf) {
  pointer <- cpp_subset_correlations(whole, at)
  rows$called <- people
  if (people == Inf) {
    band <- make_band(pointer, numeric(nrow(rows)), in_passing, 1)
    return(new_ld_block(band, rows$variant, rows$freq, rows$called))
  }
  rows$sd <- data.table::fcoalesce(sqrt(rows$freq * (1 - rows$freq)), 0)
  tapered_block(new_correlations(pointer, people, rows), in_passing, 1, widest)
}

# What a band's correlations must be multiplied by to be positive semi-definite. Rounding,
# thresholds and pairwise deletion leave a matrix short of that.
definite_shrinkage <- function(band) {
  least <- least_eigenvalue(band)
  if (least < -0.5) {
    abort(
      "The correlation matrix is not positive definite: it has an eigenvalue of ", signif(least, 2),
      ". Give it with no entries set to zero, and from the same people throughout, or give `ld` ",
      "the genotypes.",
      class = "pgsbayes_ld_mismatch"
    )
  }
  1 / (1 - min(least, 0))
}

# From correlations to a block, in the same way for genotypes and for a panel's matrix.

# The correlations of `people` behind a `pointer` (see src/ld/correlations.h). `rows` has each one's
# `variant`, `pos`, `freq`, `called`, `sd` and `favoured`. `loadings` is on the axes of ancestry.
new_correlations <- function(pointer, people, rows, loadings = matrix(0, nrow(rows), 0)) {
  list(pointer = pointer, people = people, rows = rows, loadings = loadings)
}

# The rows that are `kept` ascend. The correlations that are given cannot be used again.
keep_correlations <- function(x, kept) {
  if (length(kept) == nrow(x$rows)) {
    return(x)
  }
  cpp_keep_correlations(x$pointer, kept)
  new_correlations(
    x$pointer, x$people, list2DF(lapply(x$rows, `[`, kept)), x$loadings[kept, , drop = FALSE]
  )
}

measure_window <- function(x) {
  noise <- 1 / (x$people - ncol(x$loadings) - 1)
  cpp_window_map(x$pointer, x$rows$sd, x$rows$pos / longest_ld, noise, quiet_workers())
}

# Variants are thinned where a window would reach further than this to each side.
max_window <- 1500

# The widest window of a chromosome of this size. A short one is cheap however wide its window,
# which takes two bytes a variant to each side.
widest_window <- function(variants) max(max_window, ld_budget / 4 / variants)

# A variant says nothing new if others explain all but this share of its variance.
near_duplicate <- 0.02

# Tapers the correlations `x`, which it uses up. Where their window is over `widest`, rare variants
# and near-duplicates go.
tapered_block <- function(x, store, share, widest = Inf) {
  on.exit(cpp_close_correlations(x$pointer))
  window <- measure_window(x)
  thinned <- integer()
  if (nrow(x$rows) / (1 + max(window$map, 0)) > widest) {
    x <- keep_correlations(x, which(x$rows$favoured | !is_rare(x$rows$freq) %in% TRUE))
    kept <- cpp_thin_variants(x$pointer, 1 - near_duplicate, quiet_workers())
    thinned <- x$rows$variant[-kept]
    x <- keep_correlations(x, kept)
    window <- measure_window(x)
  }
  if (nrow(x$rows) == 0) {
    return(new_ld_block())
  }
  band <- make_band(
    x$pointer, window$map, store, share, loadings = x$loadings, tapered_r2 = window$tapered_r2
  )
  new_ld_block(band, x$rows$variant, x$rows$freq, x$rows$called, thinned)
}

# The store of a band that is only a step towards another.
in_passing <- function(bytes, share) NULL

# One block from independent `pieces`, with its correlations multiplied by `shrink`.
join_blocks <- function(pieces, store, share, shrink = 1) {
  pieces <- Filter(function(piece) length(piece$variant) > 0, pieces)
  if (length(pieces) == 0) {
    return(new_ld_block())
  }
  bands <- lapply(pieces, `[[`, "band")
  sizes <- lengths(lapply(pieces, `[[`, "variant"))
  pointer <- cpp_open_bands(bands)
  on.exit(cpp_close_correlations(pointer))
  band <- make_band(
    pointer, numeric(sum(sizes)), store, share, shrink,
    tapered_r2 = stats::weighted.mean(collect(bands, "tapered_r2"), sizes)
  )
  new_ld_block(
    band, collect(pieces, "variant"), collect(pieces, "freq"), collect(pieces, "called"),
    collect(pieces, "thinned")
  )
}

# The least eigenvalue of a band, by the Lanczos method, which errs upwards.
least_eigenvalue <- function(band, steps = 80) {
  vector <- sin(seq_along(band$first)^2)
  vector <- vector / sqrt(sum(vector^2))
  before <- norm <- 0
  tridiagonal <- matrix(0, steps + 1, steps + 1)
  for (k in seq_len(steps)) {
    product <- cpp_band_times(band, vector) - norm * before
    tridiagonal[k, k] <- sum(product * vector)
    product <- product - tridiagonal[k, k] * vector
    tridiagonal[k + 1, k] <- norm <- sqrt(sum(product^2))
    if (norm < 1e-4) break
    before <- vector
    vector <- product / norm
  }
  min(eigen(tridiagonal[1:k, 1:k], symmetric = TRUE, only.values = TRUE)$values)
}

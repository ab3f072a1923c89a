# A correlation matrix is exact if it is of the GWAS's own people, or of very many. One from a panel
# has noise in every entry, which the GWAS does not share and a fit would take for signal.

# NULL if the variants `kept` of the `envelope` are exact for any of the list `z`. Otherwise the
# `people` that their noise implies, and a tapered `envelope` of them in a new `order`.
denoise_matrix <- function(envelope, kept, z) {
  people <- implied_people(envelope, kept)
  if (people == Inf) {
    return(NULL)
  }
  size <- length(kept)
  correlate <- function(rows) function(probes) envelope_block(envelope, rows, rows[probes])
  order <- ld_order(correlate(kept), size, people)
  fits <- function(z) shares_noise(envelope, kept[order %||% TRUE], z[order %||% TRUE])
  if (!is.null(Find(fits, z))) {
    return(NULL)
  }
  if (is.null(order)) {
    abort(
      "The correlation matrix has noise that the GWAS does not share, and cannot be tapered, as ",
      "its variants are not in the order of the genome. Sort them, or give `ld` the genotypes.",
      class = "pgsbayes_unordered"
    )
  }
  kept <- kept[order]
  pairs <- linked_pairs(correlate(kept), size, people)
  window <- max(120, 8 * stats::quantile(abs(pairs[, 1] - pairs[, 2]), 0.95), na.rm = TRUE)
  list(people = people, order = order, envelope = taper_envelope(envelope, kept, window))
}

# Whether the matrix explains the z values around the strongest about as well as it does with more
# noise in z, or when gently tapered. An exact matrix all but never loses by this margin.
shares_noise <- function(envelope, kept, z) {
  near <- sort(utils::head(order(abs(seq_along(z) - which.max(abs(z)))), 800))
  given <- envelope_block(envelope, kept[near], kept[near])
  likelihood <- z_likelihood(z[near], given)
  enough <- likelihood(noise = 1) + 7
  taper <- stats::toeplitz(cpp_taper((near - near[1]) / (1.5 * length(near))))
  all(vapply(1.2^(1:20), likelihood, 0) < enough) &&
    z_likelihood(z[near], given * taper)(noise = 1) < enough
}

# A function of `noise`: the log likelihood of z ~ N(0, noise r + signal r^2), at the best signal.
# It is -Inf if `r` is no correlation matrix.
z_likelihood <- function(z, r) {
  parts <- eigen(r, symmetric = TRUE)
  values <- parts$values + matrix_slack(Inf)
  squares <- drop(crossprod(parts$vectors, z))^2
  function(noise) {
    at <- function(log_signal) {
      variance <- noise * values + exp(log_signal) * values^2
      -sum(squares / variance + log(variance)) / 2
    }
    if (min(values) > 0) stats::optimize(at, c(-12, 15), maximum = TRUE)$objective else -Inf
  }
}

# The ridge that covers a matrix's rounding to 16 bits, and its noise.
matrix_slack <- function(people) 1e-3 + 5 / people

# LD seldom makes the product of the correlations among three variants negative. Where it is, the
# weakest of them is noise, and shows the number of people. Inf if that hardly happens.
implied_people <- function(envelope, kept) {
  first <- findInterval(envelope$first[kept], kept) + 1
  row <- evenly(which(seq_along(kept) - first >= 20), 500)
  if (length(row) == 0) {
    return(Inf)
  }
  row <- rep_len(row, 2000)
  partner <- function(step) {
    kept[first[row] + floor((seq_along(row) * step) %% 1 * (row - first[row]))]
  }
  one <- partner(sqrt(2))
  other <- partner(sqrt(3))
  sides <- cbind(
    envelope_at(envelope, kept[row], one), envelope_at(envelope, kept[row], other),
    envelope_at(envelope, one, other)
  )
  negative <- sides[rowSums(sides == 0) == 0 & rowSums(sides < 0) %% 2 == 1, , drop = FALSE]
  if (nrow(negative) < 10) {
    return(Inf)
  }
  median_of_least <- stats::qchisq(1 - 0.5^(1 / 3), 1)
  max(round(median_of_least / stats::median(apply(negative^2, 1, min))), min_panel_people)
}

taper_envelope <- function(envelope, kept, window) {
  taper <- cpp_taper(0:min(window, length(kept)) / window)
  lengths <- pmin(seq_along(kept), length(taper))
  row <- rep(seq_along(kept), lengths)
  gap <- sequence(lengths, lengths - 1L, by = -1L)
  list(
    first = seq_along(kept) - lengths,
    values = envelope_at(envelope, kept[row], kept[row - gap]) * taper[gap + 1L]
  )
}

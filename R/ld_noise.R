# A correlation matrix is exact if it is of the GWAS's own people, or of very many. One from a panel
# has noise in every entry, which the GWAS does not share and a fit would take for signal.

# NULL if the variants `kept` of the `envelope` can be taken as exact for the GWAS's `z`. Otherwise
# the `people` that their noise implies, and a tapered `envelope` of them in a new `order`.
denoise_matrix <- function(envelope, kept, z) {
  people <- implied_people(envelope, kept)
  if (people == Inf) {
    return(NULL)
  }
  size <- length(kept)
  correlate <- function(rows) function(probes) envelope_block(envelope, rows, rows[probes])
  order <- ld_order(correlate(kept), size, people)
  if (shares_noise(envelope, kept[order %||% TRUE], z[order %||% TRUE])) {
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

# Whether the matrix explains the z values around the strongest about as well as a gently tapered
# copy does. An exact matrix loses by this margin less than once in 20,000 times.
shares_noise <- function(envelope, kept, z) {
  near <- sort(utils::head(order(abs(seq_along(z) - which.max(abs(z)))), 1000))
  given <- envelope_block(envelope, kept[near], kept[near])
  tapered <- given * stats::toeplitz(cpp_taper((near - near[1]) / (1.5 * length(near))))
  signal <- max(mean(z[near]^2) - 1, 0.1) / mean(colSums(tapered^2))
  z_log_likelihood(z[near], given, signal) > z_log_likelihood(z[near], tapered, signal) - 10
}

# The ridge that covers a matrix's rounding to 16 bits, and its noise.
matrix_slack <- function(people) 1e-3 + 5 / people

# Most pairs are not in LD, so their median r2 is the noise. Inf if they do not look like noise,
# which makes half of the products around a triangle negative, where LD makes few.
implied_people <- function(envelope, kept) {
  first <- findInterval(envelope$first[kept], kept) + 1
  row <- evenly(which(seq_along(kept) - first >= 50), 500)
  if (length(row) == 0) {
    return(Inf)
  }
  row <- rep_len(row, 2000)
  partner <- function(step) {
    kept[first[row] + floor((seq_along(row) * step) %% 1 * (row - first[row]))]
  }
  one <- partner(sqrt(2))
  other <- partner(sqrt(3))
  sides <- envelope_at(envelope, kept[row], one)
  products <- sides * envelope_at(envelope, kept[row], other) * envelope_at(envelope, one, other)
  if (mean(products < 0) <= 0.2 * mean(products != 0)) {
    return(Inf)
  }
  max(round(stats::qchisq(0.5, 1) / stats::median(sides[sides != 0]^2)), min_panel_people)
}

# Of z ~ N(0, r + signal r^2), up to a term in `signal`. -Inf if `r` is no correlation matrix.
z_log_likelihood <- function(z, r, signal) {
  terms <- function(ridge) {
    ridged <- r + diag(ridge + matrix_slack(Inf), length(z))
    root <- tryCatch(chol(ridged), error = function(error) NULL)
    if (!is.null(root)) c(sum(backsolve(root, z, transpose = TRUE)^2) / 2, sum(log(diag(root))))
  }
  noise <- terms(0)
  if (is.null(noise)) {
    return(-Inf)
  }
  whole <- terms(1 / signal)
  whole[1] - noise[1] - whole[2] - noise[2]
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

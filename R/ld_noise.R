# A correlation matrix is exact if it is of the GWAS's own people, or of very many. One from a panel
# has noise in every entry, which the GWAS does not share and a fit would take for signal.

# A matrix is judged at a locus of this size.
locus_variants <- 300

# The noise of more people than this is no more than rounding.
exact_people <- 1e6

# The people behind some ascending `rows` of a matrix, or Inf if it shows no noise.
#
# Given the variants between them, two variants are all but independent. In n people, their partial
# correlation given q others then has a variance of 1 / (n - q) (Fisher 1924). The spread is read
# from the median deviation of the sizes, which neither the few true partial correlations nor a
# constant one moves. Faint, distant LD counts as noise, so a panel of thousands seems smaller.
implied_people <- function(whole, envelope, rows) {
  first <- first_among(envelope, rows)
  span <- seq_along(rows) - first + 1
  if (choose(max(span), 2) < min_probes) {
    return(Inf)
  }
  last <- which.max(span)
  some <- rows[evenly(first[last]:last, locus_variants)]
  people <- round(1 / partial_variance(cpp_correlation_matrix(whole, some, some)))
  if (isTRUE(people < exact_people)) max(people, min_panel_people) else Inf
}

# 1 / n, from the pairs of `r` that are over a third of its length apart.
partial_variance <- function(r) {
  # Pivoting leaves out the variants that the others all but determine.
  root <- suppressWarnings(chol(r, pivot = TRUE, tol = near_duplicate))
  kept <- attr(root, "pivot")[seq_len(attr(root, "rank"))]
  partial <- stats::cov2cor(chol2inv(root, length(kept)))[outer(kept, kept, "-") > nrow(r) / 3]
  half_normal_deviation <- 0.399
  variance <- (stats::mad(abs(partial), constant = 1) / half_normal_deviation)^2
  variance / (1 + length(kept) * variance)
}

# Whether the z values around the strongest fit the matrix as it is, and not better as the matrix of
# a panel of these `people`. `rows` is the GWAS, in the order of the genome.
shares_noise <- function(whole, rows, people) {
  rows <- rows[!is.na(rows$z), ]
  if (nrow(rows) == 0) {
    return(FALSE)
  }
  top <- which.max(abs(rows$z))
  near <- which(rows$chr %in% rows$chr[top])
  rows <- rows[sort(utils::head(near[order(abs(near - top))], locus_variants)), ]
  # A large effect lowers its own standard error. Regression's z is linear in the LD without that.
  z <- cbind(rows$z, rows$z / sqrt(1 + rows$z^2 / data.table::fcoalesce(as.double(rows$n), Inf)))
  given <- cpp_correlation_matrix(whole, rows$variant, rows$variant)
  tapered <- cpp_open_bands(list(matrix_block(whole, rows, people)$band))
  tapered <- cpp_correlation_matrix(tapered, seq_len(nrow(rows)), seq_len(nrow(rows)))
  # Where a panel's noise would be slight, the matrix has the benefit of the doubt: the noise
  # is charged as a parameter that was estimated.
  margin <- if (max(z^2) < people) log(people) else 0
  z_likelihood(z, tapered, 1 / people) < z_likelihood(z, given, 0) + margin
}

# The log likelihood of z ~ N(ru, (1 + noise u'ru) r), at the best column of `z`. The effects u have
# one variance, which is fitted, and the strongest variant may have its own. `noise` is what a
# panel's errors make of them.
z_likelihood <- function(z, r, noise) {
  parts <- eigen(r, symmetric = TRUE)
  # No eigenvalue is known more closely than a band's 16 bits allow, or than a negative one shows.
  values <- pmax(parts$values, 0) + max(sqrt(nrow(r)) / 2^15, -parts$values)
  top <- which.max(abs(z[, 1]))
  peak <- parts$values * parts$vectors[top, ]
  at <- function(log_signal, rotated, own) {
    signal <- exp(log_signal)
    variance <- values * (1 + (signal * nrow(r) + own) * noise) + signal * values^2
    gain <- 1 + own * sum(peak^2 / variance)
    explained <- own * sum(peak * rotated / variance)^2 / gain
    (explained - log(gain) - sum(rotated^2 / variance + log(variance))) / 2
  }
  max(apply(z, 2, function(z) {
    vapply(c(0, z[top]^2), function(own) {
      stats::optimize(at, c(-12, 15), crossprod(parts$vectors, z), own, maximum = TRUE)$objective
    }, 0)
  }))
}

# Of a sample's correlations that are within its noise, about half are negative. The root of a
# matrix of r2 shows that noise. A formula has none, or if rounded still rises along each row.
check_signed <- function(envelope) {
  if (min(envelope$values) < 0 || sum(diff(envelope$values) < 0) < length(envelope$first)) {
    return(invisible())
  }
  sizes <- envelope$values <- sqrt(envelope$values)
  people <- implied_people(open_envelope(envelope), envelope, seq_along(envelope$first))
  if (people < max_panel_people && sum(sizes > 0 & sizes < 1 / sqrt(people)) > min_probes) {
    abort(
      "The correlation matrix has a sample's noise but no negative entry, so it holds r squared, ",
      "or has lost its signs. Give the signed r, as from PLINK's `--r` or `--r-unphased`, or give ",
      "`ld` the genotypes."
    )
  }
}

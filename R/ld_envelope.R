# A correlation matrix is held as an envelope: its lower triangle, row by row, each from its `first`
# column, which counts from 0 and never decreases. See src/model/exact.h.

is_block_list <- function(x) is.list(x) && !is.object(x) && length(x) > 0

# No square table of genotypes is symmetric, has a diagonal of ones or holds a negative number.
is_correlation_matrix <- function(x) {
  if (is.data.frame(x) && nrow(x) == ncol(x)) x <- as.matrix(x)
  is_square(x) && (has_unit_diagonal(x) || any(x < 0, na.rm = TRUE) || is_symmetric(x))
}

is_square <- function(x) {
  (inherits(x, "Matrix") || is.numeric(x)) && length(dim(x)) == 2 && nrow(x) == ncol(x)
}

has_unit_diagonal <- function(x) {
  isTRUE(all(abs((if (is.matrix(x)) diag(x) else Matrix::diag(x)) - 1) < 1e-6))
}

is_symmetric <- function(x) {
  inherits(x, "symmetricMatrix") ||
    isTRUE(max(abs(x - if (is.matrix(x)) t(x) else Matrix::t(x))) < 1e-6)
}

matrix_envelope <- function(x) {
  if (is.data.frame(x)) x <- as.matrix(x)
  if (!is_square(x)) abort("A correlation matrix must be square, and hold numbers.")
  if (!is.matrix(x)) {
    check_installed("Matrix", "use a sparse correlation matrix")
    # Matrix's own code trusts the indexes, and would crash on damaged ones.
    if (!isTRUE(methods::validObject(x, test = TRUE))) abort("The sparse matrix is damaged.")
  }
  if (!isTRUE(max(abs(range(x))) <= 1 + 1e-6)) {
    abort("A correlation matrix must hold numbers from -1 to 1, with no NA.")
  }
  if (!has_unit_diagonal(x)) {
    abort("A correlation matrix must have ones on its diagonal. For a covariance, use cov2cor().")
  }
  if (!is_symmetric(x)) abort("A correlation matrix must be symmetric.")
  if (is.matrix(x)) dense_envelope(x) else sparse_envelope(x)
}

# A row of the lower triangle is a column of the upper one, which is how R stores it.
dense_envelope <- function(x) {
  column <- seq_len(ncol(x))
  first <- envelope_starts(max.col(x != 0, "first") - 1L)
  values <- x[sequence(column - first, (column - 1) * nrow(x) + first + 1)]
  list(first = first, values = as.double(values))
}

sparse_envelope <- function(x) {
  x <- methods::as(methods::as(Matrix::diagU2N(x), "CsparseMatrix"), "dMatrix")
  upper <- Matrix::forceSymmetric(x, "U")
  column <- seq_len(ncol(x))
  first <- envelope_starts(upper@i[upper@p[column] + 1L])
  ends <- cumsum(as.double(column - first))
  if (max(ends) == length(upper@x)) {
    return(list(first = first, values = upper@x))
  }
  values <- numeric(max(ends))
  values[rep(ends - column + 1, diff(upper@p)) + upper@i] <- upper@x
  list(first = first, values = values)
}

# From each row's first entry that is not zero.
envelope_starts <- function(nonzero) {
  first <- rev(cummin(rev(nonzero)))
  # The matrix, and the copies that checking or solving it takes.
  check_memory(
    24 * sum(as.double(seq_along(first) - first)),
    "This correlation matrix, with the zeros between its entries,"
  )
  first
}

open_envelope <- function(envelope) cpp_open_envelope(envelope$first, envelope$values)

# The matrix that has these `envelopes` on its diagonal.
join_envelopes <- function(envelopes) {
  if (length(envelopes) == 1) {
    return(envelopes[[1]])
  }
  sizes <- lengths(lapply(envelopes, `[[`, "first"))
  list(
    first = collect(envelopes, "first") + rep(cumsum(sizes) - sizes, sizes),
    values = collect(envelopes, "values")
  )
}

# For each of some ascending `rows`, the place among them at which its row of the envelope starts.
first_among <- function(envelope, rows) findInterval(envelope$first[rows], rows) + 1L

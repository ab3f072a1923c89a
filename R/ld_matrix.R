# No square table of genotypes is symmetric, has a diagonal of ones or holds a negative number.
is_correlation_matrix <- function(x) {
  if (inherits(x, "Matrix")) {
    return(TRUE)
  }
  if (!(is.matrix(x) || is.data.frame(x)) || nrow(x) != ncol(x)) {
    return(FALSE)
  }
  x <- as.matrix(x)
  is.numeric(x) &&
    (isTRUE(all(abs(diag(x) - 1) < 1e-6)) || any(x < 0, na.rm = TRUE) || isSymmetric(unname(x)))
}

matrix_reference <- function(x, variants) {
  if (nrow(x) != ncol(x) || nrow(x) == 0) abort("A correlation matrix must be square.")
  if (is.data.frame(x)) x <- as.matrix(x)
  variants <- matrix_variants(rownames(x) %||% colnames(x), nrow(x), variants)
  columns <- matchable_columns(variants)[c(variant_columns, "freq")]
  variants <- list2DF(Filter(Negate(is.null), columns))
  new_reference(variants, new_log(variants), envelope = matrix_envelope(x))
}

# The names of a matrix made from a .raw file, such as rs1_A, say which alleles it counts.
matrix_variants <- function(names, count, variants) {
  named <- variants_from_names(names %||% rep(NA_character_, count), is_raw = FALSE)
  if (is.null(names) || all(equal(named$id, names))) named <- named["id"]
  if (is.null(variants)) named else variants_by_column(variants, named, names)
}

# The lower triangle, as src/model/exact.h lays it out.
matrix_envelope <- function(x) {
  entries <- matrix_entries(x)
  diagonal <- entries$row == entries$column
  if (!all(is.finite(entries$value)) || max(abs(entries$value), 0) > 1 + 1e-6) {
    abort("A correlation matrix must hold numbers from -1 to 1, with no NA.")
  }
  if (sum(abs(entries$value[diagonal] - 1) < 1e-6) != nrow(x)) {
    abort("A correlation matrix must have ones on its diagonal. For a covariance, use cov2cor().")
  }
  if (!entries$symmetric) abort("A correlation matrix must be symmetric.")
  first <- seq_len(nrow(x))
  descending <- order(entries$column, decreasing = TRUE)
  first[entries$row[descending]] <- entries$column[descending]
  first <- rev(cummin(rev(first)))
  ends <- row_ends(first - 1L)
  check_memory(
    envelope_bytes(max(ends)), "This correlation matrix, with the zeros between its entries,"
  )
  values <- numeric(max(ends))
  values[ends[entries$row] - (entries$row - entries$column)] <- entries$value
  list(first = first - 1L, values = values)
}

# The matrix, and the copies that solving it takes.
envelope_bytes <- function(entries) 32 * entries

row_ends <- function(first) cumsum(as.double(seq_along(first) - first))

envelope_at <- function(envelope, row, column) {
  last <- pmax(row, column)
  gap <- abs(row - column)
  inside <- last - gap > envelope$first[last]
  envelope$values[row_ends(envelope$first)[last] - gap * inside] * inside
}

envelope_block <- function(envelope, rows, columns) {
  vapply(columns, function(column) envelope_at(envelope, rows, column), numeric(length(rows)))
}

matrix_entries <- function(x) {
  if (!inherits(x, "Matrix")) {
    at <- which((x != 0 | is.na(x)) & lower.tri(x, diag = TRUE), arr.ind = TRUE, useNames = FALSE)
    return(
      list(
        row = at[, 1], column = at[, 2], value = x[at],
        symmetric = isSymmetric(unname(x), tol = 1e-6)
      )
    )
  }
  check_installed("Matrix", "use a sparse correlation matrix")
  general <- methods::as(methods::as(x, "CsparseMatrix"), "generalMatrix")
  entries <- Matrix::mat2triplet(Matrix::tril(Matrix::drop0(general)))
  symmetric <- Matrix::isSymmetric(x, tol = 1e-6, check.attributes = FALSE)
  list(row = entries$i, column = entries$j, value = entries$x, symmetric = symmetric)
}

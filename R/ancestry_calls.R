# Hard calls held in memory, for the products of a principal component analysis. They are freed
# when `frame` returns.
load_calls <- function(source, people, variants, frame = parent.frame()) {
  calls <- cpp_load_calls(source, people, variants, workers("Reading genotypes"))
  do.call(on.exit, list(as.call(list(cpp_free_calls, calls$pointer)), add = TRUE), envir = frame)
  center <- calls$sum / pmax(calls$called, 1)
  spread <- calls$sum_squares - calls$sum * center
  usable <- !is_rare(center / 2) & spread > 0 & is_well_called(calls$called, length(people))
  scale <- ifelse(usable, 1 / sqrt(center * (1 - center / 2)), 0)
  cpp_standardize_calls(calls$pointer, center, scale)
  list(
    pointer = calls$pointer, variants = variants, center = center, scale = scale, usable = usable,
    sum_squares = spread * scale^2
  )
}

# As load_calls(), for about `wanted` common variants spread evenly over `variants`.
load_thinned <- function(source, people, variants, wanted, frame = parent.frame()) {
  calls <- load_calls(source, people, evenly(variants, wanted), frame)
  share <- mean(calls$usable)
  if (share > 0.7 || length(variants) <= wanted) {
    return(calls)
  }
  # In sequenced or imputed data most variants are rare, so more are screened, in fewer people.
  screen <- load_calls(source, scattered(people, 500), evenly(variants, wanted / max(share, 0.1)))
  load_calls(source, people, evenly(screen$variants[screen$usable], wanted), frame)
}

sum_by_variant <- function(calls, axes) cpp_sum_by_variant(calls$pointer, axes, quiet_workers())

sum_by_person <- function(calls, loadings) {
  cpp_sum_by_person(calls$pointer, loadings, quiet_workers())
}

gram_product <- function(calls, axes) sum_by_person(calls, sum_by_variant(calls, axes))

principal_axes <- function(calls, count, max_steps) {
  cpp_principal_axes(calls$pointer, count, max_steps, quiet_workers())
}

# Sex would otherwise become a component.
autosomal <- function(chr) {
  names <- unique(chr)
  !chr %in% names[common_chromosomes(names, character())$ours %in% c("X", "Y", "Z", "W", "MT")]
}

# The rows of a source's autosomal variants, in genome order.
genome_rows <- function(source) {
  places <- source_variants(source, columns = c("chr", "pos"))
  rows <- order(match(places$chr, unique(places$chr)), places$pos)
  rows[autosomal(places$chr)[rows]]
}

# What it takes to place anyone on `axes`, which come from the people in `calls`.
axis_model <- function(calls, axes) {
  loadings <- sum_by_variant(calls, axes)
  values <- colSums(loadings^2)
  # Each person's own noise helped to make the axes, so newcomers fall short by about this share.
  noise <- (sum(calls$sum_squares) - sum(values)) / max(nrow(axes) - 1 - ncol(axes), 1)
  used <- calls$usable
  list(
    variants = calls$variants[used], center = calls$center[used], scale = calls$scale[used],
    loadings = sweep(loadings[used, , drop = FALSE], 2, values, "/"),
    reach = pmax(1 - noise / values, 0.1)
  )
}

# Everyone's coordinates, read a few dozen megabytes at a time.
project_people <- function(source, model) {
  people <- seq_len(source_dim(source)[1])
  project <- function(rows) {
    calls <- load_calls(source, people, model$variants[rows])
    cpp_standardize_calls(calls$pointer, model$center[rows], model$scale[rows])
    sum_by_person(calls, model$loadings[rows, , drop = FALSE])
  }
  rows <- order(model$variants)
  chunks <- split(rows, (seq_along(rows) - 1) %/% max(2.5e8 %/% length(people), 256))
  Reduce(function(total, chunk) total + project(chunk), chunks, 0)
}

# Puts the people who did not help to make the axes on the scale of those who did.
stretch_newcomers <- function(projected, model, newcomers) {
  projected[newcomers, ] <- sweep(projected[newcomers, , drop = FALSE], 2, model$reach, "/")
  projected
}

extend_axes <- function(source, calls, axes, people) {
  if (length(people) == source_dim(source)[1]) {
    return(axes)
  }
  model <- axis_model(calls, axes)
  stretch_newcomers(project_people(source, model), model, -people)
}

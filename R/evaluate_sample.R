# One stratum of the joined people, ready to be judged:
# * `kind`, `y` and `time`, as in the response;
# * `design`, the intercept and covariates, with `df` left for a score's slope;
# * `scores`, and `residuals` and `y_residual`: what the covariates leave of them and of `y`;
# * `baseline`, for a binary outcome: its model without a score.
new_sample <- function(joined, rows = NULL) {
  take <- function(x) if (is.null(rows)) x else x[rows]
  response <- response_rows(joined$response, rows)
  y <- response$y
  scores <- lapply(joined$scores, take)
  people <- if (is.null(rows)) joined$people
  design <- covariate_design(lapply(joined$terms, take), length(y), people)
  if (response$kind == "binary" && min(sum(y), sum(1 - y)) < 2) {
    unjudged("A binary outcome needs at least 2 cases and 2 controls among the people joined.")
  }
  if (!is.null(response$time) && sum(y) < 2) {
    unjudged("A time to event needs at least 2 events among the people joined.")
  }
  fit <- stats::.lm.fit(design, do.call(cbind, c(list(y), unname(scores))))
  if (is.null(response$time) && !varies(fit$residuals[, 1], y)) {
    unjudged("The outcome is the same for everyone joined, or is fixed by the covariates.")
  }
  if (fit$rank < ncol(design)) design <- design[, sort(fit$pivot[seq_len(fit$rank)]), drop = FALSE]
  residuals <- lapply(seq_along(scores), function(k) fit$residuals[, k + 1])
  list(
    kind = response$kind, y = y, time = response$time, design = design,
    df = length(y) - fit$rank - 1, scores = scores,
    residuals = stats::setNames(residuals, names(scores)), y_residual = fit$residuals[, 1],
    baseline = if (response$kind == "binary") baseline_model(design, y)
  )
}

# These people cannot be judged, though another stratum may be.
unjudged <- function(...) abort(..., class = "pgsbayes_unjudged")

covariate_design <- function(terms, n, people) {
  columns <- lapply(unname(terms), function(x) {
    if (is_text(x)) as.character(x) else as.numeric(x) - mean(as.numeric(x))
  })
  width <- vapply(columns, function(x) if (is.numeric(x)) 1 else length(unique(x)) - 1, 0)
  if (n < max(sum(width), 0) + 5) {
    unjudged(
      "Too few people to judge a score with ", count_of(max(sum(width), 0), "covariate term"), ".",
      if (!is.null(people)) paste0(" ", describe_people(people))
    )
  }
  columns <- lapply(columns, function(x) if (is.numeric(x)) x else outer(x, unique(x)[-1], `==`))
  do.call(cbind, c(list(rep(1, n)), columns))
}

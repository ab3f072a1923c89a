# LD is made, fitted and let go in batches of about this many bytes. Each has a few hundred thousand
# variants, plenty to learn a prior from, so memory need not grow with the genome.
batch_bytes <- function() min(6e8, memory_limit() / 8)

# A batch with `taken` of the variants that were `left` also leaves enough for the next.
is_full <- function(bytes, taken, left) bytes > batch_bytes() && left > 1.4 * taken

fit_by_batches <- function(study, prior, plan) {
  model <- sampler_model(study, prior)
  results <- batch <- list()
  left <- model$variants
  for (k in seq_along(plan$segments)) {
    batch <- c(batch, list(plan$segments[[k]]()))
    taken <- sum(vapply(batch, function(x) sum(!is.na(x$asked %||% x$row)), 0))
    bytes <- sum(vapply(batch, function(x) length(x$band$values), 0))
    if (!is_full(bytes, taken, left) && k < length(plan$segments)) next
    outcome <- sample_batch(plan$screen(study, batch, plan$people), model, plan)
    study <- outcome$study
    results <- c(results, if (!is.null(outcome$result)) list(outcome$result))
    model <- carry_forward(model, outcome$result)
    left <- left - taken
    batch <- list()
    if (bytes > batch_bytes() / 2) gc()
  }
  if (length(results) == 0) {
    abort("No variant is left to fit. ", summarise_statuses("Kept", study$status))
  }
  combine_batches(results, study, prior, model, plan$people)
}

combine_batches <- function(results, study, prior, model, people) {
  segments <- unlist(lapply(results, `[[`, "segments"), recursive = FALSE)
  columns <- as.list(data.table::rbindlist(lapply(segments, `[[`, "columns")))
  columns$draw <- seq_along(columns$row)
  columns <- lapply(columns[-1], `[`, order(columns$row))
  if (is_normal(prior)) columns$inclusion <- NULL
  every <- function(name) do.call(cbind, lapply(results, `[[`, name))
  average <- function(name) drop(every(name) %*% t(every("variants"))) / sum(every("variants"))

  alpha <- average("alpha") + model$fixed_alpha
  sd <- sqrt(average("variance") / variance_per_sd(model, alpha))
  if (study$per_sd) alpha <- -1
  n <- study$table$n[study$status == "used"]
  fit <- if (is_normal(prior)) {
    normal_fit(prior, prior$tau %||% sd, alpha)
  } else {
    mixture_fit(
      average("share"), sd, alpha,
      sum(every("explained")) / stats::quantile(n, 0.75, na.rm = TRUE, names = FALSE)
    )
  }
  fit[c("chain_agreement", "freq_agreement")] <- list(
    average("agreement"), average("freq_agreement")
  )
  if (people < Inf) fit[c("panel_people", "ld_misfit")] <- list(people, average("misfit"))
  draws <- do.call(cbind, lapply(segments, `[[`, "draws"))
  structures <- Filter(Negate(is.null), lapply(results, `[[`, "structure"))
  restore_relatedness(list(study = study, columns = columns, fit = fit, draws = draws), structures)
}

# LD is made, fitted and let go in batches of about this many bytes. Each has a few hundred thousand
# variants, plenty to learn a prior from, so memory need not grow with the genome.
batch_bytes <- function() min(6e8, memory_limit() / 8)

fit_by_batches <- function(study, prior, plan) {
  model <- sampler_model(study, prior)
  results <- list()
  batch <- list()
  in_batch <- function(size) sum(vapply(batch, size, 0))
  left <- sum(study$status == "used")
  for (k in seq_along(plan$segments)) {
    batch <- c(batch, list(plan$segments[[k]]()))
    taken <- in_batch(function(segment) sum(!is.na(segment$asked %||% segment$row)))
    full <- in_batch(function(segment) length(segment$band$values)) > batch_bytes() &&
      left > 1.4 * taken
    if (!full && k < length(plan$segments)) next
    screened <- screen_batch(study, batch, plan$people)
    study <- screened$study
    result <- sample_batch(screened, model, plan$people)
    results <- c(results, if (!is.null(result)) list(result))
    model <- carry_forward(model, result)
    left <- left - taken
    batch <- screened <- list()
    if (full) gc()
  }
  if (length(results) == 0) {
    abort("No variant is left to fit. ", summarise_statuses("Kept", study$status))
  }
  combine_batches(results, study, prior, model, plan$people)
}

# The prior as the sampler takes it. The variance of u = effect / se is variance * unit * het^alpha,
# where `unit` and `het` are relative to a typical variant, whose `se` and `log_het` are given.
sampler_model <- function(study, prior) {
  numbers <- study_numbers(study)
  if (!is_normal(prior) || is.null(prior$tau)) {
    check_enough_variants(numbers, "Give `prior_normal(tau = )`")
  }
  alpha <- if (is_normal(prior)) normal_alpha(prior, numbers) else -0.5
  het <- rep_len(
    if (is_normal(prior)) prior_het(numbers, alpha) else mixture_het(numbers), length(numbers$se)
  )
  model <- list(
    log_het = replace(numeric(length(study$status)), numbers$rows, log(het)),
    centre = mean(log(het)),
    se = exp(mean(log(numbers$se))), variants = length(het), per_sd = study$per_sd, alpha = alpha,
    fixed_alpha = 0,
    learn_shares = FALSE, learn_alpha = FALSE, least_scale = 0
  )
  own <- if (is_normal(prior)) {
    normal_model(prior, numbers, model, het)
  } else if (numbers$z_threshold > 0) {
    hits_model(numbers, model, het)
  } else {
    mixture_model(numbers, het)
  }
  replace(model, names(own), own)
}

# Converts between a prior SD at het = 1 and the sampler's variance.
variance_per_sd <- function(model, alpha) exp(alpha * model$centre) / model$se^2

normal_model <- function(prior, numbers, model, het) {
  if (identical(prior$tau, Inf)) {
    abort(
      "With `tau = Inf` the joint posterior needs exact LD. Give a finite `tau`, or a correlation matrix."
    )
  }
  tau <- prior$tau %||% estimate_tau(numbers, het)
  variance <- tau^2 * variance_per_sd(model, model$alpha)
  learn <- is.null(prior$tau) && numbers$z_threshold == 0
  # An estimate that ignores LD is too large, by about a variant's LD score.
  if (learn) variance <- variance / 10
  least <- tau2_floor(het^model$alpha / numbers$se^2) * variance_per_sd(model, model$alpha) / 30
  list(
    share = 1, variance = variance, alpha = 0, fixed_alpha = model$alpha,
    least_scale = if (learn) least / variance else 0
  )
}

# Selection leaves the posterior under a given prior as it is, so only the prior needs the
# truncated likelihood.
hits_model <- function(numbers, model, het) {
  best <- best_mixture(mixture_cells(numbers, het), numbers$z_threshold, most = 8)
  list(
    share = pmax(best$share, 1e-12), variance = best$sd^2 * variance_per_sd(model, best$alpha),
    alpha = 0, fixed_alpha = best$alpha
  )
}

mixture_model <- function(numbers, het) {
  z2 <- (numbers$beta / numbers$se)^2
  low <- tune("low", 1)
  widest <- max(z2, 16) / 2
  steps <- min(ceiling(log(widest / low, tune("ratio", 4))), 6)
  variance <- low * max(tune("ratio", 4), (widest / low)^(1 / 6))^(0:steps)
  # Each normal starts with an equal part of the signal, at a guess of the LD score.
  signal <- max(mean(pmin(z2, 100)) - 1, 0.1) / tune("init", 30)
  share <- pmin(signal / length(variance) / variance, 0.1)
  list(
    share = c(1 - sum(share), share), variance = c(0, variance), learn_shares = TRUE,
    learn_alpha = diff(range(log(het))) > 0.01
  )
}

# There is one tau, so the first batch's holds for the rest.
carry_forward <- function(model, result) {
  if (model$least_scale > 0 && !is.null(result)) {
    model[c("variance", "least_scale")] <- list(result$variance, 0)
  }
  model
}

sample_batch <- function(screened, model, people) {
  segments <- Filter(function(segment) !all(is.na(segment$z)), screened$segments)
  if (length(segments) == 0) {
    return(NULL)
  }
  segments <- lapply(segments, function(segment) {
    segment$log_het <- model$log_het[segment$row] - model$centre
    segment$unit <- (model$se / segment$scale)^2 * exp(model$fixed_alpha * segment$log_het)
    segment
  })
  effort <- draw_count(model$variants) / 100
  options <- list(
    burn_in = tune("burn", 100) * effort, sweeps = tune("sweeps", 200) * effort, draws = 50 * effort
  )
  # The last resort is to trust the LD less and less.
  for (extra in c(0, 0.1, 0.5)) {
    doubt <- screened$misfit + extra
    options[c("panel_noise", "seed")] <- list(
      tune("pn", 1) / people + (people < Inf) * tune("pn0", 0.0015) + doubt * tune("pnm", 0.02),
      random_seed()
    )
    eased <- lapply(
      segments, function(segment) replace(segment, "slack", list(segment$slack + extra))
    )
    result <- cpp_sample_joint(eased, model, options, workers("Sampling"))
    if (all(mapply(is_plausible, segments, result$segments))) {
      result$segments <- Map(posterior_columns, segments, result$segments)
      result$structure <- structure_of_kept(screened)
      return(c(result, misfit = doubt, freq_agreement = screened$freq_agreement %||% NA))
    }
    if (people == Inf) break
  }
  abort(
    "The fit diverged: its effects are far larger than the GWAS's. ",
    if (people == Inf) "The correlation matrix is probably not positive semi-definite, or not this GWAS's." else "The LD panel does not describe this GWAS.",
    class = "pgsbayes_ld_mismatch"
  )
}

is_plausible <- function(segment, posterior) {
  largest <- max(abs(segment$z), 5, na.rm = TRUE)
  isTRUE(max(abs(posterior$mean), posterior$sd) < 10 * largest)
}

posterior_columns <- function(segment, posterior) {
  at <- which(!is.na(segment$z))
  scale <- segment$scale[at]
  included <- posterior$inclusion[at]
  positive <- pmin(posterior$positive[at], included)
  list(draws = posterior$draws, columns = list(
    row = segment$row[at], kappa = posterior$kappa[at], weight = posterior$mean[at] * scale,
    post_sd = posterior$sd[at] * abs(scale),
    prob_positive = ifelse(scale > 0, positive, included - positive),
    inclusion = included, marginal = posterior$marginal[at] * scale
  ))
}

combine_batches <- function(results, study, prior, model, people) {
  segments <- unlist(lapply(results, `[[`, "segments"), recursive = FALSE)
  columns <- as.list(data.table::rbindlist(lapply(segments, `[[`, "columns")))
  columns$draw <- seq_along(columns$row)
  columns <- lapply(columns[-1], `[`, order(columns$row))
  sizes <- vapply(
    results, function(result) sum(vapply(result$segments, function(x) ncol(x$draws), 0)), 0
  )
  average <- function(name) drop(do.call(cbind, lapply(results, `[[`, name)) %*% sizes) / sum(sizes)

  alpha <- average("alpha") + model$fixed_alpha
  sd <- sqrt(average("variance") / variance_per_sd(model, alpha))
  if (model$per_sd) alpha <- -1
  n <- study$table$n[study$status == "used"]
  heritability <- sum(vapply(results, `[[`, 0, "explained")) / stats::median(n, na.rm = TRUE)
  fit <- if (is_normal(prior)) {
    normal_fit(prior, prior$tau %||% sd, alpha)
  } else {
    mixture_fit(average("share"), sd, alpha, heritability)
  }
  if (is_normal(prior)) columns$inclusion <- NULL
  fit[c("chain_agreement", "freq_agreement")] <- list(
    average("agreement"), average("freq_agreement")
  )
  if (people < Inf) fit[c("panel_people", "ld_misfit")] <- list(people, average("misfit"))
  combined <- list(study = study, columns = columns, fit = fit, draws = do.call(cbind, lapply(segments, `[[`, "draws")))
  restore_relatedness(combined, Filter(Negate(is.null), lapply(results, `[[`, "structure")))
}

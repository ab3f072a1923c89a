# Gives the `study` and the sampler's `result`, which is NULL if no variant is in play. A fit with
# implausible effects is repeated as the plan's `retries` say.
sample_batch <- function(screened, model, plan) {
  if (all(vapply(screened$segments, function(segment) all(is.na(segment$z)), NA))) {
    return(screened["study"])
  }
  retries <- plan$retries
  for (doubt in retries$doubts) {
    screened$segments <- Filter(function(segment) !all(is.na(segment$z)), screened$segments)
    result <- run_sampler(screened$segments, model, plan$people, screened$misfit, doubt)
    strict <- length(model$share) > 1 && doubt >= retries$strict_from
    outliers <- Map(implausible_effects, screened$segments, result$segments, strict)
    if (all(lengths(outliers) == 0)) {
      if (doubt > 0) {
        inform("The LD did not fit the GWAS as it stood, so the effects were shrunk more.")
      }
      result$segments <- Map(posterior_columns, screened$segments, result$segments)
      result$variants <- sum(vapply(result$segments, function(x) ncol(x$draws), 0))
      result$structure <- structure_of_kept(screened)
      result[c("misfit", "freq_agreement")] <- list(
        screened$misfit + doubt, screened$freq_agreement %||% NA_real_
      )
      return(list(study = screened$study, result = result))
    }
    for (s in which(lengths(outliers) > 0 & retries$sets_aside)) {
      rows <- screened$segments[[s]]$row[outliers[[s]]]
      screened$study <- set_rows_aside(screened$study, rows, "z_contradicts_panel")
      screened$segments[[s]]$z[outliers[[s]]] <- NA
    }
  }
  abort(
    "The fit diverged: its effects are far larger than the GWAS's. ", retries$cause,
    class = "pgsbayes_ld_mismatch"
  )
}

# The variance of the error in one correlation: from sampling, from the taper, and from a panel that
# does not fit.
panel_noise <- function(segments, people, misfit) {
  tapered <- vapply(segments, function(segment) segment$band$tapered_r2 %||% 0, 0)
  tapered <- stats::weighted.mean(tapered, lengths(lapply(segments, `[[`, "z")))
  1 / people + 1.2 * max(tapered, 0) + 0.02 * misfit
}

run_sampler <- function(segments, model, people, misfit, doubt) {
  segments <- lapply(segments, function(segment) {
    segment$log_het <- model$log_het[segment$row]
    segment$unit <- (model$typical_se / segment$scale)^2 * exp(model$fixed_alpha * segment$log_het)
    segment$slack <- segment$slack + doubt
    segment
  })
  draws <- draw_count(model$variants) / 2 # for each of two chains
  options <- list(
    burn_in = 2 * draws, sweeps = 4 * draws, draws = draws, seed = random_seed(),
    panel_noise = panel_noise(segments, people, misfit + doubt)
  )
  cpp_sample_joint(segments, model, options, workers("Sampling"))
}

# An effect far above every z near it can only be cancelling others, to fit a z that contradicts the
# LD. Gives the largest of each such cluster. Only a `strict` look suits a sparse prior.
implausible_effects <- function(segment, posterior, strict) {
  size <- abs(posterior$mean)
  if (!all(is.finite(size + posterior$sd))) {
    return(which.max(abs(segment$z)))
  }
  factor <- if (strict) 2.5 else 10
  Filter(function(j) {
    near <- max(j - 100, 1):min(j + 100, length(size))
    size[j] == max(size[near]) && size[j] > factor * max(abs(segment$z[near]), na.rm = TRUE)
  }, which(size > 3 * factor))
}

posterior_columns <- function(segment, posterior) {
  at <- which(!is.na(segment$z))
  scale <- segment$scale[at]
  included <- posterior$inclusion[at]
  positive <- pmin(posterior$positive[at], included)
  list(draws = posterior$draws, columns = list(
    row = segment$row[at], kappa = posterior$kappa[at], weight = posterior$mean[at] * scale,
    post_sd = posterior$sd[at] * abs(scale), prob_positive = abs(positive - (scale < 0) * included),
    inclusion = included, marginal = posterior$marginal[at] * scale
  ))
}

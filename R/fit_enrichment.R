# The annotations of the fitted `variants`, as the sampler takes them. A binary one counts 0 or 1,
# and a continuous one in steps of two SDs, which gives their coefficients a like size.
sampler_annotations <- function(annotations, variants) {
  if (is.null(annotations)) {
    return(NULL)
  }
  found <- match_annotations(annotations, variants)
  about <- found$annotations
  if (!all(found$known)) {
    inform("Annotations cover ", format_percent(mean(found$known)), " of the fitted variants.")
  }
  list(
    values = found$values, known = found$known, centre = about$mean,
    step = ifelse(about$binary, 1 / 255, 0.5 / about$sd), name = about$name, binary = about$binary
  )
}

# The factor by which each annotation multiplies the odds of an effect, with the others held fixed:
# for having it, or for each SD of a continuous one. Its 95% interval comes from the information in
# stretches of the genome that are long beside LD, so it allows for not knowing which variant of
# several has the effect.
enrichment_table <- function(model, sampled) {
  annotations <- model$annotations
  if (is.null(annotations)) {
    return(NULL)
  }
  at <- length(sampled$parameters) - rev(seq_along(annotations$step)) + 1
  information <- cpp_annotation_information(
    annotations, sampled$genome_order, sampled$inclusion - sampled$prior_inclusion, 100L
  )
  precision <- information + diag(c(1, 1 / sampled$prior_sd[at]^2))
  per <- ifelse(annotations$binary, 1, 0.5)
  reach <- interval_reach(0.95) * sqrt(diag(solve(precision))[-1]) * per
  log_odds <- sampled$parameters[at] * per
  data.frame(
    annotation = annotations$name, binary = annotations$binary, enrichment = exp(log_odds),
    lower = exp(log_odds - reach), upper = exp(log_odds + reach)
  )
}

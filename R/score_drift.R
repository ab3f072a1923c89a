# What a fit could not see in people whose population has drifted from those that were studied.
# With f for a variant's frequency in the studied people and p for that in theirs, drift is measured
# in shares of the studied heterozygosity, the sum of 2f(1 - f).

# For each person, and 0 unless one of them is beyond chance:
# * `excess` of minor alleles, the sum of 2(1 - 2f)(p - f). It shows a bottleneck in the studied
#   people's past, is linear in admixture, and is blind to inbreeding and imputation.
# * `distance`, the sum of 2(p - f)^2, which is about twice Fst.
# Their own heterozygosity is 1 + excess - distance. `unit` is the studied one, and `reach` the sum
# of (1 - 2f)^2 in that unit, which grows with the rare variants that the fit has.
measure_drift <- function(minor, het, ancestries, shares) {
  unit <- pmax(drop(shares %*% het$means), .Machine$double.eps)
  beyond <- function(reading) (reading$found - drop(shares %*% reading$means)) / unit
  excess <- beyond(minor)
  distance <- excess - beyond(het)
  # No population has lost so much as an inbred line has.
  distance[het$found < unit / 4] <- 0

  first <- ancestries[[1]]
  variance <- heterozygosity(first$freq) * het$weight
  marginal <- first$marginal %||% first$weight
  ld_score <- sum(variance * marginal^2) / sum(variance * marginal * first$weight)
  error <- function(terms) sqrt(min(max(ld_score, 1, na.rm = TRUE), 100) * sum(terms)) / unit
  excess_error <- error(minor$weight^2 * variance)
  # With few variants a chance excess would widen an interval greatly, so it must be clearer.
  limit <- pmin(2 + 10 * excess_error, 4)
  is_clear <- excess > limit * excess_error | distance > (limit + 0.5) * error(variance^2)
  list(
    excess = is_clear * excess, distance = is_clear * pmin(pmax(distance, 0), most_drift),
    unit = unit, reach = pmax(sum(minor$weight^2) / unit, .Machine$double.eps)
  )
}

# No human populations are further apart. More than this shows how the variants were chosen.
most_drift <- 0.5

# Variants at even steps of the log odds have the neutral spectrum of frequencies, here from 0.5%.
neutral_freq <- stats::plogis(seq(stats::qlogis(0.005), 0, length.out = 200))

# The heterozygosity of the variants that the fit lacks. Neutral drift is reversible, so a
# bottleneck lost about as much as the excess that it left among all variants. With p - f in
# proportion to 1 - 2f, that `whole` excess is the fit's own times the ratio of their reaches. The
# part of it that the fit's variants do not show is unseen too. This is rough: the populations'
# growth and migration move the truth twofold or more.
unseen_heterozygosity <- function(drift) {
  whole_reach <- sum((1 - 2 * neutral_freq)^2) / sum(heterozygosity(neutral_freq))
  whole <- pmin(pmax(drift$excess, 0) * whole_reach / drift$reach, most_drift)
  drift$unit * pmax(2 * whole - pmax(drift$excess, 0), 0)
}

# No GWAS shows how effects differ in people whom it lacks. They are taken to correlate at 0.95
# between Africa and Europe (Hou et al. 2023), which lie at a distance of about 0.3.
effect_correlation <- function(distance) 1 - 0.05 * distance / 0.3

# Among people like each one: the score's variance, `signal`; the `correlation` of their effects
# with those that it is made for; the genetic variance that is `unseen` by the fit; and the share of
# their posterior variance that is `within` their ancestry, the rest being the error of its mean.
new_likeness <- function(signal, correlation, unseen, within) {
  list(signal = signal, correlation = correlation, unseen = unseen, within = within)
}

# The prior variance of an effect is in proportion to its heterozygosity to the power `alpha`. How
# far people are from the centre is known only if that `is_on_first` ancestry's frequencies.
expect_likeness <- function(ancestries, shares, drift, alpha, is_on_first) {
  totals <- vapply(ancestries, FUN.VALUE = numeric(3), function(own) {
    het <- heterozygosity(own$freq)
    total <- function(x) sum(het * x, na.rm = TRUE)
    doubt <- total((own$post_sd %||% 0)^2)
    c(
      signal = max(total(own$weight * (own$marginal %||% own$weight)), 0), doubt = doubt,
      size = (total(own$weight^2) + doubt) / max(total(het^alpha), .Machine$double.eps)
    )
  })
  blended <- function(name) drop(shares %*% totals[name, ])
  kept <- pmax(1 + drift$excess - drift$distance, 1 - most_drift)
  within <- 1
  if (is_on_first && length(ancestries[[1]]$post_sd) > 0) {
    gaps <- lapply(ancestries, \(own) 2 * (own$freq - ancestries[[1]]$freq) * own$post_sd)
    apart <- rowSums((shares %*% crossprod(do.call(cbind, gaps))) * shares)
    apart <- apart / pmax(blended("doubt"), .Machine$double.xmin)
    within <- kept / (kept + 2 * drift$distance + apart)
  }
  new_likeness(
    # Drift moves the frequencies, and then loosens the LD that adds neighbours' weights together.
    signal = blended("signal") * kept * (1 - drift$distance),
    correlation = effect_correlation(drift$distance),
    unseen = unseen_heterozygosity(drift) * pmin(kept, 1) * blended("size") *
      mean(heterozygosity(neutral_freq)^alpha),
    within = within
  )
}

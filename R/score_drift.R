# What a fit could not see in people whose population has drifted from those that were studied.
# With f for a variant's frequency in the studied people and p for that in theirs, drift is measured
# in `unit`s of the studied heterozygosity, the sum of 2f(1 - f).

# No human bottleneck took more. A larger figure shows how the variants were chosen.
most_bottleneck <- 0.5

# The mean of `of(f)` over the neutral spectrum, which is even in the log odds, from 0.5% up.
neutral_mean <- function(of) {
  rarest <- stats::qlogis(0.005)
  stats::integrate(\(odds) of(stats::plogis(odds)), rarest, 0)$value / -rarest
}

# For each person, and 0 unless their genotypes show it:
# * `excess` of minor alleles, the sum of 2(1 - 2f)(p - f). It shows a bottleneck in the studied
#   people's past, is linear in admixture, and is blind to inbreeding and imputation.
# * `bottleneck`, that excess among all variants, with p - f in proportion to 1 - 2f.
# * `distance`, the sum of 2(p - f)^2, which is about twice Fst.
# Their own heterozygosity is 1 + excess - distance.
measure_drift <- function(minor, het, first, shares) {
  unit <- pmax(drop(shares %*% het$means), .Machine$double.eps)
  beyond <- function(reading) (reading$found - drop(shares %*% reading$means)) / unit
  excess <- beyond(minor)
  # Someone who has lost more than they keep is inbred, and a pure line has not drifted at all.
  distance <- pmax(pmin(excess - beyond(het), het$found / unit), 0)
  to_all <- neutral_mean(\(f) (1 - 2 * f)^2) / neutral_mean(heterozygosity) * unit /
    max(sum(minor$weight^2), .Machine$double.eps)

  variance <- heterozygosity(first$freq) * het$weight
  marginal <- first$marginal %||% first$weight
  ld_score <- sum(variance * marginal^2) / sum(variance * marginal * first$weight)
  noise <- \(terms) max(ld_score, 1, na.rm = TRUE) * sum(terms * variance) / het$called / unit^2
  excess_noise <- noise(minor$weight^2)
  distance_noise <- noise(variance)
  chi_square <- pmax(excess, 0)^2 / excess_noise + distance^2 / distance_noise
  # Schwarz's criterion, for 1 / distance_noise independent variants. With very few, chance alone
  # spans all possible bottlenecks, so the evidence counts only by the reliability of that estimate.
  evidence <- chi_square / (1 + excess_noise * (to_all / most_bottleneck)^2)
  is_shown <- (evidence > log1p(1 / distance_noise)) %in% TRUE
  list(
    unit = unit, excess = is_shown * excess, distance = is_shown * distance,
    bottleneck = is_shown * pmin(pmax(excess, 0) * to_all, most_bottleneck)
  )
}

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
  kept <- 1 + drift$excess - drift$distance
  within <- 1
  if (is_on_first && length(ancestries[[1]]$post_sd) > 0) {
    gaps <- lapply(ancestries, \(own) 2 * (own$freq - ancestries[[1]]$freq) * own$post_sd)
    apart <- rowSums((shares %*% crossprod(do.call(cbind, gaps))) * shares)
    apart <- apart / pmax(blended("doubt"), .Machine$double.xmin)
    within <- kept / (kept + 2 * drift$distance + apart)
  }
  # Neutral drift is reversible, so a bottleneck lost about as much as the excess that it left. The
  # fit lacks that, and the excess outside its variants. Growth and migration move this twofold.
  lacked <- drift$unit * pmax(2 * drift$bottleneck - pmax(drift$excess, 0), 0) * pmin(kept, 1)
  new_likeness(
    # Drift moves the frequencies, and then loosens the LD that adds neighbours' weights together.
    signal = blended("signal") * kept * (1 - drift$distance),
    # Effects correlate at 0.95 between Africa and Europe (Hou et al. 2023), a distance of 0.3.
    correlation = 1 - drift$distance / 6,
    unseen = lacked * blended("size") * neutral_mean(\(f) heterozygosity(f)^alpha), within = within
  )
}

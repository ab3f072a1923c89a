# A person's own genotypes say which ancestries' weights suit them, and how far they are from all
# that were studied. The sums that show both are made along with the score.

# What a joint fit knows of ancestry: its `ancestries` of ancestries_of(), the `contrasts` between
# their frequencies and the first's, and the `drift` coefficients, each with an entry for each row.
# Other weights have NULL.
new_blend <- function(weights) {
  ancestries <- if (is_joint(weights) && !is_per_sd(weights)) ancestries_of(weights)
  first <- ancestries[[1]]$freq
  if (all_missing(first %||% NA)) {
    return(NULL)
  }
  usable <- if (is.null(weights[["chr"]])) TRUE else autosomal(weights[["chr"]])
  known <- function(x, where) replace(x, !(where & usable) | is.na(x), 0)
  contrasts <- if (length(ancestries) > 1) {
    # A frequency of 0 may mean only that a study lacks the variant.
    hets <- lapply(ancestries, \(own) heterozygosity(own$freq))
    precision <- length(hets) / pmax(Reduce(`+`, hets), 0.02 * length(hets))
    lapply(ancestries[-1], \(own) known((own$freq - first) * precision, do.call(pmin, hets) > 0))
  }
  drift <- known(1 - 2 * first, abs(first - 0.5) < 0.45)
  list(ancestries = ancestries, contrasts = unname(contrasts), drift = drift)
}

# The sets that a blend needs beside the first ancestry's, which is `main`.
blend_sets <- function(blend, main) {
  if (is.null(blend)) {
    return(NULL)
  }
  others <- lapply(blend$ancestries[-1], function(own) {
    if (is.null(main$draws)) {
      return(new_weight_set(own$weight))
    }
    new_weight_set(own$weight, NULL, own$post_sd, own$draws, main$draw)
  })
  numbered <- function(sets, name) stats::setNames(sets, sprintf("%s%d", name, seq_along(sets)))
  c(
    numbered(others, "ancestry"), numbered(lapply(blend$contrasts, new_weight_set), "contrast"),
    list(drift = new_weight_set(blend$drift, squared = as.double(blend$drift != 0)))
  )
}

# For each person: their `shares` of the ancestries, a matrix; their `drift` beyond those; the
# variance of the score among people like them, `signal`; the variance of what no study could see in
# them, `unseen`; and the part of their posterior variance that is `within` their own population.
new_likeness <- function(shares, drift, signal, unseen, within) {
  list(shares = shares, drift = drift, signal = signal, unseen = unseen, within = within)
}

# Makes the job's main sums each person's blend of the ancestries', and sets its `likeness`.
blend_ancestries <- function(job) {
  if (is.null(job$blend)) {
    return(job)
  }
  job$likeness <- measure_likeness(job)
  shares <- job$likeness$shares
  sums <- job$tally$sums
  if (ncol(shares) > 1) {
    each <- sums[c("main", sprintf("ancestry%d", seq_len(ncol(shares) - 1)))]
    blended <- lapply(stats::setNames(nm = names(sums$main)), function(name) {
      Reduce(\(total, k) total + shares[, k] * each[[k]][[name]], seq_along(each), 0)
    })
    job$tally$unscaled <- job$tally$unscaled + blended$score - sums$main$score
    sums$main <- blended
  }
  job$tally$sums <- sums["main"]
  job
}

# What drift does, per unit of it. The score loses variance, as its variants have become rarer or
# fixed, and variants that the GWAS lacked add to the genetic variance. These two are set from
# coalescent simulations of human populations whose effects correlate at 0.95; see ?pgs_score.
signal_lost_per_drift <- 2.5
unseen_per_drift <- 5.5

measure_likeness <- function(job) {
  used <- job$tally$rows$freq
  rows <- which(!is.na(used) & !is.na(job$blend$ancestries[[1]]$freq))
  at_rows <- function(x) if (length(rows) < length(used)) x[rows] else x
  ancestries <- lapply(job$blend$ancestries, \(own) lapply(own[names(own) != "draws"], at_rows))
  first <- ancestries[[1]]
  gaps <- lapply(ancestries, \(own) 2 * (own$freq - first$freq))
  called <- pmax(1 - job$tally$n_missing / max(length(rows), 1), 0.1)
  # A sum over dosages less twice the first ancestry's frequencies, and its mean in each ancestry.
  linear <- function(name) {
    coefficients <- at_rows(job$sets[[name]]$weight)
    moved <- 2 * sum(coefficients * (job$center * at_rows(used) - first$freq))
    list(
      found = (job$tally$sums[[name]]$score + moved) / called,
      means = vapply(gaps, \(gap) sum(coefficients * gap), 0)
    )
  }
  contrasts <- lapply(sprintf("contrast%d", seq_along(job$blend$contrasts)), linear)
  shares <- ancestry_shares(contrasts, length(called))
  squares <- if (job$center && identical(at_rows(used), first$freq)) job$tally$sums$drift$squares
  drift <- drift_beyond(linear("drift"), squares, shares, at_rows(job$blend$drift), ancestries)
  each <- function(f) drop(shares %*% vapply(ancestries, f, 0))
  total <- function(own, x) sum(heterozygosity(own$freq) * x, na.rm = TRUE)
  signal <- each(\(own) total(own, own$weight * (own$marginal %||% own$weight)))
  genetic <- each(\(own) total(own, own$weight^2 + (own$post_sd %||% 0)^2))
  # People far from the centre share the error of their population's mean.
  apart <- rowSums((shares %*% crossprod(do.call(cbind, gaps))) * shares)
  spread <- each(\(own) total(own, 1))
  new_likeness(
    shares, drift, pmax(signal, 0) * pmax(1 - signal_lost_per_drift * drift, 0.1),
    genetic * unseen_per_drift * drift, ifelse(spread > 0, spread / (spread + apart), 1)
  )
}

# Weighted least squares of the dosages on the ancestries' frequencies, kept to shares that are not
# negative and add up to 1.
ancestry_shares <- function(contrasts, people) {
  if (length(contrasts) == 0) {
    return(matrix(1, people))
  }
  gram <- do.call(rbind, lapply(contrasts, \(contrast) contrast$means[-1]))
  found <- do.call(rbind, lapply(contrasts, `[[`, "found"))
  others <- t(qr.coef(qr(gram), found))
  others[is.na(others)] <- 0
  shares <- pmax(cbind(1 - rowSums(others), others), 0)
  unname(shares / rowSums(shares))
}

# In another population, the variants that are common in this one have frequencies nearer a half, so
# its people carry more of their minor alleles. The `excess`, over the heterozygosity, is linear in
# admixture and blind to inbreeding and imputation. It counts as none unless it is beyond chance, or
# the person's `squares` are, which are more sensitive but less specific.
drift_beyond <- function(excess, squares, shares, coefficients, ancestries) {
  first <- ancestries[[1]]
  het <- heterozygosity(first$freq)
  common <- coefficients != 0
  scale <- sum(het[common])
  if (scale == 0) {
    return(numeric(nrow(shares)))
  }
  marginal <- first$marginal %||% first$weight
  ld_score <- max(sum(het * marginal^2) / sum(het * marginal * first$weight), 1, na.rm = TRUE)
  error_of <- function(variances) sqrt(min(ld_score, 100) * sum(variances[common]))
  excess <- excess$found - drop(shares %*% excess$means)
  # With few variants a chance excess would widen an interval greatly, so it must be clearer.
  error <- error_of(coefficients^2 * het)
  limit <- min(2 + 10 * error / scale, 4)
  is_clear <- excess > limit * error
  if (!is.null(squares)) {
    expected <- vapply(ancestries, function(own) {
      sum((heterozygosity(own$freq) + 4 * (own$freq - first$freq)^2)[common], na.rm = TRUE)
    }, 0)
    beyond <- squares - drop(shares %*% expected)
    is_clear <- is_clear | beyond > (limit + 0.5) * error_of(het * (1 - het))
  }
  is_clear * pmax(excess, 0) / scale
}

# The squared correlation of score and genetic value that is expected among people like each one.
reliability_of <- function(likeness, sd) {
  error <- likeness$unseen + likeness$within * (sd^2 - likeness$unseen)
  likeness$signal / (likeness$signal + error)
}

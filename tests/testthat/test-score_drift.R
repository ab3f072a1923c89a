# Wright-Fisher populations that mutate: `away` keeps its size, and `home` leaves it through a
# bottleneck and then grows.
set.seed(2)
ancestral <- plogis(runif(18000, -6, 6))
freqs <- matrix(ancestral[runif(18000) > ancestral])[, c(1, 1)]
for (generation in 1:30) {
  size <- c(400, if (generation <= 15) 60 else 1000)
  freqs <- rbind(freqs, diag(1 / size)[rep(1:2, 750 * size / 400), ])
  size <- rep(size, each = nrow(freqs))
  freqs[] <- rbinom(length(freqs), size, freqs) / size
  freqs <- freqs[rowSums(freqs) > 0, ]
}
away <- freqs[, 1]
home <- freqs[, 2]

draw_calls <- function(freq, people = 40, copies = 2) {
  matrix(rbinom(people * length(freq), copies, freq) * 2 / copies, people, byrow = TRUE)
}

# Weights of variance 1 for the variants above a `floor` of frequency at home. Their draws are all
# `error` or its opposite, so with none an SD holds only what drift adds.
weights_above <- function(floor, weight = 0, error = 0) {
  rows <- which(abs(home - 0.5) < 0.5 - floor)
  signs <- function() sample(c(-1, 1), length(rows), TRUE)
  weights <- data.frame(effect_allele = "A", weight = weight * signs(), freq = home[rows])
  weights$post_sd <- sqrt(1 - weight^2)
  weights[c("marginal", "draw")] <- list(weights$weight, seq_along(rows))
  draws <- cpp_stored_draws(replicate(20, error * signs(), simplify = FALSE), weights$draw)
  structure(
    weights, draws = structure(draws, weight = weights$weight), fit = list(alpha = 0), rows = rows
  )
}
score_calls <- function(weights, calls, ...) {
  quietly(pgs_score(weights, calls[, attr(weights, "rows")], ...))
}
lacked <- function(weights, freq) sum(heterozygosity(freq)[-attr(weights, "rows")])
strangers <- draw_calls(away)

test_that("the added variance is within twofold of that of the variants which the fit lacks", {
  for (weights in lapply(c(0.005, 0.05), weights_above)) {
    added <- mean(score_calls(weights, strangers)$sd^2)
    expect_lt(abs(log2(added / (lacked(weights, away) - lacked(weights, home)))), 1)
  }
})

test_that("it follows admixture, and is none at home, however inbred", {
  weights <- weights_above(0.005)
  added <- function(calls) mean(score_calls(weights, calls)$sd^2)
  whole <- added(strangers)
  mixed <- (home + away) / 2
  share <- lacked(weights, mixed) / lacked(weights, away)
  expect_lt(abs(added(draw_calls(mixed)) / whole - share), 0.1)
  expect_lt(added(draw_calls(home)), 0.02 * whole)
  expect_lt(added(draw_calls(home, copies = 1)), 0.05 * whole)
})

test_that("drift reads the same about any centre, and through missing calls", {
  weights <- weights_above(0.005)
  sd <- function(calls = strangers, ...) score_calls(weights, calls, ...)$sd
  expect_equal(sd(center = FALSE), sd())
  expect_equal(sd(freq = away[attr(weights, "rows")]), sd())
  # A missing call adds its own variance, which is the heterozygosity.
  patchy <- replace(strangers, runif(length(strangers)) < 0.08, NA)
  lost <- 0.08 * sum(heterozygosity(weights$freq))
  expect_equal(mean(sd(patchy)^2) - lost, mean(sd()^2), tolerance = 0.03)
})

test_that("reliability falls with drift, and no interval is narrower than the posterior's", {
  weights <- weights_above(0.005, weight = 0.8, error = 0.6)
  cousins <- ifelse(runif(40 * length(home)) < 0.2, draw_calls(home, copies = 1), draw_calls(home))
  groups <- list(draw_calls(home), matrix(cousins, 40), strangers)
  scores <- lapply(groups, score_calls, weights = weights)
  expect_equal(mean(scores[[1]]$reliability), 0.64, tolerance = 0.03)
  expect_lt(mean(scores[[3]]$reliability), 0.5)
  draws <- do.call(cbind, cpp_draw_columns(attr(weights, "draws"), weights$draw))
  for (k in 1:3) {
    centred <- sweep(groups[[k]][, attr(weights, "rows")], 2, 2 * weights$freq)
    expect_gt(min(scores[[k]]$sd / sqrt(rowMeans((centred %*% draws)^2))), 0.99)
  }
})

test_that("chance is seldom taken for drift, with few variants or few calls", {
  weights <- weights_above(0.05)
  rows <- attr(weights, "rows")
  calls <- draw_calls(home, 200)[, rows]
  drifted <- function(kept, calls) {
    quietly(pgs_score(weights[kept, ], calls[, kept, drop = FALSE], min_overlap = 0))$sd > 0
  }
  for (count in c(1, 5, 50, 500)) expect_lt(mean(drifted(seq_len(count), calls)), 0.03)
  calls[, -(1:50)] <- NA
  calls[1, ] <- NA
  sd <- quietly(pgs_score(weights, calls, min_overlap = 0))$sd
  expect_false(anyNA(sd))
  expect_lt(mean(sd[-1] > 1.001 * median(sd)), 0.03)
})

test_that("a pure line has the reliability of its population", {
  weights <- weights_above(0.005, weight = 0.8, error = 0.6)
  reliability <- score_calls(weights, draw_calls(home, copies = 1))$reliability
  # Its posterior variance is twice an outbred person's.
  expect_equal(mean(reliability), 0.64 / (0.64 + 2 * 0.36), tolerance = 0.05)
})

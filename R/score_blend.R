# A person's own genotypes say which ancestries' weights suit them, and how far they are from all
# that were studied. The sums that show both are made along with the score.

# What a joint fit knows of ancestry: its `ancestries` of ancestries_of(), and the `probes`, which
# are sets to sum for each person:
# * `minor` and `het` count the first ancestry's minor alleles, and heterozygous calls;
# * each other ancestry has a contrast between its frequencies and the first's.
# Other weights have NULL.
new_blend <- function(weights) {
  ancestries <- if (is_joint(weights) && !is_per_sd(weights)) ancestries_of(weights)
  first <- ancestries[[1]]$freq
  if (all_missing(first %||% NA)) {
    return(NULL)
  }
  usable <- !is.na(first) & if (is.null(weights[["chr"]])) TRUE else autosomal(weights[["chr"]])
  linear <- function(x, where = TRUE) new_weight_set(replace(x, !(where & usable) | is.na(x), 0))
  probes <- list(
    minor = linear(1 - 2 * first),
    het = new_weight_set(as.double(usable), rbind(0, usable, 0, deparse.level = 0))
  )
  if (length(ancestries) > 1) {
    hets <- lapply(ancestries, \(own) heterozygosity(own$freq))
    # A frequency of 0 may mean only that a study lacks the variant.
    is_in_all <- do.call(pmin, hets) > 0
    spread <- Reduce(`+`, hets)
    probes[others_named("contrast", ancestries)] <- lapply(ancestries[-1], function(own) {
      linear((own$freq - first) / spread, is_in_all)
    })
  }
  list(ancestries = ancestries, probes = probes)
}

others_named <- function(prefix, ancestries) sprintf("%s%d", prefix, seq_along(ancestries[-1]))

# The sets that a blend needs beside the first ancestry's, which is `main`.
blend_sets <- function(blend, main) {
  others <- lapply(blend$ancestries[-1], function(own) {
    if (is.null(main$draws)) own[c("post_sd", "draws")] <- NULL
    new_weight_set(own$weight, NULL, own$post_sd, own$draws, main$draw)
  })
  c(stats::setNames(others, others_named("ancestry", blend$ancestries)), blend$probes)
}

# Makes the job's main sums each person's blend of the ancestries', and sets its `likeness`.
blend_ancestries <- function(job) {
  if (is.null(job$blend)) {
    return(job)
  }
  ancestries <- job$blend$ancestries
  used <- job$tally$rows$freq
  rows <- which(!is.na(used) & !is.na(ancestries[[1]]$freq))
  at_rows <- function(x) if (length(rows) < length(used)) x[rows] else x
  ancestries <- lapply(ancestries, \(own) lapply(own[names(own) != "draws"], at_rows))
  readings <- Map(read_probe, names(job$blend$probes), list(job), list(ancestries), list(at_rows))
  contrasts <- readings[others_named("contrast", ancestries)]
  shares <- ancestry_shares(contrasts, length(job$tally$n_missing))
  job$likeness <- expect_likeness(
    ancestries, shares, measure_drift(readings$minor, readings$het, ancestries[[1]], shares),
    alpha = attr(job$weights, "fit", exact = TRUE)[["alpha"]] %||% alpha_prior[["mean"]],
    is_on_first = job$center && identical(at_rows(used), ancestries[[1]]$freq)
  )
  each <- job$tally$sums[c("main", others_named("ancestry", ancestries))]
  main <- if (length(each) > 1) blend_sums(each, shares) else each$main
  job$tally$unscaled <- job$tally$unscaled + (main$score - each$main$score)
  job$tally$sums <- list(main = main)
  job
}

# A probe's `weight`s; the sum `found` in each person, whatever the centre and the share of their
# variants that is `called`; and its `means` in the ancestries.
read_probe <- function(name, job, ancestries, at_rows) {
  probe <- job$sets[[name]]
  weight <- at_rows(probe$weight)
  mean_at <- function(freq) {
    sum(weight * if (is.null(probe$by_dosage)) 2 * freq else heterozygosity(freq), na.rm = TRUE)
  }
  filled <- mean_at(at_rows(job$tally$rows$freq))
  called <- pmax(length(weight) - job$tally$n_missing, 1) / max(length(weight), 1)
  centred <- job$tally$sums[[name]]$score - if (job$center) 0 else filled
  list(
    weight = weight, called = called, found = filled + centred / called,
    means = vapply(ancestries, \(own) mean_at(own$freq), 0)
  )
}

# Weighted least squares of the dosages on the ancestries' frequencies, kept to shares that are not
# negative and add up to 1.
ancestry_shares <- function(contrasts, people) {
  if (length(contrasts) == 0) {
    return(matrix(1, people))
  }
  gram <- do.call(rbind, lapply(contrasts, \(one) one$means[-1] - one$means[1]))
  found <- do.call(rbind, lapply(contrasts, \(one) one$found - one$means[1]))
  others <- t(qr.coef(qr(gram), found))
  others[is.na(others)] <- 0
  shares <- pmax(cbind(1 - rowSums(others), others), 0)
  unname(shares / rowSums(shares))
}

# Each stretch of an admixed genome is of one ancestry, and which is not known. So the variance of
# the ancestries' values about their blend is error too.
blend_sums <- function(each, shares) {
  average <- function(f) Reduce(\(total, k) total + shares[, k] * f(each[[k]]), seq_along(each), 0)
  blended <- lapply(stats::setNames(nm = names(each$main)), \(name) average(\(own) own[[name]]))
  if (!is.null(blended$draws)) {
    blended$variance <- blended$variance + average(function(own) {
      cpp_draw_moments(own$draws - blended$draws + (own$score - blended$score))$mean_squares
    })
  }
  blended
}

# A row for each study of a sampled fit, as summary() gives it.
describe_studies <- function(evidence, related, sampled) {
  each <- function(f) vapply(evidence, f, 0, USE.NAMES = FALSE)
  n <- each(function(one) {
    n <- people_measured(one$study$table)[one$columns$row] %||% NA
    full_size(n) * exp(log_headroom(log_stated(n)))
  })
  # The sampler's factor is on all the noise. Where the LD's errors are much of that, it is theirs.
  scale <- unname(z_scales(evidence))
  share <- scale * each(function(one) mean(one$columns$precision[!is.na(one$columns$z)]))
  z_variance <- scale * sampled$noise^(share^2)
  data.frame(
    study = names(evidence) %||% "gwas", related = related,
    variants = each(function(one) sum(!is.na(one$columns$z))), n = n,
    # Genomic control overstates the standard errors, and with them the trait's variance.
    heritability = sampled$explained / n / ifelse(z_variance < 1 / clear_factor, z_variance, 1),
    z_variance = z_variance,
    panel_people = each(function(one) one$people), misfit = each(function(one) one$errors$misfit),
    contradicting = each(function(one) sum(endsWith(one$study$status, "contradicts_panel"))),
    freq_agreement = each(frequency_agreement),
    freq_reversed = each(function(one) one$study$freq_reversed) == 1,
    reliability = ifelse(related, NA, sampled$score / sampled$explained),
    convergence = ifelse(related, NA, 1 - sampled$monte_carlo),
    row.names = NULL
  )
}

frequency_agreement <- function(evidence) {
  rows <- sample_of(which(!is.na(evidence$columns$row + evidence$columns$panel_freq)))
  row <- evidence$columns$row[rows]
  own <- abs(evidence$study$own_freq[row] - evidence$study$match$swapped[row])
  if (sum(!is.na(own)) < min_variants) {
    return(NA_real_)
  }
  suppressWarnings(stats::cor(own, evidence$columns$panel_freq[rows], use = "complete.obs"))
}

# The sampler has each study's errors as slopes on the earlier ones', and a part of their own.
error_correlations <- function(sampled, scale) {
  own <- sqrt(scale * sampled$noise * (1 - sampled$shared_error))
  factor <- forwardsolve(diag(length(own)) - sampled$error_slopes, diag(own, length(own)))
  stats::cov2cor(tcrossprod(factor))
}

add_study_records <- function(fit, studies, effects, errors) {
  fit$studies <- studies
  if (nrow(studies) > 1) {
    dimnames(effects) <- dimnames(errors) <- rep(list(studies$study), 2)
    fit$correlations <- list(effects = effects, errors = errors)
    others <- stats::setNames(effects[1, -1], paste0("correlation_", studies$study[-1]))
    fit$coefficients <- c(fit$coefficients, others)
  }
  fit
}

# Effects cannot explain a negative variance, or more than all the z values and their noise hold.
check_bounded <- function(evidence, sampled) {
  for (s in seq_along(evidence)) {
    most <- sum(evidence[[s]]$columns$z^2 + clear_z^2, na.rm = TRUE)
    if (!isTRUE(sampled$score[s] > -1 && sampled$score[s] < most && sampled$explained[s] > -1)) {
      blame(evidence[[s]]$study, "The fit diverged: the LD does not describe this GWAS.")
    }
  }
}

# The heritability of a rare disease can pass 1 on the scale of a sample that is half cases.
max_heritability <- 2

# Stops a fit that cannot be right, and names the study at fault.
check_studies <- function(evidence, fit) {
  studies <- fit$studies
  for (s in seq_along(evidence)) {
    study <- evidence[[s]]$study
    if (isTRUE(studies$heritability[s] > max_heritability)) {
      abort(
        study_prefix(study), "The effects imply a heritability of ",
        signif(studies$heritability[s], 2), ", which is impossible. The standard errors or the ",
        "sample size are too small: check their columns, or give `n`.",
        class = "pgsbayes_heritability"
      )
    }
  }
  own <- which(!studies$related)
  if (length(own) > 1) check_directions(evidence[own], fit$correlations$effects[own, own])
}

check_directions <- function(evidence, correlation) {
  opposed <- colSums(correlation < -0.3)
  if (any(opposed > 0)) {
    worst <- max(which(opposed == max(opposed)))
    other <- which.min(correlation[worst, ])
    abort(
      "The effects of ", evidence[[worst]]$study$label, " run against those of ",
      evidence[[other]]$study$label, ": they correlate at ", signif(correlation[worst, other], 2),
      ". One of them names the wrong effect allele, or codes the trait the other way round. Mend ",
      "it with `columns =`, or pass another trait as `related`.",
      class = "pgsbayes_study_mismatch"
    )
  }
}

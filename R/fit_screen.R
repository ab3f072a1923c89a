# Estimates the errors of a study's evidence, and sets aside the variants that are more likely bad
# than sound.
screen_evidence <- function(evidence) {
  study <- evidence$study
  columns <- evidence$columns
  if (all(is.na(columns$z))) {
    blame(study, "No variant is left to fit. ", summarise_statuses("Kept", study$status))
  }
  contrasts <- sample_contrasts(evidence)
  # The ridge bounds the weights of any real LD, whose squares are this term.
  if (!isTRUE(all(contrasts$terms[, "misfit"] < least_ridge^-2))) {
    blame(study, "The LD is not positive definite, so its correlations are not any one sample's.")
  }
  errors <- estimate_errors(contrasts, shows_scale(evidence))
  errors$shared <- max(1 - errors$unshared / errors$scale, 0)
  errors$misfit <- errors$misfit / errors$scale
  evidence$columns$noise <- columns$noise * max(errors$panel / errors$scale, 1) + errors$misfit
  screened <- cpp_screen(
    block_columns(evidence, errors$shared), errors, workers("Checking z against LD")
  )
  bad <- which(collect(screened, "bad"))
  check_contradictions(study, errors)

  evidence$study <- set_rows_aside(study, columns$row[bad], "z_contradicts_panel")
  evidence$columns$z[bad] <- evidence$columns$row[bad] <- NA
  evidence$columns$noise <- evidence$columns$noise + collect(screened, "excess")
  variance <- errors$scale + ld_error(evidence) * collect(screened, "signal")
  evidence$columns$precision <- 1 / variance
  evidence$columns$ridge <- effect_ridge(columns, variance)
  evidence$columns$ld_score <- collect(screened, "ld_score")
  evidence$errors <- errors
  evidence$signal <- sum(collect(screened, "total_signal"))
  evidence
}

# From a few blocks, since each one's LD may have to be made.
sample_contrasts <- function(evidence, count = 4000, blocks = 10) {
  sizes <- band_sizes(evidence)
  block <- rep(seq_along(sizes), sizes)[!is.na(evidence$columns$z)]
  chosen <- unique(evenly(block, blocks))
  columns <- block_columns(evidence, 1 - error_priors["mean", "unshared"], chosen = chosen)
  stride <- ceiling(sum(tabulate(block)[chosen]) / count)
  cpp_sample_contrasts(columns, stride, quiet_workers())
}

# Large effects that cancel in the panel can fit the errors of its LD, and do not cancel in anyone
# else. The ridge holds them back: most at variants that are rare in the panel or poorly imputed,
# and as a prior that an effect is within a few times its own z.
effect_ridge <- function(columns, variance) {
  z2 <- data.table::fcoalesce(columns$z^2, 0)
  columns$noise + columns$doubt / 4 + variance / (strong_z^2 * (z2 + clear_z^2))
}

# The variance of the error in one correlation: from sampling, and from the taper.
ld_error <- function(evidence) {
  tapered <- stats::weighted.mean(collect(evidence$bands, "tapered_r2"), band_sizes(evidence))
  1 / evidence$people + max(tapered, 0)
}

check_contradictions <- function(study, errors) {
  unsound <- 1 - errors$shares[1]
  # Many outliers may be unequal samples that the table hides; many reversals cannot.
  if (errors$shares[2] > 0.1 || max(unsound, errors$misfit) > 0.5) {
    blame(
      study, "The GWAS contradicts the LD panel: about ", format_share(unsound),
      " of its z values disagree with their neighbours', and the misfit is ",
      signif(errors$misfit, 2), ". Likely causes: effects that are not all for the allele given, ",
      "or a panel of another ancestry."
    )
  }
}

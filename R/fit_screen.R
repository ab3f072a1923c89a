# Estimates the errors of a study's evidence, and sets aside the variants that are more likely bad
# than sound.
screen_evidence <- function(evidence) {
  study <- evidence$study
  columns <- evidence$columns
  observed <- sum(!is.na(columns$z))
  if (observed == 0) {
    blame(study, "No variant is left to fit. ", summarise_statuses("Kept", study$status))
  }
  contrasts <- cpp_sample_contrasts(
    block_columns(evidence, shared = 0.5), ceiling(observed / 4000), quiet_workers()
  )
  errors <- estimate_errors(contrasts, scale_sd(evidence))
  errors$shared <- max(1 - errors$unshared / errors$scale, 0)
  errors$misfit <- errors$misfit / errors$scale
  evidence$columns$noise <- columns$noise * max(errors$panel / errors$scale, 1) + errors$misfit
  screened <- cpp_screen(
    block_columns(evidence, errors$shared), errors, workers("Checking z against LD")
  )
  bad <- which(collect(screened, "chance_bad") > 0.5)
  check_contradictions(study, length(bad), errors)

  evidence$study <- set_rows_aside(study, columns$row[bad], "z_contradicts_panel")
  evidence$columns$z[bad] <- evidence$columns$row[bad] <- NA
  # A blend leaves some of a z's noise, which effects that cancel in the panel would fit.
  shortfall <- pmin(data.table::fcoalesce(columns$shortfall, 0), 1)
  evidence$columns$ridge <- columns$noise + 0.1 * (columns$doubt + shortfall / 4)
  evidence$columns$noise <- evidence$columns$noise + collect(screened, "excess")
  evidence$columns$precision <-
    1 / (errors$scale + ld_error(evidence, errors$misfit) * collect(screened, "signal"))
  evidence$columns$ld_score <- collect(screened, "ld_score")
  evidence[c("errors", "contrasts")] <- list(errors, contrasts)
  evidence$signal <- sum(collect(screened, "total_signal"))
  evidence
}

# The variance of the error in one correlation: from sampling, from the taper, and from a panel that
# does not fit. Most misfit is the GWAS's own noise, so only a small part of it counts here.
ld_error <- function(evidence, misfit) {
  tapered <- stats::weighted.mean(collect(evidence$bands, "tapered_r2"), band_sizes(evidence))
  1 / evidence$people + max(tapered, 0) + 0.02 * misfit
}

check_contradictions <- function(study, bad, errors) {
  unsound <- 1 - errors$shares[1]
  # Many outliers may be unequal samples that the table hides; many reversals cannot.
  if ((errors$shares[2] > 0.1 && bad > 10) || unsound > 0.5 || errors$misfit > 0.6) {
    blame(
      study, "The GWAS contradicts the LD panel: about ", format_share(unsound),
      " of its z values disagree with their neighbours', and the misfit is ",
      signif(errors$misfit, 2), ". Likely causes: effects that are not all for the allele given, ",
      "or a panel of another ancestry."
    )
  }
}

# Checks of what the joint fit and the scoring recorded.

is_measured <- function(x) length(x) == 1 && !is.na(x)

# The studies of a sampled fit. Format 1 kept the figures of its one study in fields of their own.
fit_studies <- function(weights) {
  fit <- attr(weights, "fit")
  if (!is.null(fit$format) || is.null(fit$chain_agreement)) {
    return(fit$studies)
  }
  data.frame(
    study = "gwas", related = FALSE, variants = nrow(weights), z_variance = NA_real_,
    misfit = fit$ld_misfit %||% NA_real_, freq_agreement = fit$freq_agreement,
    contradicting = sum(endsWith(variant_log(weights)$status, "contradicts_panel")),
    freq_reversed = isTRUE(fit$freq_reversed), convergence = fit$chain_agreement
  )
}

# One finding from each study's, which are named where there are several.
study_findings <- function(studies, passed, found, advice) {
  known <- !is.na(passed)
  if (nrow(studies) > 1) found <- paste0(studies$study, ": ", found)
  finding(all(passed[known]), paste(found[known], collapse = " "), advice = advice)
}

diagnose_panel_frequencies <- function(weights) {
  studies <- fit_studies(weights)
  if (isTRUE(attr(weights, "fit")$freq_reversed) || any(studies$freq_reversed)) {
    whose <- if (NROW(studies) > 1) first_few(studies$study[studies$freq_reversed]) else "The GWAS"
    return(finding(
      FALSE, whose, "'s frequencies are those of its other allele.",
      advice = "Check which allele the effects are for. If it is misnamed, every score is reversed."
    ))
  }
  if (all(is.na(studies$freq_agreement))) {
    return(finding(NA, "This needs frequencies from both the GWAS and an LD panel."))
  }
  study_findings(
    studies, studies$freq_agreement >= 0.9,
    sprintf("GWAS and panel frequencies correlate at %.3f.", studies$freq_agreement),
    "The panel may be of another ancestry. Pass one like the GWAS's people as `ld =`."
  )
}

diagnose_panel_ld <- function(weights) {
  studies <- fit_studies(weights)
  if (all(is.na(studies$misfit))) {
    return(finding(NA, "No LD panel was used."))
  }
  share <- studies$contradicting / (studies$contradicting + studies$variants)
  study_findings(
    studies, studies$misfit < 0.1 & (share < 0.005 | studies$contradicting < 5),
    paste0(
      vapply(share, format_share, ""),
      sprintf(" of variants contradict the panel; misfit %.2f.", studies$misfit)
    ),
    paste(
      "The fit left those out, and shrinks more where there is misfit. Check the GWAS's alleles,",
      "and use a panel like its people."
    )
  )
}

diagnose_z_scale <- function(weights) {
  studies <- fit_studies(weights)
  if (all(is.na(studies$z_variance))) {
    return(finding(NA, "This needs a sampled fit."))
  }
  study_findings(
    studies, abs(log(studies$z_variance)) < log(clear_factor),
    sprintf("The errors have %.2f times the variance that the SEs say.", studies$z_variance),
    paste(
      "The fit allows for that. Under 1 is usually genomic control; over 1 is relatedness,",
      "confounding or a panel that fits badly."
    )
  )
}

diagnose_chains <- function(weights) {
  studies <- fit_studies(weights)
  if (is.null(studies)) {
    return(finding(NA, "No sampler was needed."))
  }
  worst <- min(studies$convergence, 1, na.rm = TRUE)
  finding(
    worst >= 0.98, sprintf("Scores from another seed should correlate at %.3f.", worst),
    advice = "The chains did not settle: the panel may fit the strongest signals badly."
  )
}

diagnose_correlations <- function(fit) {
  if (is.null(fit$correlations)) {
    return(finding(NA, "This needs several GWAS."))
  }
  others <- fit$studies[-1, ]
  effects <- fit$correlations$effects[1, -1]
  errors <- fit$correlations$errors[1, -1]
  finding(
    all(effects[!others$related] > 0.5), "Effects correlate with ", fit$studies$study[1], "'s at ",
    toString(paste0(
      sprintf("%.2f (%s", effects, others$study),
      ifelse(abs(errors) > 0.005, sprintf("; errors at %.2f)", errors), ")")
    )), ".",
    advice = "A study of the same trait agrees poorly. Check it, or pass it as `related`."
  )
}

diagnose_annotations <- function(fit) {
  if (is.null(fit$enrichment)) {
    return(finding(NA, "No annotations were given."))
  }
  clear <- fit$enrichment[fit$enrichment$lower > 1 | fit$enrichment$upper < 1, ]
  clear <- clear[order(-abs(log(clear$enrichment))), ]
  finding(
    TRUE, nrow(clear), " of ", count_of(nrow(fit$enrichment), "annotation"), " clearly matter",
    if (nrow(clear) > 0) {
      paste0(": ", first_few(paste0(clear$annotation, " (", signif(clear$enrichment, 2), "-fold)")))
    }, "."
  )
}

diagnose_overlap <- function(scoring) {
  finding(
    scoring$overlap >= 0.9,
    "The genotypes have ", format_percent(scoring$overlap), " of the score's variance.",
    advice = "See variant_log() for what was lost. Impute, or fit the weights with `genotypes =`."
  )
}

as_sentence <- function(text) capitalised(sub("[.]?$", ".", text))

diagnose_score_variance <- function(scoring, has_intervals) {
  if (!is.na(scoring$withheld)) {
    return(finding(FALSE, "The intervals are withheld.", advice = as_sentence(scoring$withheld)))
  }
  if (!has_intervals) {
    return(finding(NA, "Weights without posterior SDs predict no variance."))
  }
  if (!is_measured(scoring$variance_ratio)) {
    return(finding(NA, "There are too few people to tell."))
  }
  finding(TRUE, sprintf("Scores vary %.2f times as much as predicted.", scoring$variance_ratio))
}

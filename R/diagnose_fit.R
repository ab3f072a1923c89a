# Checks of what the joint fit and the scoring recorded.

is_measured <- function(x) length(x) == 1 && !is.na(x)

diagnose_panel_frequencies <- function(fit) {
  if (isTRUE(fit$freq_reversed)) {
    return(finding(
      FALSE, "The GWAS's frequencies are those of its other allele.",
      advice = "Check which allele the effects are for. If it is misnamed, every score is reversed."
    ))
  }
  if (!is_measured(fit$freq_agreement)) {
    return(finding(NA, "This needs frequencies from both the GWAS and an LD panel."))
  }
  finding(
    fit$freq_agreement >= 0.9,
    "GWAS and panel frequencies correlate at ", sprintf("%.3f", fit$freq_agreement), ".",
    advice = "The panel may be of another ancestry. Pass one like the GWAS's people as `ld =`."
  )
}

diagnose_panel_ld <- function(weights, fit) {
  if (!is_measured(fit$ld_misfit)) {
    return(finding(NA, "No LD panel was used."))
  }
  set_aside <- sum(endsWith(variant_log(weights)$status, "contradicts_panel"))
  share <- set_aside / (set_aside + nrow(weights))
  finding(
    fit$ld_misfit < 0.1 && (share < 0.005 || set_aside < 5),
    format_share(share), sprintf(" of variants contradict the panel; misfit %.2f.", fit$ld_misfit),
    advice = paste(
      "The fit left those out, and shrinks more where there is misfit. Check the GWAS's alleles,",
      "and use a panel like its people."
    )
  )
}

diagnose_chains <- function(fit) {
  if (!is_measured(fit$chain_agreement)) {
    return(finding(NA, "No sampler was needed."))
  }
  finding(
    fit$chain_agreement >= 0.9,
    "The chains' scores correlate at ", sprintf("%.3f", fit$chain_agreement), ".",
    advice = "The signal is weak or the panel fits badly. Another seed may give other ranks."
  )
}

diagnose_overlap <- function(scoring) {
  finding(
    scoring$overlap >= 0.9,
    "The genotypes have ", format_percent(scoring$overlap), " of the score's variance.",
    advice = "See variant_log() for what was lost. Impute, or fit the weights with `genotypes =`."
  )
}

as_sentence <- function(text) {
  paste0(toupper(substr(text, 1, 1)), sub("[.]?$", ".", substring(text, 2)))
}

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

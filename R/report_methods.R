# The methods paragraph of the cohort's page.

methods_sentences <- function(facts) {
  c(
    paste0(
      "Polygenic scores of ", count_of(nrow(facts$scores), "person", "people"),
      " were computed with ", package_version_text(), " in R ", getRversion(), "."
    ),
    if (!is.null(facts$weights)) {
      c(
        describe_gwas(facts), describe_model(facts), describe_estimates(facts$weights),
        describe_sharing(facts$weights), describe_enrichment(facts$weights)
      )
    },
    paste0(
      "Variants were matched by position or ID and by alleles, allowing for the strand. ",
      if (has_several_studies(facts$weights)) {
        used <- count_of(facts$used, "variant")
        paste0(describe_fates("the fit used", facts$log), " The scores use ", used, ".")
      } else {
        describe_fates("The scores use", facts$log)
      }
    ),
    describe_scoring(facts), describe_ranking(attr(facts$ranks, "standardization")),
    describe_checks(facts$checks), describe_assessment(facts$evaluation)
  )
}

describe_gwas <- function(facts) {
  if (has_several_studies(facts$weights)) {
    return(describe_several_gwas(attr(facts$weights, "fit")$studies))
  }
  n <- stats::na.omit(facts$weights[["n"]])
  counts <- c(facts$scoring$cases, facts$scoring$controls)
  size <- if (!anyNA(counts)) {
    paste0(" of ", count_of(counts[1], "case"), " and ", count_of(counts[2], "control"))
  } else if (length(n) > 0) {
    paste0(" with a median sample size of ", format_count(stats::median(n)))
  }
  paste0("Effect estimates came from a GWAS", size, " (", facts$inputs[["sumstats"]], ").")
}

describe_several_gwas <- function(studies) {
  size <- paste0(" (about ", format_count(signif(studies$n, 3)), " people)")
  named <- paste0(studies$study, ifelse(is.na(studies$n), "", size))
  related <- named[studies$related]
  paste0(
    "Effect estimates came from ", sum(!studies$related), " GWAS of the trait: ",
    toString(named[!studies$related]),
    if (length(related) > 0) {
      traits <- count_of(length(related), "related trait")
      paste0("; and from GWAS of ", traits, ": ", toString(related))
    }, "."
  )
}

describe_estimates <- function(weights) {
  parameters <- prior_parameters(attr(weights, "fit"))
  if (length(parameters) > 0) {
    values <- paste(chartr("_", " ", names(parameters)), "=", format_estimate(parameters))
    paste0(
      "The model had ", toString(values),
      if ("heritability" %in% names(parameters)) heritability_scale(attr(weights, "trait")), "."
    )
  }
}

describe_scoring <- function(facts) {
  scoring <- facts$scoring
  paste0(
    "Each score is the sum of weights times counts of the effect alleles",
    if (!is.na(scoring$dosage_field)) paste0(" (from ", scoring$dosage_field, ")"), ", in ",
    describe_units(scoring), ", ", describe_center(scoring), ".", describe_blend(facts$weights),
    if (any(facts$scores$n_missing > 0, na.rm = TRUE)) {
      " A missing genotype was given its expected count."
    },
    if (anyNA(facts$scores$score)) {
      paste0(" ", count_of(sum(is.na(facts$scores$score)), "person", "people"), " had no score.")
    },
    if (!all(is.na(facts$scores$sd))) {
      paste0(
        " Each person's ", format_percent(scoring$level), " credible interval comes from the ",
        "posterior of the weights",
        if (!is.null(facts$scores[["reliability"]])) {
          ", widened with the distance of their genotypes from the ancestries that were studied"
        }, "."
      )
    },
    if (length(facts$reliability) > 0) {
      sprintf(
        " The expected squared correlation with the genetic value was %.2f.",
        mean(facts$reliability)
      )
    }
  )
}

describe_blend <- function(weights) {
  ancestries <- if (!is.null(weights)) names(ancestries_of(weights))
  if (length(ancestries) > 1) {
    paste0(
      " The ancestries ", toString(ancestries), " each had their own weights, which were blended ",
      "for each person by shares estimated from their genotypes."
    )
  }
}

describe_ranking <- function(about) {
  if (!is.null(about)) paste0("For percentiles, scores were ", describe_standardization(about), ".")
}

describe_checks <- function(checks) {
  failed <- which(!checks$passed)
  paste0(
    "Of ", count_of(sum(!is.na(checks$passed)), "check"), " of the model's assumptions, ",
    if (length(failed) == 0) "none" else length(failed), " failed",
    if (length(failed) > 0) paste0(" (", toString(chartr("_", " ", checks$check[failed])), ")"), "."
  )
}

metric_methods <- c(
  r2 = "R\u00b2 is the gain over the covariates, with an interval by the delta method.",
  r2_liability = "The threshold model put it on the liability scale, given the share of cases.",
  auc = "The AUC is that of the score alone, with DeLong's interval.",
  auc_gain = "For the gain in AUC, that interval was corrected for nested models.",
  c_index = "Harrell's C index is that of the score alone."
)

describe_assessment <- function(evaluation) {
  about <- attr(evaluation, "evaluation")
  if (is.null(about)) {
    return(NULL)
  }
  model <- if (!is.null(about$time)) "Cox" else if (about$binary) "logistic" else "linear"
  counted <- c(Cox = "event", logistic = "case")[model]
  c(
    paste0(
      "Accuracy for ", about$outcome, " was assessed in ", format_count(length(about$y)), " people",
      if (!is.na(counted)) paste0(" (", count_of(sum(about$y), counted), ")"),
      " by ", model, " regression",
      if (length(about$covariates) > 0) paste0(", adjusted for ", toString(about$covariates)),
      if (!is.null(about$by)) paste0(", within each stratum of ", toString(about$by)),
      ", with ", format_percent(about$level), " Wald intervals."
    ),
    metric_methods[names(metric_methods) %in% evaluation$metric]
  )
}

metric_titles <- c(
  r2 = "Variance explained (R\u00b2)", slope = "Calibration slope",
  effect_per_sd = "Effect per SD of score", auc = "AUC", auc_gain = "AUC gained over covariates",
  or_per_sd = "Odds ratio per SD", or_top_decile = "Odds ratio, top tenth against the rest",
  r2_liability = "R\u00b2 on the liability scale"
)

check_titles <- c(
  p_values = "SEs agree with p-values", sample_sizes = "SEs agree with n and frequency",
  selection = "Variants not selected by p-value", prior_scale = "Prior on the effects' scale",
  prior_fit = "Prior fits the estimates", independence = "Correlation allowed for",
  panel_frequencies = "Panel frequencies fit the GWAS", panel_ld = "Panel LD fits the GWAS",
  chains = "Chains agree", overlap = "Variants found in the genotypes",
  score_variance = "Scores vary as predicted"
)

input_titles <- c(sumstats = "GWAS", genotypes = "Genotypes", ld = "LD reference", prior = "Prior")

parameter_titles <- c(
  tau = "Prior SD of an effect (\u03c4)", polygenicity = "Share of variants with an effect",
  heritability = "Heritability of these variants", alpha = "Frequency exponent (\u03b1)"
)

titled <- function(names, titles) unname(ifelse(names %in% names(titles), titles[names], names))

format_span <- function(lower, upper) {
  ifelse(is.na(lower), "\u2013", paste(format_estimate(lower), "to", format_estimate(upper)))
}

summary_section <- function(job) {
  passed <- job$checks$passed
  facts <- c(
    People = format_count(nrow(job$scores)), "Variants used" = format_count(sum(job$log$used)),
    "Checks passed" = paste(sum(passed, na.rm = TRUE), "of", sum(!is.na(passed)))
  )
  if (!is.null(job$evaluation)) {
    facts[metric_titles[job$evaluation$metric[1]]] <- format_estimate(job$evaluation$estimate[1])
  }
  list(report_facts(facts, "headline"), report_alert(attr(job$evaluation, "evaluation")$overlap))
}

inputs_section <- function(job) {
  n <- stats::na.omit(job$weights[["n"]])
  report_facts(c(
    stats::setNames(as.character(job$inputs), titled(names(job$inputs), input_titles)),
    "GWAS sample size" = if (length(n) > 0) paste(format_count(stats::median(n)), "(median)"),
    "Variants given" = format_count(nrow(job$log)),
    "People scored" = format_count(nrow(job$scores)),
    "People in the LD panel" = if (is_measured(job$model$panel_people)) {
      format_count(job$model$panel_people)
    }
  ))
}

matching_section <- function(job) {
  list(
    paragraph(summarise_statuses("Used", job$log$status), " variant_log() lists each one."),
    report_figure(
      plot_fates(job$log), "What became of the variants.",
      height = 85 + 24 * length(unique(job$log$status))
    )
  )
}

model_section <- function(job) {
  weights <- job$weights
  if (is.null(weights)) {
    return(NULL)
  }
  parameters <- stats::na.omit(stats::coef(weights))
  names(parameters) <- titled(names(parameters), parameter_titles)
  list(
    paragraph(describe_model(job$model)), report_facts(format_estimate(parameters)),
    report_figure(plot_shrinkage(weights), "Each variant's GWAS estimate and its weight."),
    if (has_positions(weights)) report_figure(plot_genome(weights), "Weights by position.", 240),
    if (has_proper_prior(job$model)) {
      report_figure(plot_prior(weights), "The GWAS's z values, and what the model predicts.")
    }
  )
}

describe_model <- function(model) {
  paste0(
    "Weights are posterior means under a ",
    if (model$prior == "mixture") "prior that mixes a point mass with normals" else "normal prior",
    if (isTRUE(model$estimated)) ", estimated from the GWAS" else " with a given scale", ". ",
    if (isTRUE(model$joint)) {
      "Variants were fitted jointly, allowing for linkage disequilibrium (LD)."
    } else {
      "Variants were treated as independent."
    },
    if (isTRUE(model$z_threshold > 0)) " The fit allowed for their selection by p-value."
  )
}

diagnostics_section <- function(job) {
  checks <- job$checks
  result <- ifelse(is.na(checks$passed), "Not run", ifelse(checks$passed, "Passed", "Failed"))
  found <- ifelse(is.na(checks$advice), checks$found, paste(checks$found, checks$advice))
  list(
    paragraph(summarise_checks(checks$passed)),
    report_table(
      list(Assumption = titled(checks$check, check_titles), Result = result, Found = found),
      row_classes = chartr(" ", "-", tolower(result))
    )
  )
}

scores_section <- function(job, individuals) {
  scores <- job$scores
  spread <- stats::sd(scores$score, na.rm = TRUE)
  ranked <- !is.character(job$ranks)
  about <- attr(job$ranks, "standardization")
  list(
    report_facts(c(
      "SD of the scores" = if (!is.na(spread)) format_estimate(spread),
      "Median posterior SD" = if (!all(is.na(scores$sd))) {
        format_estimate(stats::median(scores$sd, na.rm = TRUE))
      },
      "Confidently in the top tenth" = if (ranked && !all(is.na(job$ranks$prob_above))) {
        confident <- sum(job$ranks$prob_above > 0.9, na.rm = TRUE)
        paste(count_of(confident, "person", "people"), "(probability above 0.9)")
      }
    )),
    report_alert(sprintf("No intervals: %s.", stats::na.omit(job$scoring$withheld))),
    if (!ranked) paragraph("People were not ranked. ", job$ranks),
    report_figure(plot(scores, "distribution"), "The distribution of the scores.", 240),
    if (ranked) {
      report_figure(
        plot(job$ranks, "ranked", labels = individuals),
        paste0("Scores ", describe_standardization(about), ".")
      )
    }
  )
}

accuracy_section <- function(evaluation) {
  if (is.null(evaluation)) {
    return(NULL)
  }
  list(
    paragraph(describe_evaluation(evaluation), " ", describe_people(attr(evaluation, "people"))),
    report_alert(attr(evaluation, "evaluation")$overlap),
    report_table(list(
      Measure = titled(evaluation$metric, metric_titles),
      Estimate = format_estimate(evaluation$estimate),
      Interval = format_span(evaluation$lower, evaluation$upper)
    ), numeric = 2:3),
    report_figure(plot(evaluation), "The outcome in groups of rising score.")
  )
}

limits_section <- function(job) {
  list(
    paragraph(
      "An interval covers the part of a person's genetic value that the fitted variants capture. ",
      "It is not a range for the trait, which also depends on other variants and on the ",
      "environment. It assumes that the prior describes the effects, that the GWAS is free of ",
      "confounding, that the LD reference is like the GWAS's people, and that the people scored ",
      "were not in the GWAS.", if (all(is.na(job$scores$sd))) " These scores have no intervals."
    ),
    paragraph(
      "Scores carry over poorly between ancestries. In people unlike those of the GWAS they are ",
      "less accurate than the intervals say, and a difference in mean score between groups is no ",
      "evidence of a difference in the trait. Adjusting for principal components aligns the ",
      "distributions, but does not restore the accuracy."
    )
  )
}

methods_section <- function(job) {
  ranks <- attr(job$ranks, "standardization")
  sentences <- c(
    paste0(
      "Polygenic scores of ", count_of(nrow(job$scores), "person", "people"),
      " were computed with ", package_version_text(), " in R ", getRversion(), ", from ",
      format_count(sum(job$log$used)), " of ", count_of(nrow(job$log), "variant"), "."
    ),
    if (!is.null(job$model)) {
      c(describe_model(job$model), paste0("The model had ", describe_parameters(job$model), "."))
    },
    if (is_measured(job$model$panel_people)) {
      paste0("LD was estimated in ", count_of(job$model$panel_people, "person", "people"), ".")
    },
    paste0(
      "Each score is the sum of weights times ", if (job$scoring$center) "centred ",
      "counts of the effect alleles",
      if (!all(is.na(job$scores$sd))) {
        paste0(", with a ", format_percent(job$scoring$level), " credible interval")
      }, "."
    ),
    if (isTRUE(ranks$pcs > 0)) {
      paste0(
        "For ranking, the mean and variance of the scores were adjusted for ",
        count_of(ranks$pcs, "axis", "axes"), " of population structure."
      )
    },
    if (!is.null(job$evaluation)) describe_assessment(attr(job$evaluation, "evaluation"))
  )
  paragraph(paste(sentences, collapse = " "))
}

describe_assessment <- function(about) {
  paste0(
    "Accuracy for ", about$outcome, " was assessed in ", format_count(length(about$y)),
    " people by ", if (about$binary) "logistic" else "linear", " regression",
    if (length(about$covariates) > 0) paste0(", adjusted for ", toString(about$covariates)), "."
  )
}

people_section <- function(job) {
  scores <- job$scores
  columns <- list(
    ID = scores$id, Score = format_estimate(scores$score),
    Interval = format_span(scores$lower, scores$upper)
  )
  if (!is.character(job$ranks)) columns$Percentile <- sprintf("%.1f", job$ranks$percentile)
  report_table(columns, numeric = 2:4)
}

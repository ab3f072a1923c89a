metric_titles <- c(
  r2 = "Variance explained (R\u00b2)", slope = "Calibration slope",
  effect_per_sd = "Effect per SD of score", auc = "AUC", auc_gain = "AUC gained over covariates",
  or_per_sd = "Odds ratio per SD", or_top_decile = "Odds ratio, top tenth against the rest",
  r2_nagelkerke = "Nagelkerke's R\u00b2", r2_liability = "R\u00b2 on the liability scale",
  c_index = "C index", hr_per_sd = "Hazard ratio per SD",
  hr_top_decile = "Hazard ratio, top tenth against the rest"
)

check_titles <- c(
  p_values = "SEs agree with p-values", sample_sizes = "SEs agree with n and frequency",
  selection = "Variants not selected by p-value", prior_scale = "Prior on the effects' scale",
  prior_fit = "Prior fits the estimates", independence = "Correlation allowed for",
  panel_frequencies = "Panel frequencies fit the GWAS", panel_ld = "Panel LD fits the GWAS",
  z_scale = "Errors as large as SEs say", chains = "Chains agree",
  correlations = "Studies of the trait agree", annotations = "Annotations",
  overlap = "Variants found in the genotypes", score_variance = "Scores vary as predicted"
)

input_titles <- c(
  sumstats = "GWAS", related = "Related traits", genotypes = "Genotypes", ld = "LD reference",
  prior = "Prior"
)

titled <- function(names, titles) {
  unname(ifelse(names %in% names(titles), titles[names], chartr("_", " ", names)))
}

format_span <- function(lower, upper) {
  ifelse(is.na(lower), "\u2013", paste(format_estimate(lower), "to", format_estimate(upper)))
}

cohort_page <- function(fit, title, individuals, data, outcome, ...) {
  if (is.null(data) != is.null(outcome) || is.null(data) && ...length() > 0) {
    abort("The section on accuracy needs both `data` and `outcome`. A risk needs a `person`.")
  }
  facts <- cohort_facts(fit, if (!is.null(data)) pgs_evaluate(fit, data, outcome, ...))
  report_page(title, summary_section(facts), Filter(length, list(
    Inputs = inputs_section(facts), Matching = matching_section(facts),
    Model = model_section(facts), Studies = studies_section(facts$weights),
    Annotations = annotations_section(facts$weights), Diagnostics = diagnostics_section(facts),
    Scores = scores_section(facts, individuals),
    Accuracy = accuracy_section(facts$evaluation), Limits = limits_section(facts),
    Methods = paragraph(paste(methods_sentences(facts), collapse = " ")),
    People = if (individuals) people_section(facts)
  )))
}

# Everything that the sections draw on. Scores that come without their fit have no `inputs` or
# `weights`. `ranks` is the result of pgs_standardize(), or the reason why there is none.
cohort_facts <- function(fit, evaluation) {
  whole <- inherits(fit, "pgs_fit")
  weights <- if (whole) fit$weights
  # Format 1 has no table of studies.
  people <- attr(weights, "fit")$studies$panel_people %||% attr(weights, "fit")$panel_people
  ranks <- tryCatch(suppressMessages(pgs_standardize(fit)), pgsbayes_error = conditionMessage)
  list(
    inputs = if (whole) fit$inputs, weights = weights,
    panel_people = if (length(people) == 1 && is.finite(people)) people,
    scores = scores_of(fit), scoring = scoring_of(fit), log = variant_log(fit),
    used = sum(score_log(fit)$used),
    reliability = stats::na.omit(expected_reliability(scores_of(fit), ranks)),
    checks = pgs_diagnose(fit), ranks = ranks, evaluation = evaluation
  )
}

summary_section <- function(facts) {
  passed <- facts$checks$passed
  known <- length(facts$reliability) > 0
  headline <- c(
    "Reliability (r\u00b2)" = if (known) sprintf("%.2f", mean(facts$reliability)) else "Unknown",
    Units = if (is.na(facts$scoring$scale)) "Not stated" else describe_units(facts$scoring),
    People = format_count(nrow(facts$scores)), "Variants used" = format_count(facts$used),
    "Checks passed" = paste(sum(passed, na.rm = TRUE), "of", sum(!is.na(passed)))
  )
  evaluation <- facts$evaluation
  if (!is.null(evaluation) && is.null(evaluation[["stratum"]])) {
    headline[metric_labels(evaluation)[1]] <- format_estimate(evaluation$estimate[1])
  }
  list(
    report_facts(headline, "headline"),
    paragraph(
      describe_reliability(facts$reliability), " They are in ", describe_units(facts$scoring), ", ",
      describe_center(facts$scoring), "."
    ),
    report_alert(attr(evaluation, "evaluation")$overlap)
  )
}

describe_reliability <- function(reliability) {
  if (length(reliability) == 0) {
    return("Without a posterior and a centre, the scores cannot predict their own reliability.")
  }
  ends <- stats::quantile(reliability, c(0.05, 0.95), names = FALSE)
  paste0(
    "The scores are expected to capture ", format_share(mean(reliability)), " of the variance in ",
    "genetic value",
    if (diff(ends) > 0.1) {
      paste0(" (", format_share(ends[1]), " to ", format_share(ends[2]), " for nine people in ten)")
    },
    ", and less of the trait itself."
  )
}

inputs_section <- function(facts) {
  n <- stats::na.omit(facts$weights[["n"]])
  report_facts(c(
    stats::setNames(as.character(facts$inputs), titled(names(facts$inputs), input_titles)),
    if (!has_several_studies(facts$weights)) {
      c(
        "GWAS sample size" = if (length(n) > 0) paste(format_count(stats::median(n)), "(median)"),
        "Variants given" = format_count(nrow(facts$log))
      )
    },
    "People scored" = format_count(nrow(facts$scores)),
    "People in the LD panel" = if (!is.null(facts$panel_people)) format_count(facts$panel_people)
  ))
}

# A sentence on the variants of each study.
describe_fates <- function(verb, log) {
  statuses <- split_statuses(log)
  prefix <- if (length(statuses) > 1) paste0("From ", names(statuses), ", ")
  paste0(prefix, vapply(statuses, summarise_statuses, "", verb = verb), collapse = " ")
}

matching_section <- function(facts) {
  bars <- lengths(lapply(split_statuses(facts$log), unique))
  verb <- if (length(bars) > 1) "the fit used" else "Used"
  list(
    paragraph(describe_fates(verb, facts$log), " variant_log() lists each one."),
    report_figure(
      plot_fates(facts$log), "What became of the variants.", height = 75 + sum(10 + 24 * bars)
    )
  )
}

diagnostics_section <- function(facts) {
  checks <- facts$checks
  result <- ifelse(is.na(checks$passed), "Not run", ifelse(checks$passed, "Passed", "Failed"))
  found <- ifelse(is.na(checks$advice), checks$found, paste(checks$found, checks$advice))
  list(
    paragraph(summarise_checks(checks$passed)),
    report_table(
      list(Assumption = titled(checks$check, check_titles), Result = result, Found = found),
      row_classes = chartr(" ", "-", lower_case(result))
    )
  )
}

scores_section <- function(facts, individuals) {
  scores <- facts$scores
  spread <- stats::sd(scores$score, na.rm = TRUE)
  ranked <- !is.character(facts$ranks)
  about <- attr(facts$ranks, "standardization")
  list(
    report_facts(c(
      "SD of the scores" = if (!is.na(spread)) format_estimate(spread),
      "Median posterior SD" = if (!all(is.na(scores$sd))) {
        format_estimate(stats::median(scores$sd, na.rm = TRUE))
      },
      "Confidently in the top tenth" = if (ranked && !all(is.na(facts$ranks$prob_above))) {
        confident <- sum(facts$ranks$prob_above > 0.9, na.rm = TRUE)
        paste(count_of(confident, "person", "people"), "(probability above 0.9)")
      }
    )),
    report_alert(sprintf("No intervals: %s.", stats::na.omit(facts$scoring$withheld))),
    if (!ranked) paragraph("People were not ranked. ", facts$ranks),
    report_figure(plot(scores, "distribution"), "The distribution of the scores.", 240),
    if (ranked) {
      report_figure(
        plot(facts$ranks, "ranked", labels = individuals),
        paste0("Scores ", describe_standardization(about), ".")
      )
    }
  )
}

metric_labels <- function(evaluation) {
  note <- ifelse(is_unadjusted(evaluation), " (not adjusted)", "")
  paste0(titled(evaluation$metric, metric_titles), note)
}

accuracy_section <- function(evaluation) {
  if (is.null(evaluation)) {
    return(NULL)
  }
  about <- attr(evaluation, "evaluation")
  columns <- Filter(length, list(
    Stratum = evaluation[["stratum"]], Measure = metric_labels(evaluation),
    Estimate = format_estimate(evaluation$estimate),
    Interval = format_span(evaluation$lower, evaluation$upper)
  ))
  height <- 80 + 220 * ceiling(min(max(nlevels(about$stratum), 1), most_panels) / 3)
  list(
    paragraph(describe_evaluation(evaluation), " ", describe_people(attr(evaluation, "people"))),
    report_alert(about$overlap), report_table(columns, numeric = length(columns) - 0:1),
    report_figure(plot(evaluation), "The outcome in groups of rising score.", height),
    if (!is.null(attr(evaluation, "deciles"))) {
      caption <- paste(ratio_name(about), "ratios by decile of score.")
      report_figure(plot(evaluation, type = "ratios"), caption, height)
    }
  )
}

limits_section <- function(facts) {
  list(
    paragraph(
      "An interval is for a person's genetic value among others of their ancestry, less what the ",
      "fitted variants miss in the GWAS's own people. It is not a range for the trait, which also ",
      "depends on the environment. It assumes that the prior describes the effects, that the GWAS ",
      "is free of confounding, that the LD reference is like the GWAS's people, and that the ",
      "people scored were not in the GWAS.",
      if (all(is.na(facts$scores$sd))) " These scores have no intervals."
    ),
    paragraph(
      "Scores carry over poorly between ancestries. In people unlike those of the GWAS they are ",
      "less accurate",
      if (!is.null(facts$scores[["reliability"]])) {
        ", which their reliability and their wider intervals allow for"
      },
      ". A difference in mean score between ancestries is no evidence of a difference in the ",
      "trait, and the intervals do not cover it. Adjusting for ancestry aligns the ",
      "distributions, but does not restore the accuracy."
    )
  )
}

people_section <- function(facts) {
  scores <- facts$scores
  columns <- list(
    ID = scores$id, Score = format_estimate(scores$score),
    Interval = format_span(scores$lower, scores$upper)
  )
  if (!all(is.na(scores[["reliability"]]))) {
    columns$Reliability <- sprintf("%.2f", scores$reliability)
  }
  if (!is.character(facts$ranks)) columns$Percentile <- sprintf("%.1f", facts$ranks$percentile)
  report_table(columns, numeric = 2:5)
}

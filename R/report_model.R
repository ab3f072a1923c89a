# The cohort page's sections on the model, its studies and its annotations.

parameter_titles <- c(
  tau = "Prior SD of an effect (\u03c4)", polygenicity = "Share of variants with an effect",
  heritability = "Heritability of these variants", alpha = "Frequency exponent (\u03b1)"
)

has_several_studies <- function(weights) NROW(attr(weights, "fit")$studies) > 1

model_section <- function(facts) {
  weights <- facts$weights
  if (is.null(weights)) {
    return(NULL)
  }
  # A plot that these weights do not allow is left out.
  figure <- function(type, ...) {
    drawn <- tryCatch(plot(weights, type), pgsbayes_error = function(refusal) NULL)
    if (!is.null(drawn)) report_figure(drawn, ...)
  }
  parameters <- format_estimate(prior_parameters(attr(weights, "fit")))
  list(
    paragraph(describe_model(facts)),
    report_facts(stats::setNames(parameters, titled(names(parameters), parameter_titles))),
    figure("shrinkage", "Each variant's GWAS estimate and its weight."),
    figure("genome", "Weights by position.", 100 + 140 * length(ancestries_of(weights))),
    figure("prior", "The GWAS's z values, and what the model predicts.")
  )
}

describe_model <- function(facts) {
  fit <- attr(facts$weights, "fit")
  paste(collapse = " ", c(
    paste0(
      "Weights are posterior means (", sub("^(.)", "\\L\\1", facts$inputs[["prior"]], perl = TRUE),
      "), with no tuning on individual outcomes."
    ),
    if (identical(fit$prior, "mixture")) {
      paste(
        "Each effect was taken to be zero or to come from one of several normal distributions,",
        "whose variances scale with a power (alpha) of the variant's heterozygosity."
      )
    },
    if (is_joint(facts$weights)) describe_ld(facts) else "Variants were treated as independent.",
    if (!is.null(fit$studies)) describe_sampling(fit$studies)
  ))
}

describe_ld <- function(facts) {
  paste0(
    "Variants were fitted jointly, allowing for linkage disequilibrium (LD) as measured in ",
    facts$inputs[["ld"]],
    if (!is.null(facts$panel_people)) {
      paste0(" (", count_of(facts$panel_people, "person", "people"), ")")
    },
    if (has_several_studies(facts$weights)) ", with each GWAS given LD of its own", "."
  )
}

describe_sampling <- function(studies) {
  variances <- sprintf("%.2f", studies$z_variance)
  if (nrow(studies) > 1) variances <- paste(variances, "in", studies$study)
  paste0(
    "The z values were modelled as multivariate normal, with allowance for error in the LD. The ",
    "fit put the variance of their errors, relative to that stated, at ", toString(variances),
    ". Variants that contradicted the LD were set aside. The posterior was found by Gibbs ",
    "sampling, with one prior for the whole genome."
  )
}

studies_section <- function(weights) {
  if (!has_several_studies(weights)) {
    return(NULL)
  }
  studies <- attr(weights, "fit")$studies
  people <- replace(studies$panel_people, is.infinite(studies$panel_people), NA)
  columns <- list(
    GWAS = study_names(studies), "Sample size" = format_measure(studies$n, TRUE),
    "People behind the LD" = format_measure(people, TRUE)
  )
  list(
    paragraph(describe_sharing(weights)), report_table(columns, numeric = 2:3),
    report_figure(
      plot(weights, "studies"),
      paste(
        "Each GWAS, and how they correlate. Heritability is that of the fitted variants.",
        "Reliability is the share of it that a score should capture in people like that GWAS's."
      ),
      height = 170 + 66 * nrow(studies)
    )
  )
}

describe_sharing <- function(weights) {
  if (!has_several_studies(weights)) {
    return(NULL)
  }
  correlations <- attr(weights, "fit")$correlations
  names <- colnames(correlations$effects)
  shared <- which(upper.tri(correlations$errors) & abs(correlations$errors) > 0.005, arr.ind = TRUE)
  paste0(
    "The GWAS were fitted together, and the correlations of their effects were learned. Those ",
    "with ", names[1], " were ",
    toString(paste0(format_correlation(correlations$effects[1, -1]), " (", names[-1], ")")), ". ",
    if (nrow(shared) == 0) {
      "No correlation was found between their errors, so they were taken to share no participants."
    } else {
      pairs <- paste0(" (", names[shared[, 1]], " and ", names[shared[, 2]], ")")
      paste0(
        "The fit allowed for correlated errors, as come from shared participants: ",
        toString(paste0(format_correlation(correlations$errors[shared]), pairs)), "."
      )
    }
  )
}

annotations_section <- function(weights) {
  enrichment <- attr(weights, "fit")$enrichment
  if (is.null(enrichment)) {
    return(NULL)
  }
  rows <- enrichment_rows(nrow(enrichment))
  list(
    paragraph(describe_enrichment(weights)),
    report_figure(
      plot(weights, "enrichment"), "Each annotation's enrichment, with the others held fixed.",
      height = 90 + min(20 * rows, max(12 * rows, 400))
    )
  )
}

describe_enrichment <- function(weights) {
  enrichment <- attr(weights, "fit")$enrichment
  if (is.null(enrichment)) {
    return(NULL)
  }
  clear <- strongest_first(enrichment[is_clear(enrichment), ])
  factors <- paste0(
    annotation_names(clear), " ", format_number(clear$enrichment, 2), "-fold (",
    format_number(clear$lower, 2), " to ", format_number(clear$upper, 2), ")"
  )
  paste0(
    "The log odds that a variant has an effect were linear in ",
    count_of(nrow(enrichment), "annotation"), ", whose coefficients were learned and shrunk ",
    "towards zero. Of these, ", if (nrow(clear) == 0) "none" else nrow(clear),
    " had an enrichment whose 95% interval excluded 1",
    if (nrow(clear) > 0) paste0(": ", first_few(factors, 5)), "."
  )
}

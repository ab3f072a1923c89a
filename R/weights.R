# What is known of a fit, as attr(weights, "fit").
# * `prior`, its kind; `coefficients`; whether they were `estimated`; its `alpha` and `components`.
# * `joint`: whether it allows for LD. Then `centre` says whose frequencies the weights hold, and
#   `withheld` why they can give no interval, if so.
# * `studies`, `correlations`, `enrichment`: the tables of summary(), for a sampled fit.
# * `z_threshold`, `freq_reversed`: of the first study. `options`: those that scoring takes over.
new_fit <- function(prior, coefficients, estimated = FALSE, alpha = 0, components = NULL) {
  list(
    format = 2L, prior = prior, coefficients = coefficients, estimated = estimated, alpha = alpha,
    components = components, joint = FALSE, centre = NULL, withheld = NULL, studies = NULL,
    correlations = NULL, enrichment = NULL, z_threshold = 0, freq_reversed = FALSE, options = NULL
  )
}

# `columns` has a row for each fitted variant. `draws` has a column for each, which the column
# `draw` names, and their means as its attribute "weight". `ancestries` has the `draws`, `post_sd`,
# `marginal` and `freq` of each ancestry after the first, in the order of those columns.
new_posterior <- function(columns, fit, draws = NULL, ancestries = NULL) {
  list(columns = as.list(columns), fit = fit, draws = draws, ancestries = ancestries)
}

# What weights take over from their GWAS, and then what a fit may add.
gwas_columns <- c(
  variant_columns, "ref_allele", "alt_chr", "alt_pos", "alt_reversed", "beta", "se", "n", "freq",
  "maf", "log_p", "per_sd"
)
fit_columns <- c("lower", "upper", "prob_positive", "inclusion", "marginal", "draw", "study_freq")

carried_columns <- function(table, rows) {
  lapply(.subset(table, intersect(gwas_columns, names(table))), `[`, rows)
}

new_weights <- function(studies, posterior, table = NULL) {
  first <- studies[[1]]
  table <- table %||% carried_columns(first$table, which(first$status == "used"))
  table[names(posterior$columns)] <- posterior$columns
  fit <- posterior$fit
  fit[c("z_threshold", "freq_reversed")] <- first[c("z_threshold", "freq_reversed")]
  logs <- lapply(studies, function(study) new_log(study$table, study$status, study$skipped))
  # What the reader noted of the first study, such as its trait, stays with the weights.
  structure(
    set_record(list2DF(table), record_of(first$table)), class = c("pgs_weights", "data.frame"),
    fit = fit, draws = posterior$draws, ancestries = posterior$ancestries,
    variant_log = if (length(logs) == 1) logs[[1]] else logs
  )
}

# The draws and each row's column in them, or two NULLs. The index is a column of the table, so it
# follows the rows however they are subset or sorted. Draws of other weights are refused.
posterior_draws <- function(weights) {
  draws <- attr(weights, "draws", exact = TRUE)
  index <- weights[["draw"]]
  fits <- is.raw(draws) && is.integer(index) && !anyNA(index) &&
    all(index >= 1 & index <= ncol(draws)) &&
    identical(attr(draws, "weight")[index], weights[["weight"]])
  if (fits) list(draws, index) else list(NULL, NULL)
}

# A variant that the first study lacks has another's estimate, which may be in other units.
first_study_rows <- function(weights) {
  studies <- attr(weights, "fit")$studies
  if (NROW(studies) < 2 || is.null(weights[["draw"]])) {
    return(weights)
  }
  own <- weights$draw <= studies$variants[1]
  if (!any(own)) abort("None of these variants is in the first GWAS, whose estimates this needs.")
  weights[own, ]
}

#' @export
coef.pgs_weights <- function(object, ...) attr(object, "fit")$coefficients

study_logs <- function(weights) {
  log <- attr(weights, "variant_log", exact = TRUE)
  if (inherits(log, "pgs_log")) list(log) else log
}

is_joint <- function(weights) {
  !is.null(weights[["marginal"]]) || isTRUE(attr(weights, "fit", exact = TRUE)$joint)
}

is_per_sd <- function(variants) any(variants[["per_sd"]] %in% TRUE)

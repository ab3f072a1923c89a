# Whatever pgs_score() was given, as a list of checked tables. The list has names only if the
# result should be stacked.
as_weight_tables <- function(weights) {
  weights <- read_weights_given(weights, "weights")
  if (is.data.frame(weights)) {
    return(list(check_weights(weights, "weights")))
  }
  if (!is.vector(weights) || !are_distinct_names(names(weights))) {
    abort(
      "`weights` must be a data frame, a scoring file, or a list of these with distinct names.",
      if (is.character(weights)) " For one score in several files, use read_scorefile(files)."
    )
  }
  Map(as_weights, as.list(weights), paste0("weights$", names(weights)))
}

as_weights <- function(x, name) check_weights(read_weights_given(x, name), name)

are_distinct_names <- function(x) length(x) > 0 && all(nzchar(x)) && !anyDuplicated(x)

read_weights_given <- function(x, name) {
  if (inherits(x, "pgs_fit")) {
    x$weights
  } else if (is.character(x) && length(x) == 1 || is.data.frame(x) && needs_reading(x, name)) {
    as_reader_call(read_scores(x), "That argument is read_scorefile()'s: pass its result here.")
  } else {
    x
  }
}

# Whether a data frame of weights names its columns, or spells its flags, as files do. Scored as it
# is, one whose IDs are under another name would be paired with a matrix's columns in order.
needs_reading <- function(x, name) {
  has <- function(columns) all(columns %in% names(x))
  placed <- has("id") || has(c("chr", "pos"))
  if (placed && has(c("weight", "effect_allele"))) {
    return(has_file_columns(x) || doubtful(x))
  }
  roles <- role_of(names(x))
  if (!"weight" %in% roles && any(effect_roles %in% roles)) {
    abort(
      "`", name, "` has no column `weight`. Turn GWAS estimates into weights with pgs() or ",
      "pgs_weights(), or take them as they are with read_scorefile()."
    )
  }
  "weight" %in% roles && (any(c("id", "pos") %in% roles) || has_named_rows(x))
}

# Whether a column that only the reader heeds says what the weights mean.
has_file_columns <- function(x) {
  flags <- c("is_dominant", "is_recessive")
  is_label <- vapply(x, function(column) is_text(column) || is.logical(column), NA)
  others <- setdiff(names(x)[is_label], c(variant_columns, flags, "ref_allele", "alt_chr"))
  roles <- if (length(others) > 0 && is.null(attr(x, "fit", exact = TRUE))) role_of(others)
  any(vapply(.subset(x, flags), is_text, NA), "accession" %in% names(x)) ||
    any(roles %in% c(flags, "effect_type", "test", "score_name", "weight_type")) ||
    may_be_stacked(x, Filter(\(name) is_text(x[[name]]), setdiff(others, "unscorable")))
}

# Weights that look like ratios, unless a fit made them or the reader has settled that they are not.
doubtful <- function(x) {
  is.null(attr(x, "fit", exact = TRUE)) && !isTRUE(attr(x, "weights_as_given")) &&
    is.numeric(x[["weight"]]) && looks_like_ratios(x[["weight"]])
}

is_text <- function(x) is.character(x) || is.factor(x)

check_weights <- function(weights, name) {
  check_variant_table(weights, name, "weight")
  weight <- weights[["weight"]]
  if (!is.null(weights[["unscorable"]])) weight[!is.na(weights[["unscorable"]])] <- 0
  check_numbers(weight, paste0(name, "$weight"), is.finite, "finite")
  if (doubtful(weights)) {
    abort(
      "`", name, "$weight` seems to hold odds ratios: the values are positive and centred on 1. ",
      'Take their logs. If they are right, set `attr(weights, "weights_as_given") <- TRUE`.'
    )
  }
  post_sd <- weights[["post_sd"]]
  if (!is.null(post_sd) && !anyNA(post_sd)) {
    check_numbers(
      post_sd, paste0(name, "$post_sd"), function(x) x >= 0 & x < Inf, "finite and not negative"
    )
  }
  weights
}

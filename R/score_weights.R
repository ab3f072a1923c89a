# A table's own new_weight_set(). It has `post_sd` only if that can give an interval.
weight_set <- function(weights) {
  weight <- as.double(weights[["weight"]])
  by_dosage <- dosage_values(weights)
  draws <- if (is_joint(weights)) posterior_draws(weights)
  has_errors <- has_posterior_sds(weights) && is.null(by_dosage)
  if (!has_errors || (is_joint(weights) && is.null(draws[[1]]))) {
    return(new_weight_set(weight, by_dosage))
  }
  new_weight_set(weight, NULL, as.double(weights[["post_sd"]]), draws[[1]], draws[[2]])
}

has_posterior_sds <- function(weights) !anyNA(weights[["post_sd"]] %||% NA)

# Why weights with posterior SDs give no interval, or NA.
draws_objection <- function(weights, set) {
  if (!is.null(set$post_sd) || !is.null(set$by_dosage) || !has_posterior_sds(weights)) {
    return(NA_character_)
  }
  attr(weights, "fit")$withheld %||% paste(
    "these joint weights have lost their posterior draws, without which their errors cannot",
    "be added up. saveRDS() and `write_scorefile(draws = TRUE)` keep them"
  )
}

# Each row's value at 0, 1 and 2 copies, as a 3-row matrix; NULL if all rows are additive.
dosage_values <- function(weights) {
  dominant <- which(weights[["is_dominant"]] %in% TRUE)
  recessive <- which(weights[["is_recessive"]] %in% TRUE)
  listed <- which(!is.na(weights[["dosage_1_weight"]]))
  if (length(c(dominant, recessive, listed)) == 0) {
    return(NULL)
  }
  weight <- weights[["weight"]]
  values <- outer(c(0, 1, 2), weight)
  values[, dominant] <- outer(c(0, 1, 1), weight[dominant])
  values[, recessive] <- outer(c(0, 0, 1), weight[recessive])
  for (copies in 0:2) {
    values[copies + 1, listed] <- weights[[sprintf("dosage_%d_weight", copies)]][listed] %||% NA
  }
  if (!all(is.finite(values[, listed]))) {
    abort("A row with one dosage weight needs all three, finite.")
  }
  values
}

# `freq =` as one frequency, or NA, for each row's effect allele.
given_frequencies <- function(freq, weights) {
  if (is.null(freq)) {
    return(NULL)
  }
  if (is.data.frame(freq)) {
    check_variant_table(freq, "freq", "freq")
    known <- own_frequencies(freq)
    match <- align_variants(weights, table_source(freq), "infer", function(rows) known[rows])
    return(as.double(ifelse(match$swapped, 1 - known[match$variant], known[match$variant])))
  }
  check_frequencies(freq, "freq")
  if (!is.null(names(freq)) && any(names(freq) %in% weights[["id"]])) {
    return(as.double(freq[match(weights[["id"]], names(freq))]))
  }
  if (!length(freq) %in% c(1, nrow(weights))) {
    abort(
      "`freq` has ", count_of(length(freq), "value"), " for ", count_of(nrow(weights), "weight"),
      ". Give one for each, name them by variant ID, or give a data frame of variants with `freq`."
    )
  }
  rep_len(as.double(freq), nrow(weights))
}

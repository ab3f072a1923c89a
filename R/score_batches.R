# Whether scores from separate calls are on one scale. `a` and `b` are rows of new_scoring(); what
# either does not record is taken to agree.

have_same_weights <- function(a, b) {
  !isTRUE(abs(a$checksum - b$checksum) > 1e-4 * a$checksum) &&
    !isTRUE(abs(a$id_checksum - b$id_checksum) > 0.01)
}

# An uncentred sum falls by the mean of each variant that it lacks.
have_same_variants <- function(a, b) !isTRUE(abs(a$overlap - b$overlap) > 1e-3)

have_same_center <- function(a, b) {
  if (isTRUE(a$center != b$center)) {
    return(FALSE)
  }
  if (!isTRUE(a$center)) {
    return(have_same_variants(a, b))
  }
  # Over the same variants, two centres differ by their origins. The margins allow for frequencies
  # that a scoring file has rounded.
  if (isTRUE(a$overlap == b$overlap) && !anyNA(c(a$origin, b$origin))) {
    return(abs(a$origin - b$origin) <= 1e-4 * max(a$predicted_sd, 1e-6, na.rm = TRUE))
  }
  !isTRUE(abs(a$center_checksum - b$center_checksum) > 1e-6 * abs(a$center_checksum))
}

# `subject` names the two, as in "The batches".
check_same_weights <- function(a, b, subject) {
  if (!have_same_weights(a, b)) {
    abort(subject, " were made with different weights. Score both with the same.")
  }
}

abort_other_center <- function(a, b, subject) {
  if (!a$center && !b$center) {
    abort(
      subject, " add up different variants, which shifts one against the other. ",
      "Score both on the variants that they share, or both with one `reference =`."
    )
  }
  abort(
    subject, " are not centred alike, so they cannot be compared: one is ", describe_center(a),
    ", and another ", sub("this cohort", "its own", describe_center(b)), ". Score them with one ",
    "`reference =`, with `center = TRUE` and one `freq =`, or with `center = FALSE`."
  )
}

# Other ways of joining tables keep the first one's attributes, which then count too few people.
check_one_center <- function(scores) {
  scoring <- scoring_table(scores)
  if (any(scoring$centered_on %in% "cohort") && nrow(scores_of(scores)) > sum(scoring$people)) {
    ids <- scores_of(scores)$id
    if (length(unique(ids)) > max(scoring$people)) {
      abort(
        "These scores join batches that were each centred on itself, which hides the differences ",
        "between them. Score them with one `reference =` or `freq =`, or with `center = FALSE`."
      )
    }
  }
}

#' @export
rbind.pgs_scores <- function(..., deparse.level = 1) { # nolint: object_name_linter.
  batches <- Filter(length, list(...))
  plain <- lapply(batches, \(x) if (inherits(x, "pgs_scores")) list2DF(c(x), nrow(x)) else x)
  if (any(vapply(plain, \(x) "reliability" %in% names(x), NA))) {
    plain <- lapply(plain, \(x) replace(x, "reliability", list(x[["reliability"]] %||% NA_real_)))
  }
  joined <- do.call(rbind.data.frame, unname(plain))
  scorings <- lapply(batches, named_scoring)
  scoring <- merge_scoring(Filter(length, scorings))
  if (any(lengths(scorings) == 0)) {
    return(joined)
  }
  logs <- unique(lapply(batches, attr, "variant_log"))
  peers <- unlist(lapply(batches, \(x) peers_of(x) %||% list(NULL)), FALSE, FALSE)
  new_scores(c(joined), scoring, merge_peers(peers), if (length(logs) == 1) logs[[1]])
}

# A lone score takes the name that its user has given it.
named_scoring <- function(scores) {
  scoring <- scoring_table(scores)
  names <- if (!is.null(scoring)) unique(scores[["name"]])
  if (NROW(scoring) == 1 && length(names) == 1) scoring$name <- as.character(names)
  scoring
}

# One row for each name, or an error if the batches of that name are not alike.
merge_scoring <- function(scorings) {
  if (length(scorings) == 0) {
    return(NULL)
  }
  all <- data.table::rbindlist(unname(scorings), use.names = TRUE)
  merged <- lapply(split(scoring_rows(all), factor(all$name, unique(all$name))), function(rows) {
    first <- rows[[which.max(vapply(rows, \(row) !is.na(row$centered_on), NA))]]
    for (row in rows) {
      check_same_weights(first, row, "The batches")
      has_scores <- !is.na(row$centered_on) || is.na(row$people)
      if (has_scores && !have_same_center(first, row)) abort_other_center(first, row, "The batches")
    }
    field <- function(name) collect(rows, name)
    average <- function(name) {
      known <- !is.na(field(name))
      if (any(known)) stats::weighted.mean(field(name)[known], field("people")[known]) else NA_real_
    }
    utils::modifyList(first[names(first) != "name"], list(
      people = sum(field("people")), unscored = sum(field("unscored")),
      overlap = min(field("overlap")), withheld = stats::na.omit(field("withheld"))[1],
      variance_ratio = average("variance_ratio"), divergence = average("divergence"),
      individual_share = average("individual_share"),
      origin = if (length(unique(field("origin"))) == 1) first$origin else NA_real_
    ))
  })
  stack_named(merged)
}

# Batches of people from the same files become one cohort again.
merge_peers <- function(peers) {
  peers <- unique(peers)
  handles <- lapply(peers, \(batch) batch$search$handle)
  files <- unique(lapply(handles, \(handle) handle[names(handle) != "people"]))
  if (length(peers) == 1 || length(files) > 1 || is.null(files[[1]])) {
    return(Filter(length, peers))
  }
  whole <- peers[[1]]
  whole$search$handle$people <- whole$ids <- unique(collect(peers, "ids"))
  list(whole)
}

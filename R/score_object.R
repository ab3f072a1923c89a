# What a result of pgs_score() knows of itself.

scores_of <- function(x) if (inherits(x, "pgs_fit")) x$scores else x

# A row of new_scoring() for each score, or NULL for any other table.
scoring_table <- function(scores) {
  scoring <- attr(scores_of(scores), "scoring", exact = TRUE)
  if (!is.null(scoring)) {
    blank <- new_scoring()
    lacking <- setdiff(names(blank), names(scoring))
    scoring[lacking] <- blank[lacking]
  }
  scoring
}

scoring_of <- function(scores) {
  scoring_table(scores) %||% abort("Pass the scores as pgs_score() returned them.")
}

scoring_field <- function(scores, name) scoring_table(scores)[[name]][1]

# The rows as lists, which thousands of scores need to be quick.
scoring_rows <- function(scoring) .mapply(list, scoring, NULL)

peers_of <- function(scores) attr(scores_of(scores), "peers", exact = TRUE)

has_reference <- function(scores) !is.null(peers_of(scores)[[1]]$panel)

# One of several stacked scores, as if it had been scored alone.
pick_score <- function(scores, name) {
  scoring <- scoring_of(scores)
  scoring <- replace(scoring[scoring$name == name, ], "name", "score")
  peers <- lapply(peers_of(scores), function(peers) {
    if (!is.null(peers$panel)) peers$panel$scores <- list(score = peers$panel$scores[[name]])
    peers
  })
  columns <- lapply(as.list(scores)[names(scores) != "name"], `[`, scores$name == name)
  new_scores(columns, scoring, peers, attr(scores, "variant_log")[[name]])
}

describe_center <- function(scoring) {
  if (!isTRUE(scoring$center)) {
    return("not centred")
  }
  centers <- c(
    weights = "the weights' frequencies", panel = "the LD panel's frequencies",
    freq = "the given frequencies", reference = "the reference panel", cohort = "this cohort"
  )
  if (is.na(scoring$centered_on)) "centred" else paste("centred on", centers[[scoring$centered_on]])
}

describe_units <- function(scoring) {
  units <- c(log_odds = "log odds", log_hazard = "log hazard", linear = "the trait's units")
  if (scoring$scale %in% names(units)) units[[scoring$scale]] else "the weights' units"
}

# "log odds, centred on the reference panel", for all the rows of `scoring`.
describe_scale <- function(scoring) {
  rows <- scoring_rows(unique(scoring[c("center", "centered_on", "scale")]))
  either <- function(describe) paste(unique(vapply(rows, describe, "")), collapse = " or ")
  paste0(either(describe_units), ", ", either(describe_center))
}

#' @export
print.pgs_scores <- function(x, n = 10, ...) {
  scoring <- scoring_table(x)
  if (!is.null(scoring)) {
    levels <- paste(format_percent(unique(scoring$level)), collapse = " or ")
    writeLines(strwrap(paste0(
      "Polygenic scores in ", describe_scale(scoring),
      if (!all(is.na(x[["sd"]]))) paste(", with", levels, "credible intervals")
    ), exdent = 2))
  }
  print_head(x, n, ...)
}

print_head <- function(x, n, digits = 4, ...) {
  print(utils::head(structure(x, class = "data.frame"), n), digits = digits, ...)
  if (nrow(x) > n) cat("... and ", count_of(nrow(x) - n, "more row"), "\n", sep = "")
  invisible(x)
}

#' Each ancestry's weights
#'
#' A fit to GWAS of several ancestries has weights for each, which [pgs_score()] blends to suit each
#' person. This gives them one by one, to inspect or to write in the PGS Catalog's format.
#'
#' @param weights A result of [pgs()] or [pgs_weights()], or one that [read_scorefile()] read back.
#' @return A list with a table of joint weights for each ancestry, named after its GWAS. Each has
#'   the variant columns, and its own `weight`, `post_sd`, `marginal`, `freq` and posterior draws.
#'   GWAS of nearly the same ancestry share one table.
#' @examples
#' study <- function(file) system.file("extdata", file, package = "pgsbayes")
#' gwas <- list(A = study("gwas.tsv.gz"), B = study("gwas_b.tsv.gz"))
#' set.seed(1)
#' weights <- pgs_weights(gwas, ld = study("diverse.bed"))
#' head(ancestry_weights(weights)$B, 3)
#' @export
ancestry_weights <- function(weights) {
  check_given()
  weights <- as_weights(weights, "weights")
  shared <- .subset(weights, intersect(c(matched_columns(), "draw"), names(weights)))
  notes <- attributes(weights)
  notes <- notes[setdiff(names(notes), c("names", "class", "draws", "ancestries", "variant_log"))]
  notes$row.names <- .set_row_names(nrow(weights))
  lapply(ancestries_of(weights), function(own) {
    table <- data.table::copy(c(shared, Filter(length, own[names(own) != "draws"])))
    attributes(table)[names(notes)] <- notes
    table <- structure(table, draws = own$draws, class = c("pgs_shared", "data.frame"))
    with_log(table, new_log(table))
  })
}

# One ancestry's columns, row for row with the table. Its `draws` are indexed by the column `draw`.
new_ancestry <- function(weight, post_sd, marginal, freq, draws) {
  list(weight = weight, post_sd = post_sd, marginal = marginal, freq = freq, draws = draws)
}

# A new_ancestry() for the table itself and for each other, by name. The others are dropped once the
# table's weights are no longer those that they were fitted with.
ancestries_of <- function(weights) {
  fit <- attr(weights, "fit", exact = TRUE)
  first <- new_ancestry(
    weights[["weight"]], weights[["post_sd"]], weights[["marginal"]],
    weights[["study_freq"]] %||% weights[["freq"]], posterior_draws(weights)[[1]]
  )
  others <- attr(weights, "ancestries", exact = TRUE)
  index <- weights[["draw"]]
  fitted <- attr(others, "weight") %||% attr(attr(weights, "draws", exact = TRUE), "weight")
  if (!is.integer(index) || !identical(fitted[index], first$weight)) others <- NULL
  others <- lapply(others, function(own) {
    weight <- own[["weight"]] %||% attr(own$draws, "weight")
    new_ancestry(weight[index], own$post_sd[index], own$marginal[index], own$freq[index], own$draws)
  })
  name <- fit[["studies"]]$study[1] %||% fit[["ancestry"]] %||% "gwas"
  c(stats::setNames(list(first), name), others)
}

# A score table holds each ancestry as a score of its own, with notes that say whose it is.
split_ancestries <- function(tables) {
  parts <- Map(function(table, name) {
    if (length(ancestries_of(table)) == 1) {
      return(stats::setNames(list(table), name))
    }
    each <- ancestry_weights(table)
    each <- Map(function(own, ancestry) {
      attr(own, "fit")[c("ancestry", "ancestry_of")] <- list(ancestry, name %||% NA)
      own
    }, each, names(each))
    if (is.null(name)) each else stats::setNames(each, paste(name, names(each), sep = "."))
  }, tables, if (is.null(names(tables))) list(NULL) else names(tables))
  parts <- do.call(c, unname(parts))
  if (anyDuplicated(names(parts))) {
    abort("The name ", names(parts)[anyDuplicated(names(parts))], " is also that of an ancestry.")
  }
  parts
}

# The reverse of split_ancestries(): one table, or a named list of them.
join_ancestries <- function(tables) {
  note <- function(table, name) attr(table, "fit", exact = TRUE)[[name]]
  owners <- unlist(Map(\(table, name) note(table, "ancestry_of") %||% name, tables, names(tables)))
  joined <- lapply(split(tables, match(owners, owners)), function(parts) {
    first <- parts[[1]]
    if (length(parts) == 1) {
      return(first)
    }
    others <- lapply(parts[-1], function(own) {
      new_ancestry(own$weight, own[["post_sd"]], own$marginal, own$freq, attr(own, "draws"))
    })
    names(others) <- vapply(parts[-1], note, "", "ancestry")
    first$draw <- seq_len(nrow(first))
    attr(first, "fit")$ancestry_of <- NULL
    attr(first, "ancestries") <- structure(others, weight = first$weight + 0)
    first
  })
  if (anyNA(owners)) joined[[1]] else stats::setNames(joined, unique(owners))
}

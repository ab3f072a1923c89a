# The sampler's limit, in src/model/prior.h.
max_studies <- 8

# The `studies` of a call, the trait's own first, and whether each is `related`.
read_studies <- function(sumstats, related, effects, n, columns) {
  effects <- check_choice(effects, "effects", c("allele", "standardized"))
  own <- if (is_by_name(sumstats, "sumstats")) as.list(sumstats) else list(gwas = sumstats)
  if (!is.null(related) && !is_by_name(related, "related")) {
    abort("`related` must be a named list of GWAS, such as `list(ldl = \"ldl.tsv.gz\")`.")
  }
  inputs <- c(own, as.list(related))
  if (anyDuplicated(names(inputs))) abort("Each GWAS needs a name of its own.")
  if (length(inputs) > max_studies) {
    abort("At most ", max_studies, " GWAS are fitted together. Meta-analyse those of one ancestry.")
  }
  studies <- Map(function(input, name) {
    label <- if (length(inputs) == 1) "the GWAS" else paste0("the GWAS \"", name, "\"")
    own <- function(argument) for_study(argument, name, inputs)
    withCallingHandlers(
      new_study(read_given(input, own(columns), own(n)), effects, label),
      pgsbayes_error = function(error) {
        if (length(inputs) > 1) abort("In ", label, ": ", conditionMessage(error))
      }
    )
  }, inputs, names(inputs))
  list(studies = studies, related = seq_along(inputs) > length(own))
}

read_given <- function(input, columns, n) {
  if (is.null(columns) && is.null(n)) input else read_sumstats(input, columns, n)
}

has_names <- function(x) !is.null(names(x)) && !anyNA(names(x)) && all(nzchar(names(x)))

# Named paths, or a plain list, which must then be named.
is_by_name <- function(x, argument) {
  plain <- is.list(x) && !is.object(x)
  if (plain && (length(x) == 0 || !has_names(x))) {
    abort("`", argument, "` is a list, so each GWAS in it needs a name, such as its ancestry's.")
  }
  plain || is.character(x) && has_names(x)
}

# An argument is for every study, unless it is named by them.
for_study <- function(x, name, studies) {
  by_study <- !is.object(x) && has_names(x) && all(names(x) %in% names(studies))
  if (!by_study) x else if (name %in% names(x)) x[[name]]
}

study_tables <- function(studies) unname(lapply(studies, `[[`, "table"))

# The ld_source() of each study. A panel that several share is opened once.
study_sources <- function(ld, studies, related) {
  tables <- study_tables(studies)
  by_study <- !is.object(ld) && has_names(ld) && any(names(ld) %in% names(studies))
  if (!by_study) {
    return(rep(list(ld_source(ld, tables)), length(studies)))
  }
  unknown <- c(setdiff(names(studies)[!related], names(ld)), setdiff(names(ld), names(studies)))
  if (length(unknown) > 0) {
    abort("`ld` must have the names of the GWAS, but only one of them has \"", unknown[1], "\".")
  }
  # A related trait with no panel of its own takes the first study's.
  panels <- as.list(ld)[ifelse(names(studies) %in% names(ld), names(studies), names(studies)[1])]
  first <- vapply(panels, function(panel) Position(\(other) identical(other, panel), panels), 0L)
  opened <- lapply(panels[unique(first)], ld_source, tables)
  unname(opened[match(first, unique(first))])
}

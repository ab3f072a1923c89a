# The sampler's limit, in src/model/prior.h.
max_studies <- 8

# The `studies` of a call, the trait's own first, and whether each is `related`.
read_studies <- function(sumstats, related, effects, n, columns) {
  effects <- check_choice(effects, "effects", c("allele", "standardized"))
  own <- if (is_by_name(sumstats, "sumstats")) as.list(sumstats) else list(gwas = sumstats)
  inputs <- with_related(own, related)
  if (length(own) > 1 && !is.null(n) && !is_by_study(n, inputs)) {
    abort("Name each `n` by its GWAS, as in `n = c(", names(own)[1], " = 3e5)`.")
  }
  studies <- Map(function(input, name) {
    label <- if (length(inputs) == 1) "the GWAS" else paste0("the GWAS \"", name, "\"")
    # What is not named by study is for the trait's own.
    its <- \(x) if (is_by_study(x, inputs)) as.list(x)[[name]] else if (name %in% names(own)) x
    withCallingHandlers({
      if (length(c(its(columns), its(n))) > 0) input <- read_sumstats(input, its(columns), its(n))
      new_study(input, effects, label)
    }, pgsbayes_error = function(error) {
      if (length(inputs) > 1) abort("In ", label, ": ", conditionMessage(error))
    })
  }, inputs, names(inputs))
  list(studies = studies, related = seq_along(inputs) > length(own))
}

with_related <- function(own, related) {
  if (!is.null(related) && !is_by_name(related, "related")) {
    abort("`related` must be a named list of GWAS, such as `list(ldl = \"ldl.tsv.gz\")`.")
  }
  inputs <- c(own, as.list(related))
  if (anyDuplicated(names(inputs))) abort("Each GWAS needs a name of its own.")
  if (length(inputs) > max_studies) {
    abort("At most ", max_studies, " GWAS are fitted together. ", parts_hint)
  }
  inputs
}

parts_hint <- "Give the parts of one GWAS, such as chromosomes, as unnamed paths or as one table."

has_names <- function(x) !is.null(names(x)) && !anyNA(names(x)) && all(nzchar(names(x)))

# Named paths, or a plain list, which must then be named.
is_by_name <- function(x, argument) {
  plain <- is.list(x) && !is.object(x)
  if (plain && (length(x) == 0 || !has_names(x))) {
    abort("`", argument, "` is a list, so each GWAS in it needs a name, such as its ancestry's.")
  }
  plain || is.character(x) && has_names(x)
}

is_by_study <- function(x, studies) has_names(x) && all(names(x) %in% names(studies))

study_tables <- function(studies) unname(lapply(studies, `[[`, "table"))

# The ld_source() of each study. A panel that several share is opened once.
study_sources <- function(ld, studies, related) {
  tables <- study_tables(studies)
  # A list of matrices holds the blocks of one panel, unless it has the studies' names.
  of_panels <- is.list(ld) && any(lengths(lapply(ld, dim)) == 0)
  if (is.object(ld) || !of_panels && !any(names(ld) %in% names(studies))) {
    return(rep(list(ld_source(ld, tables)), length(studies)))
  }
  if (!is_by_study(ld, studies) || !all(names(studies)[!related] %in% names(ld))) {
    abort("A list of LD panels must have the names of the GWAS: ", toString(names(studies)), ".")
  }
  # A related trait with no panel of its own takes the first study's.
  panels <- as.list(ld)[ifelse(names(studies) %in% names(ld), names(studies), names(studies)[1])]
  first <- vapply(panels, function(panel) Position(\(other) identical(other, panel), panels), 0L)
  opened <- lapply(panels[unique(first)], ld_source, tables)
  unname(opened[match(first, unique(first))])
}

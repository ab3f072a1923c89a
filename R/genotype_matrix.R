matrix_part <- function(x, variants) {
  if (inherits(x, "Matrix")) x <- as.matrix(x)
  if (is.numeric(x) && length(dim(x)) < 2) x <- matrix(x, 1, dimnames = list(NULL, names(x)))
  part <- if (is.data.frame(x)) split_data_frame(x) else split_matrix(x)
  count <- if (is.matrix(x)) ncol(x) else length(part$values)
  if (nrow(x) == 0 || count == 0) abort("`genotypes` must have a person and a variant at least.")
  named <- variants_from_names(part$names %||% rep(NA_character_, count), isTRUE(part$is_raw))
  assumed <- !isTRUE(attr(named, "names_counted")) && is.null(as.list(variants)[["effect_allele"]])
  if (!is.null(variants)) named <- variants_by_column(variants, named, part$names)
  people <- lapply(part$people, function(column) {
    if (!is.null(column)) rep_len(id_text(column), nrow(x))
  })
  people$count <- nrow(x)
  list(
    format = "matrix", values = part$values, variants = typed_variants(named), people = people,
    alleles_assumed = assumed
  )
}

split_matrix <- function(x) {
  if (!is.matrix(x) || !is_dosage(x)) {
    abort(
      "`genotypes` must be file paths, a numeric matrix or a data frame, not ",
      if (is.matrix(x)) paste("a", typeof(x), "matrix") else class(x)[1], "."
    )
  }
  # as.matrix() on a table leaves its ID and pedigree columns among the variants.
  if (any(grepl(id_pattern, colnames(x), ignore.case = TRUE, perl = TRUE, useBytes = TRUE))) {
    return(split_data_frame(as.data.frame(x)))
  }
  people <- list(family = NULL, id = rownames(x), sex = NULL)
  list(values = x, names = colnames(x), people = people)
}

# A column of nothing but NA is logical in R.
is_dosage <- function(x) {
  (is.numeric(x) && !inherits(x, "integer64")) || (is.logical(x) && all(is.na(x)))
}

id_columns <- c("iid", "#iid", "x.iid", "id", "eid", "sample", "sample_id", "sample.id", "person")
id_pattern <- paste0("^(?:", paste0("\\Q", id_columns, "\\E", collapse = "|"), ")$")
family_columns <- c("fid", "#fid", "x.fid")
pedigree_columns <- c("sid", "pat", "mat", "sex", "phenotype")

split_data_frame <- function(x) {
  columns <- as.list(x)
  names <- lower_case(names(columns))
  first_of <- function(known) stats::na.omit(match(known, names))[1]
  is_variant <- !names %in% c(id_columns, family_columns, pedigree_columns)
  is_numeric <- vapply(columns, \(column) is_dosage(column) && is.null(dim(column)), NA)
  other <- which(is_variant & !is_numeric)
  id <- first_of(id_columns)
  if (is.na(id) && length(other) == 1 && (other == 1 || !could_be_calls(columns[[other]]))) {
    id <- other
    is_variant[id] <- FALSE
  }
  if (any(is_variant & !is_numeric)) {
    abort(
      "Apart from one ID column, the columns of `genotypes` must be numeric, and these are not: ",
      first_few(names(columns)[is_variant & !is_numeric]), "."
    )
  }
  people <- list(
    family = columns[[first_of(family_columns)]], id = columns[[id]] %||% row.names(x),
    sex = columns[[first_of("sex")]]
  )
  list(
    values = unname(columns[is_variant]), names = names(columns)[is_variant], people = people,
    is_raw = all(c("iid", "pat", "mat") %in% names)
  )
}

# One stray "." or "./." makes R read a whole column of calls as text.
could_be_calls <- function(column) anyDuplicated(column) > 0 || any(column %in% c("0", "1", "2"))

# Reads rs1_A, rs1_A(/G), 1:1000:A:G and 1:1000:A:G_A, also as read.table() alters them.
variants_from_names <- function(names, is_raw) {
  if (!any(grepl("[:_.]", names, perl = TRUE, useBytes = TRUE))) {
    return(list2DF(list(id = names)))
  }
  allele <- if (is_raw) "[^_(.]+" else "[ACGT]+|[0DI]"
  suffix <- paste0("^(.+)_(", allele, ")(?:[(.][/.](", allele, ")[).])?$")
  ending <- capture_groups(names, suffix, 3)
  is_site <- !is.na(site_in_name(names)$pos)
  has_suffix <- !is.na(ending[[1]]) & !is_site
  # Names such as snp_A, snp_B and snp_C give no alleles.
  if (!all(has_suffix | is_site) && !is_raw) has_suffix[] <- FALSE
  id <- ifelse(has_suffix, ending[[1]], names)
  site <- site_in_name(id)
  counted <- ifelse(has_suffix, ending[[2]], site$alt)
  other <- ifelse(counted == site$ref, site$alt, ifelse(counted == site$alt, site$ref, NA))
  other <- ifelse(has_suffix & !is.na(ending[[3]]), ending[[3]], other)
  named <- list2DF(list(
    id = id, chr = site$chr, pos = site$pos, effect_allele = counted, other_allele = other
  ))
  structure(named, names_counted = all(has_suffix))
}

# The chr, pos, ref and alt of names that hold these and nothing else. read.table() puts an X before
# a digit, and dots for colons.
site_in_name <- function(names) {
  names <- chartr(".", ":", sub("^X(?=[0-9])", "", names, perl = TRUE))
  is_whole <- matches("^[^:_]+[:_][0-9]+([:_][ACGT]+[:_/][ACGT]+(_b3[78])?)?$", names)
  cpp_unpack_ids(replace(names, !is_whole, NA))
}

# A character vector for each group of `pattern`, NA where it took no part.
capture_groups <- function(text, pattern, groups) {
  found <- regexpr(pattern, text, perl = TRUE)
  lapply(seq_len(groups), function(group) {
    start <- attr(found, "capture.start")[, group]
    size <- attr(found, "capture.length")[, group]
    replace(substring(text, start, start + size - 1), is.na(size) | size <= 0, NA)
  })
}

# The rows of `variants` that describe the columns: by ID where both have IDs, else in order.
variants_by_column <- function(variants, named, names) {
  if (!is.data.frame(variants) || !any(names(blank_variant) %in% names(variants))) {
    abort("`variants` must be a data frame with any of ", toString(variant_columns), ".")
  }
  variants <- as.data.frame(variants)
  ids <- id_text(variants[["id"]])
  rows <- match(if (all(names %in% ids)) names else named$id, ids, incomparables = NA)
  if (length(rows) > 0 && !anyNA(rows) && !anyDuplicated(rows)) {
    variants <- variants[rows, , drop = FALSE]
  } else if (nrow(variants) != nrow(named)) {
    abort(
      "`variants` has ", count_of(nrow(variants), "row"), ", but the matrix has ",
      count_of(nrow(named), "variant"), "."
    )
  } else if (any(named$id != ids & !is.na(rows) & names != ids, na.rm = TRUE)) {
    abort("`variants$id` and the matrix's column names list different variants.")
  }
  for (column in setdiff(names(named), names(variants))) variants[[column]] <- named[[column]]
  variants
}

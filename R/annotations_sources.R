# From what a user gave as annotations to sources, each a data frame or a file of known layout.

# Each data frame or path as a `value`, with the `name` that the user gave it or "".
annotation_inputs <- function(x, name = "") {
  input <- function(value, name) list(value = value, name = name)
  if (is.data.frame(x)) {
    return(list(input(x, name)))
  }
  if (length(x) == 0) abort("`annotations` is empty. If it came from a search, no file was found.")
  must <- "`annotations` must be a data frame, file paths or a list of these, not "
  if (!is.character(x) && !is.list(x)) abort(must, class(x)[1], ".")
  if (anyNA(x)) abort(must, "NA.")
  names <- names(x) %||% character(length(x))
  # sapply() names each path after itself.
  names[names %in% c(NA, "", Filter(is.character, x))] <- name
  if (is.character(x)) {
    return(Map(input, x, names, USE.NAMES = FALSE))
  }
  do.call(c, Map(annotation_inputs, x, names, USE.NAMES = FALSE))
}

is_file_in_archive <- function(x) {
  is.character(x) && is_file(x) && file.access(x, 4) == 0 &&
    packing_of(x) %in% c("zip", "bzip2", "xz")
}

# A source has a `label` for messages, the user's `name` for it, and its `path`. It `is_regions` or
# lists variants. Of its column `names`, `keys` gives the number of each that says where a row is,
# and `fields` those of the annotations. The rows are in `data` or in `file`, and the first of them
# in `sample`. A table with no keys has its variants in the file `bim`.
new_annotation_source <- function(label, name, path, is_regions, names, keys, fields, sample,
                                  data = NULL, file = NULL, bim = NULL) {
  list(
    label = label, name = name, path = path, is_regions = is_regions, names = names, keys = keys,
    fields = fields, sample = sample, data = data, file = file, bim = bim
  )
}

inspect_annotations <- function(input, scratch) {
  path <- if (!is.data.frame(input$value)) input$value
  file <- if (!is.null(path)) inspect_annotation_file(path, scratch)
  table <- file %||% open_table(input$value, scratch)
  label <- file$label %||% "The data frame of annotations"
  if (all(lengths(table$sample) == 0)) abort(label, " has no rows.")
  layout <- region_layout(table$names, table$sample) %||% variant_layout(table$names, table$sample)
  source <- new_annotation_source(
    label, input$name, path, "end" %in% names(layout$keys), table$names, layout$keys,
    layout$fields, unname(table$sample), table$data, file
  )
  if (source$is_regions) source else checked_variant_source(source)
}

checked_variant_source <- function(source) {
  if (!"id" %in% names(source$keys) && !all(c("chr", "pos") %in% names(source$keys))) {
    source$bim <- bim_beside(source)
  }
  if (length(source$fields) == 0) abort(source$label, " has no column of annotations.")
  for (j in source$fields) annotation_numbers(source$sample[[j]], source, j)
  source
}

bed_comments <- c("#", "track ", "track\t", "browser ", "browser\t")

inspect_annotation_file <- function(path, scratch) {
  if (is_file(path) && is_plink_bed(path)) {
    abort("'", path, "' holds genotypes. A BED file of annotations lists intervals.")
  }
  if (dir.exists(path)) {
    abort("'", path, "' is a folder. Give its files, as `Sys.glob(\"folder/*.annot.gz\")` does.")
  }
  preamble <- NULL
  file <- inspect_file(open_text(path, scratch), function(head, label) {
    if (!any(head$is_row)) abort(label, " has no rows.")
    preamble <<- head$text[!head$is_row]
    bed_shape(head) %||% any_header_shape(head, label)
  }, bed_comments)
  decimal <- decimal_mark(Filter(is_numeric_sample, file$sample))
  c(file, list(decimal = decimal, preamble = preamble))
}

# Rows that begin with a chromosome and two positions are BED, unless a header says otherwise.
bed_shape <- function(head) {
  shape <- any_rows_shape(head)
  first <- which(head$is_row)[1]
  above <- if (first > 1) split_fields(head$text[first - 1], shape$delimiter)[[1]]
  has_header <- length(above) == length(shape$names) && !is.na(role_of(c(above, "")[1])) &&
    matches("^#[^# ]", above[1])
  if (!has_header && length(shape$names) >= 3 && !anyNA(as_number(shape$rows[[1]][2:3]))) {
    shape$names <- c("chr", "start", "end", rep("", length(shape$names) - 3))
    shape
  }
}

# The first column with the best name for each of `roles`, as far as there is one.
best_columns <- function(names, roles) {
  ranked <- order(match_keys(column_key(names)))
  best <- stats::setNames(ranked[match(roles, role_of(names)[ranked])], roles)
  best[!is.na(best)]
}

variant_layout <- function(names, sample) {
  roles <- role_of(names)
  is_text <- !vapply(sample, function(x) is.logical(x) || is_numeric_sample(x), NA)
  alleles <- which(roles %in% names(allele_words) & is_text)
  keys <- best_columns(names, c("id", "chr", "pos"))
  if (length(alleles) == 2) keys[c("effect_allele", "other_allele")] <- alleles
  places <- roles %in% c("id", "chr", "pos", "alt_chr", "alt_pos") |
    column_key(names) == "cm" | !nzchar(names)
  list(keys = keys, fields = setdiff(which(!places), alleles))
}

bim_beside <- function(source) {
  is_annot <- !is.null(source$path) && matches("[.]annot([.][a-z0-9]+)?$", source$path)
  bim <- if (is_annot) sub("[.]annot([.][a-z0-9]+)?$", ".bim", source$path, ignore.case = TRUE)
  if (is_annot && is_file(bim)) {
    return(bim)
  }
  abort(
    source$label, " does not say which variants its rows are: it has no column `id` or `SNP`, nor ",
    "`chr` and `pos`. ",
    if (is_annot) paste0("A thin .annot file needs the .bim that it was made from: '", bim, "'."),
    if (!is_annot) paste0("Its columns are ", first_few(source$names), ".")
  )
}

# Column `j` of a source, as numbers.
annotation_numbers <- function(x, source, j) {
  if (!is.null(dim(x)) || is.list(x)) {
    abort(source$label, " has a matrix or list as its column `", source$names[j], "`.")
  }
  if (is.logical(x)) x <- as.integer(x)
  if (is.numeric(x) && !is.object(x)) {
    return(x)
  }
  x <- as_text(x)
  numbers <- as_number(x, source$file$decimal %||% ".")
  words <- which(is.nan(numbers))
  numbers[words] <- match(lower_case(x[words]), c("false", "true")) - 1
  if (anyNA(numbers[words])) {
    abort(
      source$label, " has text, such as \"", x[words][is.na(numbers[words])][1], "\", in its ",
      "column `", source$names[j], "`. Leave that column out, or give each of its classes a ",
      "column of 0 and 1."
    )
  }
  numbers
}

# Files with the same columns are parts of one set, unless they list the same variants. Then they
# are told apart by their names without the chromosome, or else each stands alone.
group_annotation_sources <- function(sources) {
  in_groups <- function(sources, keys) unname(split(sources, match(keys, keys)))
  separate <- function(group, by_path = TRUE) {
    if (!repeats_variants(group)) {
      return(list(group))
    }
    if (!by_path) {
      return(lapply(group, list))
    }
    stems <- vapply(group, function(x) paste(x$name, without_chromosome(x$path %||% "")), "")
    do.call(c, lapply(in_groups(group, stems), separate, by_path = FALSE))
  }
  columns <- lapply(sources, function(x) sort(column_key(x$names[x$fields])))
  alone <- vapply(sources, `[[`, NA, "is_regions")
  columns[alone] <- which(alone)
  do.call(c, lapply(in_groups(sources, columns), separate))
}

repeats_variants <- function(sources) {
  first_variants <- function(source) {
    if (!is.null(source$bim)) {
      return(unique(read_text_lines(source$bim, 200)))
    }
    keys <- source$keys[intersect(c("id", "chr", "pos"), names(source$keys))]
    setdiff(do.call(paste, lapply(source$sample[keys], as_text)), "NA")
  }
  length(sources) > 1 && anyDuplicated(unlist(lapply(sources, first_variants))) > 0
}

without_endings <- function(path) {
  endings <- "([.](annot|bed|bedgraph|bdg|bg|[a-z]*peak|txt|tsv|csv|b?gz|bz2|xz|zst|zip))+$"
  sub(endings, "", path, ignore.case = TRUE)
}

without_chromosome <- function(path) {
  sub("[._-]?(chr)?([0-9]+|(?<=[._r-])[XY])(?=[^0-9/]*$)", "", without_endings(path), perl = TRUE)
}

# What to call a set of sources.
annotation_title <- function(sources, otherwise) {
  first <- sources[[1]]
  if (nzchar(first$name) || is.null(first$path)) {
    return(if (nzchar(first$name)) first$name else otherwise)
  }
  basename(if (length(sources) > 1) without_chromosome(first$path) else without_endings(first$path))
}

# Annotations of intervals: BED and bedGraph files, and tables with a start and an end.

# The columns of BED and of ENCODE's peak files that describe an interval, and are no annotation.
bed_fields <- c(
  "name", "strand", "width", "thickstart", "thickend", "itemrgb", "blockcount", "blocksizes",
  "blockstarts", "signalvalue", "pvalue", "qvalue", "peak"
)

# NULL for a table of variants.
region_layout <- function(names, sample) {
  spelled <- sub("^(chr|chrom)(?=start|end)", "", column_key(names), perl = TRUE)
  keys <- c(
    chr = c(best_columns(names, "chr"), match("seqnames", spelled))[[1]],
    start = match("start", spelled), end = match(TRUE, spelled %in% c("end", "stop"))
  )
  if (anyNA(keys) || "pos" %in% role_of(names)) {
    return(NULL)
  }
  # With more than four columns, the fourth is a name and the fifth a shade for display.
  is_bed <- length(names) > 4 & (!nzchar(names) | (spelled == "score" & "name" %in% spelled))
  is_value <- vapply(sample, function(x) is.logical(x) || is_numeric_sample(x), NA) &
    !vapply(sample, function(x) all(is.na(x)), NA) & !is_bed & !spelled %in% bed_fields &
    !role_of(names) %in% "id"
  list(keys = keys, fields = setdiff(which(is_value), keys))
}

match_regions <- function(source, placements) {
  regions <- read_regions(source)
  placement <- choose_placement(placements, regions, source)
  chromosomes <- distinct_values(regions$chr)
  keys <- common_chromosomes(chromosomes, placement$chromosomes)
  chr <- match(keys$ours, keys$theirs, incomparables = NA)[match(regions$chr, chromosomes)]
  # Each interval holds the variants after the first `before`, up to `through`.
  before <- findInterval(genome_position(chr, regions$start), placement$sorted)
  through <- findInterval(genome_position(chr, regions$end), placement$sorted)
  holding <- which(through > before)
  size <- length(placement$at)
  column <- function(j) {
    if (length(regions$values) == 0) {
      depth <- cumsum(tabulate(before[holding] + 1L, size) - tabulate(through[holding] + 1L, size))
      return(as.integer(depth > 0L))
    }
    rising <- holding[order(regions$values[[j]][holding], na.last = FALSE)]
    held <- through[rising] - before[rising]
    values <- rep(regions$values[[j]][rising], held)
    replace(numeric(size), sequence(held, before[rising] + 1L), values)
  }
  title <- annotation_title(list(source), "intervals")
  names <- source$names[source$fields]
  is_own <- length(regions$values) > 1 || (length(names) == 1 && !nzchar(source$name) &&
    !column_key(names) %in% c("", "score", "value"))
  new_annotation_set(title, if (is_own) names else title, placement$at, column)
}

read_regions <- function(source) {
  cells <- as.list(source$data)
  if (!is.null(source$file)) {
    wanted <- c(source$keys, source$fields)
    cells[wanted] <- load_columns(
      table_of_files(list(source$file)), wanted, wanted == source$keys[["chr"]], source$file$decimal
    )
  }
  limits <- lapply(source$keys[c("start", "end")], \(j) annotation_positions(cells[[j]], source, j))
  bad <- which(!(limits$start <= limits$end) %in% TRUE)[1]
  if (!is.na(bad)) {
    abort(
      source$label, " is read as intervals, but its row ", format_count(bad), " runs from ",
      limits$start[bad], " to ", limits$end[bad], ". A table of variants needs a header."
    )
  }
  if (counts_from_one(source, limits)) limits$start <- limits$start - 1L
  fields <- Filter(\(j) nzchar(source$names[j]) || !are_labels(cells[[j]], source), source$fields)
  c(limits, list(
    chr = id_text(cells[[source$keys[["chr"]]]]),
    values = lapply(fields, function(j) annotation_numbers(cells[[j]], source, j))
  ))
}

# Unlike BED, Bioconductor's ranges and ANNOVAR's variants include their start.
counts_from_one <- function(source, limits) {
  widths <- limits$end - limits$start
  stated <- as_number(unlist(source$sample[column_key(source$names) == "width"]))
  mean(widths == 0) > 0.5 || (length(stated) > 0 && isTRUE(stated[1] == widths[1] + 1))
}

# The fourth column of a BED file is a name, which may be a gene's number or the row's.
are_labels <- function(x, source) {
  is_graph <- matches("[.](bedgraph|bdg|bg)([.]|$)", basename(source$path %||% "")) ||
    any(matches("type=.?bedgraph", source$file$preamble))
  !is_graph && is.integer(x) && (isTRUE(min(x) > 0) || identical(x, seq_along(x) - 1L))
}

genome_position <- function(chr, pos) chr * 2^31 + pos

# The one or two sets of positions that the variants have.
variant_placements <- function(variants) {
  stated <- builds_of(variants)
  place <- function(chr, column) new_placement(chr, variants[[column]], stated[column])
  placements <- list(
    place(variants[["chr"]], "pos"), place(variants[["alt_chr"]] %||% variants[["chr"]], "alt_pos")
  )
  placements <- Filter(function(placement) length(placement$at) > 0, placements)
  if (length(placements) == 0) {
    abort(
      "Annotations of intervals need the variants' `chr` and `pos`, which the GWAS lacks. Give ",
      "annotations by variant ID instead."
    )
  }
  same <- length(placements) == 2 && mean(variants$pos == variants$alt_pos, na.rm = TRUE) > 0.5
  if (isTRUE(same)) placements[1] else placements
}

# The variants `at` in order of their `sorted` places on the `chromosomes`, and the `builds` that
# they may be on.
new_placement <- function(chr, pos, stated) {
  if (is.null(chr) || is.null(pos)) {
    return(NULL)
  }
  spellings <- unique(chr)
  keys <- common_chromosomes(spellings, character())$ours
  chromosomes <- unique(keys[!is.na(spellings)])
  place <- genome_position(match(keys, chromosomes)[match(chr, spellings)], pos)
  at <- order(place, na.last = NA)
  list(
    at = at, sorted = place[at], chromosomes = chromosomes,
    builds = possible_builds(chr, pos, named_build(stated))
  )
}

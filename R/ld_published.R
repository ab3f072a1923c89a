# LD from the folder of a published reference. R/ld_layouts.R has a reader for each layout.

# The `variants`, with the variant columns, and a named list of new_population().
new_published <- function(variants, populations) {
  list(variants = variants, populations = populations)
}

# `freq` is of each variant's counted allele, and NA where the population lacks it. `people` is NULL
# if unknown. `blocks(rows)` takes some rows of the variants, all of one chromosome, and gives a
# new_published_block() for each block that may have any of them.
new_population <- function(freq, blocks, people = NULL) {
  list(freq = freq, blocks = blocks, people = people)
}

# `read()` gives the correlation matrix of these `rows` of the variants, from the `file`.
new_published_block <- function(rows, file, read) list(rows = rows, file = file, read = read)

# One of a reference's own files counts too, so that the error can ask for its folder.
is_published <- function(path) {
  !is.null(published_layout(if (dir.exists(path)) list.files(path) else basename(path)))
}

published_layout <- function(files) {
  Find(function(layout) any(grepl(layout$pattern, files)), published_layouts())
}

open_published <- function(folder) {
  if (!dir.exists(folder)) {
    abort("'", folder, "' is a part of an LD reference. Give the folder that it is in.")
  }
  published_layout(list.files(folder))$open(normalizePath(folder))
}

# `people` overrides what the reference says or shows.
published_source <- function(published, people = NULL) {
  populations <- published$populations
  frequencies <- function(rows) {
    if (length(populations) == 1) populations[[1]]$freq[rows] else rep(NA_real_, length(rows))
  }
  measure <- function(gwas, store, as_given) {
    choice <- choose_population(populations, gwas)
    population <- populations[[choice$name]]
    rows <- gwas[!is.na(population$freq[gwas$variant]), ]
    rows[c("chr", "pos")] <- lapply(published$variants[c("chr", "pos")], `[`, rows$variant)
    rows$freq <- population$freq[rows$variant]
    chromosomes <- lapply(split_chromosomes(rows$variant, rows), function(at) rows[at, ])
    listed <- lapply(chromosomes, function(rows) population$blocks(rows$variant))
    people <- people %||% population$people %||% published_people(unlist(listed, recursive = FALSE))
    # Even a vast panel's matrix has been cut off, which the taper mends.
    people <- min(people, exact_people)
    sizes <- vapply(chromosomes, nrow, 0L)
    blocks <- lapply_parts(seq_along(sizes), label = "Measuring LD", sizes = sizes, function(k) {
      widest <- widest_window(sizes[k])
      pieces <- lapply(listed[[k]], published_piece, chromosomes[[k]], people, widest)
      join_blocks(pieces, store, sizes[k] / nrow(rows))
    })
    freq <- population$freq[gwas$variant]
    new_gwas_ld(gwas, blocks, freq, people, choice$fst, chosen = choice$chosen)
  }
  variants <- published$variants
  new_ld_source("reference", table_source(variants), nrow(variants), frequencies, measure)
}

# The `name` of the population that is nearest to the GWAS, its `fst`, and a sentence on which was
# `chosen`.
choose_population <- function(populations, gwas) {
  probes <- evenly(sort(gwas$variant), max_probes)
  found <- lapply(populations, function(population) {
    match_groups(gwas, new_groups(max_panel_people, probes, population$freq[probes]))
  })
  best <- if (length(populations) == 1) 1 else which.min(collect(found, "fst"))
  if (length(best) == 0) {
    abort(
      "This reference has several populations, and no GWAS with frequencies or standard errors ",
      "to choose by. Give the folder of one: ", toString(names(populations)), "."
    )
  }
  check_ancestry(found[[best]], "the people of the LD reference")
  name <- names(populations)[best]
  list(name = name, fst = found[[best]]$fst, chosen = if (length(populations) > 1) {
    paste0("LD is from ", name, ", which best matches the GWAS's ", found[[best]]$basis, ".")
  })
}

# An error in a reader or in its matrix names the file.
read_published_block <- function(block) {
  envelope <- naming_file(block$file, matrix_envelope(block$read()))
  if (length(envelope$first) != length(block$rows)) {
    abort(
      "'", block$file, "' has a matrix of ", count_of(length(envelope$first), "variant"),
      " where the reference lists ", format_count(length(block$rows)), "."
    )
  }
  envelope
}

naming_file <- function(file, expr) {
  if (!file.exists(file)) abort("The LD reference lacks '", file, "'.")
  found <- tryCatch(expr, error = identity, warning = identity)
  if (inherits(found, "pgsbayes_memory")) stop(found)
  if (inherits(found, "condition")) {
    abort("'", file, "' cannot be read, and may be damaged: ", conditionMessage(found))
  }
  found
}

# The panel's size, from its block of the median size.
published_people <- function(blocks) {
  if (length(blocks) == 0) {
    return(Inf)
  }
  block <- blocks[[evenly(order(lengths(lapply(blocks, `[[`, "rows"))), 1)]]
  envelope <- read_published_block(block)
  implied_people(open_envelope(envelope), envelope, seq_along(envelope$first))
}

published_piece <- function(block, rows, people, widest) {
  at <- match(block$rows, rows$variant)
  places <- which(!is.na(at))
  if (length(places) == 0) {
    return(new_ld_block())
  }
  places <- places[order(rows$pos[at[places]])]
  whole <- open_envelope(read_published_block(block))
  matrix_block(whole, rows[at[places], ], people, places, widest)
}

min_panel_people <- 100

# More people than this add little to the LD, and cost time in proportion.
max_panel_people <- 4000

# Who and what LD will be measured on: `people`, their `axes` of ancestry, and the source's `rows`
# in order of position, split into `chromosomes`.
# `places` may give the `chr` and `pos` of the rows, for a source that has none.
plan_panel <- function(source, rows, places = NULL) {
  size <- source_dim(source)[1]
  if (size < min_panel_people) {
    abort(
      "LD cannot be measured in ", count_of(size, "person", "people"), ": at least ",
      min_panel_people,
      " are needed. Pass `ld =` the genotypes of a few hundred or more people of ",
      "the GWAS's ancestry, such as a 1000 Genomes population, or an ld_reference(). If the ",
      "variants are independent, pass `ld = NULL`.",
      class = "pgsbayes_small_panel"
    )
  }
  places <- panel_places(source_variants(source, rows, c("chr", "pos")), places)
  chr <- convert_distinct(places$chr, plain_chromosome)
  chr <- match(chr, unique(chr[order(rows)]))
  in_order <- order(chr, places$pos, rows)
  people <- scattered(seq_len(size), max_panel_people)
  chromosomes <- unname(split(rows[in_order], chr[in_order]))
  if (anyNA(places$pos)) {
    chromosomes <- lapply(chromosomes, order_panel_rows, source, people)
  }
  list(
    source = source, people = people, axes = structure_axes(source, people, unlist(chromosomes)),
    chromosomes = chromosomes,
    pos = replace(integer(source_dim(source)[2]), rows, places$pos)
  )
}

# The panel's `own` places, or else those `given`. A position needs its chromosome, as sorting by
# it alone would interleave them. A variant with no place stays beside the one before it.
panel_places <- function(own, given) {
  is_placed <- function(places) !is.na(places$chr) & !is.na(places$pos)
  has_places <- function(places) any(places$pos[is_placed(places)] > 0)
  places <- Find(has_places, list(own, given))
  if (is.null(places)) {
    return(list(chr = own$chr, pos = rep(NA_integer_, nrow(own))))
  }
  placed <- which(is_placed(places))
  if (length(placed) == nrow(own)) {
    return(places)
  }
  lapply(places, `[`, placed[pmax(findInterval(seq_len(nrow(own)), placed), 1)])
}

# Variants are thinned where a window would reach further than this to each side.
max_window <- 1500

# The `band` of one chromosome, with the `variant`, `freq` and `called` of each of its rows, and a
# `status` for each of the `rows` asked for. Thinning spares those that are `favoured`.
# `whole` is the size of the chromosome, of which the rows may be a stretch.
panel_segment <- function(panel, rows, favoured = logical(length(rows)), whole = length(rows)) {
  # A short chromosome is cheap however wide its window.
  most <- max(max_window, 3e7 / whole)
  built <- cpp_panel_band(
    panel$source, panel$people, rows, panel$pos[rows], panel$axes, favoured, most,
    workers("Measuring LD")
  )
  kept <- built$outcome == 1L
  list(
    band = built$band, variant = rows[kept], freq = built$freq[kept], called = built$called[kept],
    status = c("used", "rare_in_panel", "thinned")[built$outcome]
  )
}

# The `variants` and `bytes` that each chromosome's band will have, whether they are `stored`
# already, and the bytes for `building` one. A large panel is judged by a trial stretch.
panel_footprint <- function(panel) {
  sizes <- lengths(panel$chromosomes)
  kept <- 1
  width <- 2000
  if (sum(sizes) > 1e5) {
    rows <- panel$chromosomes[[which.max(sizes)]]
    stretch <- utils::head(rows[seq_along(rows) > length(rows) / 4], 12000)
    band <- panel_segment(panel, stretch, whole = length(rows))$band
    kept <- max(length(band$first), 1) / length(stretch)
    width <- stats::median(c(band$end - band$first, 1))
  }
  list(
    variants = kept * sizes, bytes = 2 * kept * sizes * pmin(width, sizes), stored = FALSE,
    building = max(sizes) * length(panel$people) / 2
  )
}

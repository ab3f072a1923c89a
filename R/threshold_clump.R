# Whether each of the `significant` rows of a GWAS leads a clump; NA where `ld` lacks it.
clump <- function(table, significant, ld, r2, window) {
  source <- ld_source(ld, list(table))
  if (length(significant) == 0) {
    return(logical())
  }
  columns <- intersect(c(variant_columns, "alt_chr", "alt_pos", "beta", "se", "n"), names(table))
  hits <- list2DF(.subset(table, columns))
  if (length(significant) < nrow(table)) hits <- list2DF(lapply(hits, `[`, significant))
  hits$variant <- if (is.null(source$variants)) {
    unnamed_variants(table, source$size)[significant]
  } else {
    panel_variants(hits, table, source)
  }
  hits$z <- hits$beta / hits$se
  # In the panel's order, so that the order of the GWAS's rows does not matter.
  found <- order(hits$variant, -abs(hits$z), hits$se)[seq_len(sum(!is.na(hits$variant)))]
  leads <- replace(rep(NA, nrow(hits)), found, FALSE)
  found <- found[!duplicated(hits$variant[found])]
  clumper <- if (source$kind == "genotypes") clump_genotypes else clump_bands
  sorted <- lapply(.subset(hits, c("variant", "z", "se", "n", "chr", "pos")), `[`, found)
  if (length(found) > 0) leads[found] <- clumper(list2DF(sorted), source, r2, window)
  inform(
    "Clumped ", count_of(length(leads), "significant variant"), " into ",
    format_count(sum(leads, na.rm = TRUE)),
    left_out(if (anyNA(leads)) c(not_in_panel = sum(is.na(leads)))), "."
  )
  leads
}

# An r2 does not depend on the strand, so ambiguous variants are kept.
panel_variants <- function(hits, table, source) {
  variant <- align_variants(hits, source$variants, "keep")$variant
  if (mean(is.na(variant)) > 0.5) {
    match <- align_variants(table, source$variants, "keep")
    if (all_missing(variant) || sum(!is.na(match$variant)) < 0.2 * min(nrow(table), source$size)) {
      abort(
        "`ld` has only ", format_count(sum(!is.na(variant))), " of the GWAS's ",
        count_of(nrow(hits), "significant variant"), ".\n",
        likely_cause(table, match, source$variants, rep(1, nrow(table))),
        class = "pgsbayes_overlap"
      )
    }
  }
  variant
}

# The panel's `chr` or `pos` of the hits, or else the GWAS's. Zeros if some are unknown.
hit_places <- function(hits, source, name) {
  own <- if (!is.null(source$variants)) source_variants(source$variants, hits$variant, name)[[name]]
  complete <- function(x) length(x) > 0 && !anyNA(x) && (is.character(x) || all(x > 0))
  Find(complete, list(own, hits[[name]])) %||% integer(nrow(hits))
}

# What the engine takes for the `hits` of one chromosome. Of equally strong ones, the first leads.
clump_job <- function(hits, rows, pos, z) {
  by_position <- order(pos[hits], rows[hits])
  hits <- hits[by_position]
  strongest <- order(-abs(z[hits]), hits)
  list(hits = hits, rows = rows[hits], pos = as.double(pos[hits]), strongest = strongest)
}

clump_genotypes <- function(hits, source, r2, window) {
  size <- source_dim(source$variants)[1]
  if (size < min_panel_people) {
    abort(
      "Clumping needs the genotypes of at least ", min_panel_people, " people, not ", size,
      ". Pass `ld =` a panel of the GWAS's ancestry."
    )
  }
  chromosome <- convert_distinct(as.character(hit_places(hits, source, "chr")), function(names) {
    match(plain_chromosome(names), unique(plain_chromosome(names)))
  })
  members <- unname(split(seq_along(chromosome), chromosome))
  jobs <- lapply(members, clump_job, hits$variant, hit_places(hits, source, "pos"), hits$z)
  leads <- cpp_clump_genotypes(
    source$variants, scattered(seq_len(size), max_panel_people), jobs, window, r2,
    workers("Clumping")
  )
  replace(logical(nrow(hits)), collect(jobs, "hits"), unlist(leads))
}

clump_bands <- function(hits, source, r2, window) {
  gwas <- data.frame(hits, freq = NA_real_, maf = NA_real_, favoured = TRUE)
  ld <- ld_for_gwas(source, gwas, as_given = TRUE)
  pos <- hit_places(hits, source, "pos")
  leads <- rep(NA, nrow(hits))
  for (block in ld$blocks) {
    rows <- match(hits$variant, block$variant)
    job <- clump_job(which(!is.na(rows)), rows, pos, hits$z)
    leads[job$hits] <- cpp_clump_band(block$band, job, window, r2)
  }
  leads
}

# attr(x, "genome_build") names the builds of `pos` and `alt_pos`, with NA for an unknown one.

human_builds <- c(
  GRCh38 = "(grch|b|build|ncbi|hg|hs)?38(dh)?", GRCh37 = "(grch|b|build|ncbi|hs)?37(d5)?|hg19",
  NCBI36 = "(grch|b|build|ncbi)?36|hg18", NCBI35 = "(b|build|ncbi)?35|hg17"
)

# The Catalog's name for a build, or the text itself. Patches move no position.
build_name <- function(text) {
  if (is.null(text) || text %in% c(NA, "", "NR")) {
    return(NA_character_)
  }
  words <- strsplit(gsub("[ _-]|[.]p?[0-9]+", "", text), "[/(),]")[[1]]
  named <- function(pattern) any(matches(paste0("^(", pattern, ")$"), words))
  known <- names(Filter(named, human_builds))
  if (length(known) == 1) known else text
}

builds_of <- function(x) {
  builds <- c(pos = NA_character_, alt_pos = NA_character_)
  recorded <- attr(x, "genome_build", exact = TRUE)
  if (is.character(recorded)) builds[] <- recorded[names(builds)]
  replace(builds, c(FALSE, is.null(x[["alt_pos"]])), NA)
}

with_builds <- function(x, pos, alt_pos = NA_character_) {
  builds <- c(pos = unname(pos), alt_pos = unname(alt_pos))
  attr(x, "genome_build") <- if (!all(is.na(builds))) builds
  x
}

# `x` with `chr` and `pos` on the build that `wanted` names or, if none, on one that is known.
on_build <- function(x, wanted) {
  builds <- builds_of(x)
  wanted <- stats::na.omit(c(build_name(wanted), builds))[1]
  if (is.na(wanted) || wanted %in% builds[["pos"]]) {
    return(x)
  }
  if (wanted %in% builds[["alt_pos"]]) {
    return(on_alt_build(x))
  }
  if (!is.na(builds[["pos"]]) && has_values(x[["pos"]])) {
    abort(
      "These positions are on ", builds[["pos"]], ", not ", wanted, ". lift_over() with a chain ",
      "from ", builds[["pos"]], " moves them. If you have changed them yourself, set ",
      '`attr(x, "genome_build") <- NULL`.'
    )
  }
  with_builds(x, wanted, builds[["alt_pos"]])
}

# Exchanges the two sets of positions. `alt_reversed` marks the rows whose builds have opposite
# strands.
on_alt_build <- function(x) {
  builds <- builds_of(x)
  first <- list(chr = x[["chr"]], pos = x[["pos"]])
  x[["chr"]] <- x[["alt_chr"]] %||% first$chr
  x[["pos"]] <- x[["alt_pos"]]
  x[["alt_chr"]] <- first$chr
  x[["alt_pos"]] <- first$pos
  reversed <- which(x[["alt_reversed"]] %in% TRUE)
  for (name in if (length(reversed) > 0) intersect(allele_columns, names(x))) {
    x[[name]][reversed] <- reverse_complement(x[[name]][reversed])
  }
  with_builds(x, builds[["alt_pos"]], builds[["pos"]])
}

allele_columns <- c("effect_allele", "other_allele", "ref_allele")

reverse_complement <- function(alleles) {
  convert_distinct(alleles, function(distinct) {
    bases <- strsplit(chartr("ACGTacgt", "TGCAtgca", distinct), "", fixed = TRUE)
    replace(vapply(bases, function(x) paste(rev(x), collapse = ""), ""), is.na(distinct), NA)
  })
}

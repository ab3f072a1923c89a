variant_labels <- function(variants, rows) {
  column <- function(name) variants[[name]][rows] %||% rep(NA, length(rows))
  place <- ifelse(
    is.na(column("pos")), paste("row", rows), paste0(column("chr"), ":", id_text(column("pos")))
  )
  ifelse(is.na(column("id")), place, id_text(column("id")))
}

# One sentence on why the rows were not matched. `load` weighs the rows.
likely_cause <- function(variants, match, source, load = rep(1, nrow(variants))) {
  lost <- is.na(match$variant)
  mostly <- function(where) sum(load[lost & where]) > sum(load[lost]) / 2
  theirs <- source_listing(source)
  size <- theirs$size
  ours <- matchable_columns(variants)
  placed <- !is.null(ours$chr) && !all(is.na(ours$pos)) && theirs$placed
  elsewhere <- if (placed) {
    !is.na(ours$chr) & is.na(chromosome_codes(ours$chr, source)$ours)
  } else {
    FALSE
  }
  example <- function(ids) ids[!is.na(ids)][1]
  cause <- if (mostly(match$status == "no_frequency")) {
    "too few people to measure allele frequencies. Give `reference =` or `freq =`"
  } else if (mostly(match$status == "no_call")) {
    "missing calls. Impute the genotypes"
  } else if (mostly(match$status == "not_in_reference")) {
    "a `reference` panel that lacks these variants, or is on another build than the genotypes"
  } else if (mostly(!is.na(variants[["unscorable"]] %||% NA))) {
    "haplotypes or interactions, which cannot be scored from single variants"
  } else if (mostly(match$status == "ambiguous")) {
    paste(
      "A/T and C/G variants of unknown strand (if the strands agree, use `ambiguous = \"keep\"`),",
      "or variants that fit several at their position (give `other_allele` and `ref_allele`)"
    )
  } else if (mostly(match$status == "allele_mismatch" & is.na(ours$effect_allele))) {
    "no `effect_allele`, without which an effect has no direction"
  } else if (mostly(match$status == "allele_mismatch")) {
    paste0("alleles that are coded differently, or another genome build. ", build_remedy)
  } else if (mostly(elsewhere)) {
    paste("a missing chromosome: the genotypes lack", first_few(unique(ours$chr[elsewhere])))
  } else if (sum(!lost) < 0.05 * min(size, length(lost))) {
    unshared_cause(example(ours$id[lost]), example(theirs$id), placed)
  } else if (length(lost) > size) {
    "a GWAS denser than the genotypes. Fit to the cohort's variants: `pgs_weights(genotypes = )`"
  } else {
    "genotypes that lack these variants. Impute them, or fit with `pgs_weights(genotypes = )`"
  }
  paste0("Likely cause: ", cause, ".")
}

# Why hardly any variant matched, given an ID from each side.
unshared_cause <- function(ours, theirs, placed) {
  if (all(matches("^rs[0-9]+$", c(ours, theirs)))) {
    return("genotypes that cover other chromosomes or variants")
  }
  shown <- ifelse(is.na(c(ours, theirs)), "no IDs", paste0("\"", c(ours, theirs), "\""))
  styles <- paste0("another ID style (", shown[1], " against ", shown[2], ")")
  if (placed) {
    return(paste0("another genome build, with ", styles, ". ", build_remedy))
  }
  paste0(styles, ". Give both the same IDs, or both `chr` and `pos`")
}

build_remedy <- paste(
  "Move the GWAS or weights to the genotypes' build with `lift_over(x, chain)`, such as",
  "`lift_over(x, \"hg19ToHg38.over.chain.gz\")`"
)

# Sets the job's `overlap`, the share of the score's variance that its matched variants carry, and
# its `shortfall`, the explanation when that is too little.
judge_overlap <- function(job, source, min_overlap) {
  job$overlap <- 1
  if (!anyNA(job$match$variant)) {
    return(job)
  }
  load <- variance_shares(job)
  lost <- is.na(job$match$variant)
  job$overlap <- sum(load[!lost])
  if (job$overlap < min_overlap - 1e-12 || all(lost)) {
    heaviest <- which(lost & load > 0)
    heaviest <- heaviest[order(load[heaviest], decreasing = TRUE)]
    job$shortfall <- paste0(
      "the matched variants carry only ", format_percent(job$overlap),
      " of the score's variance, under the ",
      format_percent(min_overlap), " that `min_overlap` asks for.\n",
      summarise_statuses("Matched", job$match$status), "\nHeaviest lost variants: ",
      first_few(variant_labels(job$weights, utils::head(heaviest, 3))), ".\n",
      likely_cause(job$weights, job$match, source, load)
    )
  }
  job
}

variance_shares <- function(job) {
  load <- job$weights[["weight"]]^2
  if (!is.null(job$set$by_dosage)) {
    load <- pmax(load, (job$set$by_dosage[2, ] - job$set$by_dosage[1, ])^2)
  }
  freq <- first_known(job$given_freq, job$own_freq)
  if (!is.null(freq) && !all(is.na(freq)) && !is_per_sd(job$weights)) {
    load <- load * fill_with_mean(heterozygosity(freq))
  }
  load <- fill_with_mean(load)
  counted <- job$match$status != "duplicate"
  load <- if (isTRUE(sum(load[counted]) > 0)) load * counted else as.numeric(counted)
  load / sum(load)
}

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
  example <- function(ids) c(ids[!is.na(ids)], "none")[1]
  cause <- if (mostly(match$status == "no_frequency")) {
    "too few people to measure allele frequencies. Give them with `freq =`"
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
    "alleles that are coded differently, or another genome build"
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
  styles <- paste0("another ID style (\"", ours, "\" against \"", theirs, "\")")
  if (placed) paste("another genome build, with", styles) else styles
}

# The panel follows the GWAS: its groups are used in the shares that match it.

# The `members` of each group who are to be used, their `fst` from the GWAS, and a sentence on who
# was `chosen` if not all were. The `gwas` has the rows that are probes.
choose_people <- function(source, members, gwas) {
  everyone <- scattered(seq_len(source_dim(source)[1]), max_panel_people)
  unchosen <- list(members = lapply(members, intersect, everyone), fst = NA)
  if (nrow(gwas) < min_probes) {
    return(unchosen)
  }
  groups <- measure_groups(source, members, gwas$variant)
  found <- match_groups(gwas, groups)
  check_ancestry(found, "anyone in the LD panel")
  if (found$gain == 0) {
    return(replace(unchosen, "fst", found$fst))
  }
  if (sum(found$counts) < min_panel_people) {
    refuse_ancestry(
      "Only ", format_count(sum(found$counts)), " of the LD panel's people have the ancestry of ",
      "the GWAS, going by its ", found$basis, ", and at least ", min_panel_people, " are needed."
    )
  }
  used <- found$counts > 0
  members <- Map(scattered, members[used], found$counts[used])
  list(members = members, fst = found$fst, chosen = describe_choice(found, groups))
}

# The `counts` of each group that suit the GWAS best, their `fst` from it, the `gain` in Fst over
# using everyone, which is 0 if everyone serves, and the `basis`. Frequencies that match nobody may
# not be the GWAS's own, so its standard errors are asked too.
match_groups <- function(gwas, groups) {
  gwas <- take_rows(gwas, match(groups$variant, gwas$variant))
  found <- NULL
  for (kind in list(frequency_evidence, error_evidence, z_evidence)) {
    evidence <- kind(gwas, groups)
    if (is.null(evidence)) next
    best <- best_counts(evidence, groups$size)
    if (is.null(found) || isTRUE(best$fst < close_ancestry)) found <- best
    if (!isTRUE(found$fst > same_ancestry)) break
  }
  found %||% list(counts = groups$size, fst = NA_real_, gain = 0, basis = NULL)
}

best_counts <- function(evidence, size) {
  # Sampling n people errs about as much as an Fst of 2 / n, as that noise is in every pair.
  cost <- function(counts) evidence$misfit(proportions(counts)) + 2 / sum(counts)
  counts <- everyone <- size * min(max_panel_people / sum(size), 1)
  gain <- 0
  if (length(size) > 1) {
    shares <- best_shares(evidence$misfit, size)
    # A group that runs out first may be left short, for the sake of more people.
    totals <- seq(min(size / shares, max_panel_people), max_panel_people, min_panel_people)
    choices <- lapply(totals, function(total) floor(pmin(size, total * shares) + 1e-6))
    best <- choices[[which.min(vapply(choices, cost, 0))]]
    gain <- cost(everyone) - cost(best)
    if (gain > 0) counts <- best else gain <- 0
  }
  fst <- evidence$fst(proportions(counts)) - 1 / (4 * sum(counts))
  list(counts = counts, fst = fst, gain = gain, basis = evidence$basis)
}

# The search starts near the best single group. A share of fewer people than make a group only
# averages the panel's noise.
best_shares <- function(misfit, size) {
  alone <- apply(diag(length(size)), 2, misfit)
  start <- (proportions(size) + (seq_along(size) == which.min(alone))) / 2
  objective <- function(x) misfit(proportions(pmax(x, 0) + 1e-12)) + (sum(x) - 1)^2 / 10
  shares <- proportions(stats::optim(
    start, objective, method = "L-BFGS-B", lower = 0, control = list(factr = 1e9)
  )$par)
  people <- shares * min(size[which.max(shares)] / max(shares), max_panel_people)
  proportions(shares * (people >= min(min_group_people, max(people))))
}

describe_choice <- function(found, groups) {
  used <- sort(found$counts[found$counts > 0], decreasing = TRUE)
  shares <- paste0(round(100 * proportions(used)), "%")
  paste0(
    "LD is from the ", format_count(sum(used)), " of the panel's ", format_count(sum(groups$size)),
    " people whose ancestry matches the GWAS's ", found$basis,
    if (length(used) > 1) paste(": a mix of groups, in shares of", toString(shares)), "."
  )
}

# A reference's people were fixed when it was made, so it can only be refused. Gives their Fst.
check_reference_suits <- function(reference, gwas) {
  found <- if (!is.null(reference$groups)) match_groups(gwas, reference$groups)
  # The GWAS may have few of the reference's own probes.
  if (is.null(found$basis)) found <- match_groups(gwas, whole_reference_group(reference, gwas))
  if (found$gain > close_ancestry) {
    abort(
      "This LD reference pools several ancestries, and the GWAS matches only some of its people, ",
      "going by its ", found$basis, ". Pass `ld =` the panel's genotypes, or make a reference ",
      "that follows this GWAS with `ld_reference(genotypes, variants = gwas)`.",
      class = "pgsbayes_ld_mismatch"
    )
  }
  check_ancestry(found, "the people of the LD reference")
  found$fst
}

whole_reference_group <- function(reference, gwas) {
  probes <- evenly(sort(gwas$variant), max_probes)
  new_groups(reference$people, probes, reference$variants$freq[probes])
}

check_ancestry <- function(found, whom) {
  if (isTRUE(found$fst > same_ancestry)) {
    refuse_ancestry(
      "The GWAS does not have the ancestry of ", whom, ", going by its ", found$basis,
      ": they are an Fst of ", signif(found$fst, 2), " apart."
    )
  }
}

refuse_ancestry <- function(...) {
  abort(
    ..., " Pass `ld =` a panel of the GWAS's own ancestry, whoever is to be scored, or a panel of ",
    "many ancestries, such as all of 1000 Genomes, in which the GWAS will find its people.",
    class = "pgsbayes_ld_mismatch"
  )
}

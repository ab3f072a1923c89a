# A DS with no GT beside it does not say whether a haploid genotype runs from 0 to 1 or from 0 to 2.
# The values do: only the first scale has whole ones, and only the second goes above 1.

# For each person, what they show at any of some variants, as SexSign in src/score/sexes.h lists it.
sex_signs <- function(source, rows) {
  signs <- cpp_sex_signs(source, evenly(rows, 300))
  bits <- c(called = 1L, haploid = 2L, heterozygous = 4L, above_one = 8L, no_ploidy = 16L)
  lapply(bits, \(bit) bitwAnd(signs, bit) > 0)
}

with_diploid_scale <- function(source, handle) {
  names <- cpp_source_chromosomes(source)
  kinds <- haploid_chromosomes(names)
  # In other species, 24 and 26 are autosomes, and a few people may well have no homozygote there.
  kinds[matches("2[46]$", names)] <- NA
  if (all(is.na(kinds))) {
    return(source)
  }
  rows <- seq_len(source_dim(source)[2])
  kind <- kinds[cpp_chromosome_indexes(source, rows)]
  region <- par_region(source_variants(source, columns = "pos")$pos) * (kind == "X")
  is_male <- source_sex(source, handle) %in% 1
  # A stretch of X that is pseudo-autosomal in one genome build only is judged on its own.
  for (group in split(rows, list(kind, replace(region, region %in% c(1, 4), NA)), drop = TRUE)) {
    signs <- sex_signs(source, group)
    haploid <- signs$no_ploidy & (is_male | kind[group[1]] != "X")
    if (any(signs$heterozygous[haploid]) && !any(signs$above_one[haploid])) {
      source <- cpp_mark_haploid(source, group, haploid)
    }
  }
  source
}

# Someone of unknown sex who has ones on X and nothing higher may be a male on the first scale. A
# cohort with males on the second has far fewer heterozygotes than its frequencies predict.
check_x_scale <- function(source, rows, sex) {
  signs <- sex_signs(source, rows)
  doubtful <- is.na(sex) & signs$no_ploidy & signs$heterozygous & !signs$above_one
  if (mean(doubtful) < 0.1) {
    return(invisible())
  }
  moments <- source_moments(source, evenly(rows, 300))
  if (sum(moments$variance - 1.25 * heterozygosity(moments$freq), na.rm = TRUE) < 0) {
    abort(
      "The VCF has DS but no GT on X, so it does not say whether a dosage of 1 is a male's only ",
      "copy or one of a female's two. Say who is male with `open_genotypes(sex = )`."
    )
  }
}

# Whether intervals and variants are on one genome build. Nothing in an interval says so, and on the
# wrong build it would quietly annotate other variants.

# The lengths of the human chromosomes, from the Genome Reference Consortium.
chromosome_lengths <- cbind(
  GRCh37 = c(
    249250621, 243199373, 198022430, 191154276, 180915260, 171115067, 159138663, 146364022,
    141213431, 135534747, 135006516, 133851895, 115169878, 107349540, 102531392, 90354753,
    81195210, 78077248, 59128983, 63025520, 48129895, 51304566, 155270560
  ),
  GRCh38 = c(
    248956422, 242193529, 198295559, 190214555, 181538259, 170805979, 159345973, 145138636,
    138394717, 133797422, 135086622, 133275309, 114364328, 107043718, 101991189, 90338345,
    83257441, 80373285, 58617616, 64444167, 46709983, 50818468, 156040895
  )
)
rownames(chromosome_lengths) <- c(1:22, "X")

other_builds <- c(
  CHM13 = "chm13(v2)?", GRCm37 = "mm9", GRCm38 = "mm10|grcm38", GRCm39 = "mm39|grcm39"
)

# The build that free text names, or NULL if it names none or several. A bare number is no name.
named_build <- function(text) {
  text <- replace_bytes("to(?=hg|grc|mm)", " ", lower_case(as.character(text)))
  text <- replace_bytes("(?<=grch|ncbi|build)[ _]", "", text)
  words <- unlist(strsplit(text, "[^a-z0-9]+", perl = TRUE, useBytes = TRUE))
  words <- words[matches("[a-z]", words)]
  named <- Filter(\(x) any(matches(paste0("^(", x, ")$"), words)), c(human_builds, other_builds))
  if (length(named) == 1) names(named)
}

# The builds that positions may be on: the one `named`, unless they rule it out, or else the human
# ones whose chromosomes are long enough. Empty for another species.
possible_builds <- function(chr, pos, named) {
  spellings <- unique(chr)
  keys <- common_chromosomes(spellings, character())$ours
  row <- match(keys, rownames(chromosome_lengths))[match(chr, spellings)]
  fits <- apply(chromosome_lengths, 2, function(lengths) !any(pos > lengths[row], na.rm = TRUE))
  ruled_out <- any(fits) && isTRUE(named %in% names(fits)[!fits])
  if (is.null(named) || ruled_out) names(fits)[fits] else named
}

# Of the variants' one or two placements, the one on the build of the `regions`.
choose_placement <- function(placements, regions, source) {
  named <- named_build(source$name) %||% named_build(source$file$preamble) %||%
    named_build(basename(source$path %||% ""))
  # An interval that was widened may end past its chromosome.
  builds <- possible_builds(regions$chr, regions$start, named)
  fitting <- Filter(function(placement) may_share_build(builds, placement$builds), placements)
  if (length(fitting) == 1) {
    return(fitting[[1]])
  }
  if (length(fitting) == 2) {
    abort(
      "The GWAS has positions on two genome builds, and it is not clear which of them suits ",
      source$label, ". Put its build in its name, as in `c(enhancer_hg19 = file)`. Or else drop ",
      "the GWAS's column `alt_pos`, and give intervals on the build of `pos`.",
      class = "pgsbayes_annotation_mismatch"
    )
  }
  ours <- placements[[1]]$builds
  evidence <- if (identical(builds, named)) "name or track line" else "positions"
  either <- function(x) if (length(x) == 0) "another build" else paste(x, collapse = " or ")
  abort(
    source$label, " is on ", either(builds), ", to judge by its ", evidence,
    ", but the GWAS is on ", either(ours), ". ", lift_advice(ours, builds),
    class = "pgsbayes_annotation_mismatch"
  )
}

# Variants that are too long for a human build cannot be judged. Nor can intervals that are, unless
# the variants' build is settled.
may_share_build <- function(intervals, variants) {
  any(intervals %in% variants) || length(variants) == 0 ||
    (length(intervals) == 0 && length(variants) > 1)
}

lift_advice <- function(from = NULL, to = NULL) {
  chain <- if (length(from) == 1 && length(to) == 1) paste0(from, "_to_", to) else "old_to_new"
  paste0(
    "Use annotations on the GWAS's build, or give the GWAS positions on theirs too: ",
    "`lift_over(read_sumstats(file), \"", chain, ".chain.gz\")`."
  )
}

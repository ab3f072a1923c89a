# Sources give every genotype on the diploid scale. X, Y and MT are summed apart from the rest, and
# each person's sums are then scaled to the copies that they count as.

# Splits a source's variants `rows` into `X`, `Y` and `MT`, leaving out the diploid ones. Each kind
# has its `rows`, the cohort's `freq` at each, and a `scale` for each person.
haploid_kinds <- function(source, rows, handle) {
  names <- cpp_source_chromosomes(source)
  kinds <- haploid_chromosomes(names)
  # The numbers in a matrix are the copies that its author meant.
  if (is_in_memory(handle)) kinds[kinds != "X"] <- NA
  if (all(is.na(kinds))) {
    return(list())
  }
  rows <- sort(unique(rows))
  chr <- cpp_chromosome_indexes(source, rows)
  on <- data.frame(row = rows, kind = kinds[chr], coded = grepl("[0-9]$", names)[chr])
  on <- on[!is.na(on$kind), ]
  on$pos <- source_variants(source, on$row, "pos")$pos
  on$par <- if (any(names_par(names))) rep(0L, nrow(on)) else par_region(on$pos)
  is_male <- find_males(source, on, handle)
  on <- cbind(on, tally_sexes(source, on$row, is_male))
  on <- on[!is_autosome(on) & !(on$kind == "X" & is_pseudoautosomal(on)), ]
  lapply(split(on, on$kind), haploid_kind, is_male, handle$male_x)
}

tally_sexes <- function(source, rows, is_male) {
  tally <- cpp_tally_sexes(source, rows, is_male, workers("Counting alleles"))
  moments <- c("called", "sum", "squares")
  colnames(tally) <- c(moments, paste0("male_", moments), "haploid", "diploid")
  as.data.frame(tally)
}

# A male's X is one chromosome to a female's two, whatever it counts as in the score.
haploid_kind <- function(on, is_male, male_x) {
  kind <- on$kind[1]
  share <- switch(kind, X = c(1, -0.5), Y = c(0, 1), MT = c(1, 0))
  weighed <- function(all, males) share[1] * all + share[2] * males
  freq <- weighed(on$sum, on$male_sum) / (2 * weighed(on$called, on$male_called))
  called <- if (kind == "Y") on$male_called else on$called
  scale <- switch(kind, X = ifelse(is_male, male_x / 2, 1), Y = is_male / 2, MT = 0.5)
  list(rows = on$row, freq = replace(freq, called < min_called, NA), scale = scale)
}

# Where sex is not given, a haploid call on X or any call on Y shows a male.
find_males <- function(source, on, handle) {
  sex <- source_sex(source, handle)
  if (!anyNA(sex)) {
    return(sex == 1)
  }
  signs <- function(where) sex_signs(source, on$row[where])
  is_x <- on$kind == "X"
  check_x_scale(source, on$row[is_x & on$par == 0], sex)
  x <- signs(is_x)
  seems_male <- if (any(x$haploid)) x$haploid else signs(on$kind == "Y")$called
  is_guesswork <- all(handle$male_x == 1, any(is_x), is.na(sex), !x$haploid)
  if (is_guesswork && !all(seems_male | signs(is_x & on$par == 0)$heterozygous)) {
    abort(
      "`male_x = 1` needs to know who is male, but the genotypes give neither sex nor haploid ",
      "calls. Give it with `open_genotypes(sex = )`."
    )
  }
  ifelse(is.na(sex), seems_male, sex == 1)
}

# In other species, 23 to 26 are autosomes.
is_autosome <- function(on) {
  autosome <- logical(nrow(on))
  for (kind in unique(on$kind[on$coded])) {
    at <- on$coded & on$kind == kind
    judged <- on[at & on$par == 0, ]
    autosome[at] <- if (kind == "MT") {
      any(on$pos[at] > 20000, na.rm = TRUE)
    } else {
      males_look_diploid(judged) ||
        (kind == "Y" && heterozygote_excess(judged$called, judged$sum, judged$squares) > 0)
    }
  }
  autosome
}

# For files that call all of X by that name. Neither the build nor the species is known, so the
# males' genotypes decide.
is_pseudoautosomal <- function(on) {
  is_x <- on$kind == "X"
  diploid <- on$diploid > on$haploid & any(on$haploid[is_x] > 0)
  for (region in setdiff(on$par[is_x], 0)) {
    at <- is_x & on$par == region
    excess <- heterozygote_excess(on$male_called[at], on$male_sum[at], on$male_squares[at])
    by_default <- region %in% c(1, 4) && all(on$haploid[at] == 0)
    diploid[at] <- diploid[at] | males_look_diploid(on[at, ]) | (excess == 0 && by_default)
  }
  diploid
}

# Whether males have two copies at the variants `on`, a tally of each one's `called`, `sum` and
# `squares`, the same for males alone, and its `haploid` calls. Imputation draws a haploid dosage
# towards the middle, where it passes for a heterozygote, but males then still vary twice as much
# as females do.
males_look_diploid <- function(on) {
  sum(on$haploid) <= sum(on$diploid) && !males_vary_twice(on) &&
    heterozygote_excess(on$male_called, on$male_sum, on$male_squares) > 0
}

males_vary_twice <- function(on) {
  variance <- function(called, sum, squares) {
    sum(squares - sum^2 / called, na.rm = TRUE) / sum(pmax(called - 1, 0))
  }
  males <- variance(on$male_called, on$male_sum, on$male_squares)
  females <- variance(
    on$called - on$male_called, on$sum - on$male_sum, on$squares - on$male_squares
  )
  diploid <- mean(heterozygosity(on$male_sum / (2 * on$male_called)), na.rm = TRUE)
  # By chance, the log of a variance errs by about 1 / sqrt(its number of values).
  exceeds <- function(ratio, values) isTRUE(log(ratio) > max(log(2) / 2, 4 / sqrt(values)))
  values <- c(sum(on$male_called), sum(on$called - on$male_called))
  is_imputed <- any(on$male_squares %% 1 != 0)
  is_imputed && (exceeds(males / females, min(values) / 2) || exceeds(males / diploid, values[1]))
}

# The axes of genome-wide structure among `people`, as orthonormal, centred columns; none in a
# homogeneous cohort. `variants` are in genome order. An axis is found in the first half of the
# genome and counts only if it also explains variance throughout the second, which local LD cannot.
structure_axes <- function(source, people, variants, most = 32) {
  none <- matrix(0, length(people), 0)
  halves <- distant_halves(source, variants)
  if (is.null(halves) || length(people) < 20) {
    return(none)
  }
  most <- min(most, length(people) %/% 10)
  axes <- confirmed_axes(source, people, halves, most)
  if (ncol(axes) == 0) none else sharpen_axes(source, people, halves, axes)
}

# Everyone's place on the axes of structure, which a few thousand people are enough to find.
cohort_structure <- function(source, variants = genome_rows(source), most = 10) {
  everyone <- seq_len(source_dim(source)[1])
  people <- scattered(everyone, 4000)
  axes <- structure_axes(source, people, variants, most)
  if (ncol(axes) == 0) {
    return(matrix(0, length(everyone), 0))
  }
  calls <- load_thinned(source, people, variants, 20000)
  extend_axes(source, calls, axes, people)
}

# Beyond this many base pairs, LD within a population is taken to have ended.
ld_reach <- 5e6

distant_halves <- function(source, variants) {
  variants <- evenly(variants, 40000)
  places <- source_variants(source, variants, c("chr", "pos"))
  kept <- autosomal(places$chr)
  variants <- variants[kept]
  chr <- places$chr[kept]
  pos <- places$pos[kept]
  last <- length(variants) %/% 2
  if (last == 0) {
    return(NULL)
  }
  after <- seq_along(variants) - last
  near <- if (isTRUE(pos[last] > 0)) {
    chr %in% chr[last] & (is.na(pos) | abs(pos - pos[last]) < ld_reach)
  } else {
    chr %in% chr[last] & after < max(last / 4, 100)
  }
  second <- variants[after > 0 & !near]
  if (length(second) >= 2 * test_blocks) list(first = variants[seq_len(last)], second = second)
}

test_blocks <- 8

confirmed_axes <- function(source, people, halves, most) {
  first <- load_thinned(source, people, halves$first, 2000)
  second <- load_thinned(source, people, halves$second, 1200)
  find <- function(count, steps) {
    axes <- principal_axes(first, count, steps)$vectors
    axes <- axes[, explains_far_variants(second, axes), drop = FALSE]
    if (ncol(axes) < 2) {
      return(axes)
    }
    # Two axes may each mix one true axis with local LD. The rotation gathers it into one.
    axes <- axes %*% svd(sum_by_variant(second, axes), nu = 0, nv = ncol(axes))$v
    axes[, explains_far_variants(second, axes), drop = FALSE]
  }
  axes <- find(8, 3)
  if (ncol(axes) > 0) axes <- find(32, 12)
  axes[, seq_len(min(ncol(axes), most)), drop = FALSE]
}

# By chance an axis explains 1/n of a variant's variance. It passes by explaining twice that in
# three quarters of the blocks, and about as much in those as in the rest.
explains_far_variants <- function(calls, axes) {
  used <- which(calls$usable)
  if (length(used) < 2 * test_blocks || ncol(axes) == 0) {
    return(logical(ncol(axes)))
  }
  gain <- sum_by_variant(calls, axes)[used, , drop = FALSE]^2
  gain <- gain * (nrow(axes) - 1) / calls$sum_squares[used]
  block <- ceiling(seq_along(used) * test_blocks / length(used))
  means <- rowsum(gain, block) / tabulate(block)
  low <- apply(means, 2, function(x) sort(x)[test_blocks / 4 + 1])
  passed <- low > 2 & low > colMeans(means) / 4
  if (any(passed)) passed & colMeans(means) > chance_gain(calls, nrow(axes)) else passed
}

# What a random axis exceeds once in 100,000 times. LD among the variants raises it, by lowering
# their effective number, which is measured with a few axes that follow no pattern.
chance_gain <- function(calls, people) {
  probes <- matrix((1e4 * sin(seq_len(8 * people)^2)) %% 1 - 0.5, people)
  probes <- gram_product(calls, orthonormal(probes))
  effective <- max(sum(calls$sum_squares)^2 / (people * mean(colSums(probes^2))), 1)
  stats::qchisq(1e-5, effective, lower.tail = FALSE) / effective
}

# Passing the axes from one half to the other, with more variants, washes out their local LD.
sharpen_axes <- function(source, people, halves, axes) {
  first <- load_thinned(source, people, halves$first, 10000)
  second <- load_thinned(source, people, halves$second, 10000)
  from_second <- orthonormal(gram_product(second, axes))
  from_first <- gram_product(first, from_second)
  orthonormal(from_first + gram_product(second, orthonormal(from_first)))
}

# Gram-Schmidt: each column keeps its sign.
orthonormal <- function(x) {
  parts <- qr(x)
  kept <- seq_len(parts$rank)
  sweep(qr.Q(parts)[, kept, drop = FALSE], 2, sign(diag(parts$qr))[kept], "*")
}

# The axes of genome-wide structure among `people`, as orthonormal, centred columns; none in a
# homogeneous cohort. `variants` are in genome order. An axis is found in the first half of the
# genome and counts only if it also explains variance in the second, which local LD cannot.
structure_axes <- function(source, people, variants, most = max_axes) {
  none <- matrix(0, length(people), 0)
  halves <- distant_halves(source, variants)
  if (is.null(halves) || length(people) < min_group_people) {
    return(none)
  }
  axes <- confirmed_axes(source, people, halves)
  axes <- axes[, seq_len(min(ncol(axes), most, length(people) %/% min_group_people)), drop = FALSE]
  if (ncol(axes) == 0) none else sharpen_axes(source, people, halves, axes)
}

max_axes <- 32

# Everyone's place on the axes of structure, which a few thousand people are enough to find.
cohort_structure <- function(source, variants = genome_rows(source), most = 10) {
  everyone <- seq_len(source_dim(source)[1])
  people <- scattered(everyone, max_panel_people)
  axes <- structure_axes(source, people, variants, most)
  if (ncol(axes) == 0) {
    return(matrix(0, length(everyone), 0))
  }
  calls <- load_thinned(source, people, variants, max_probes)
  extend_axes(source, calls, axes, people)
}

# The two halves of the genome, but for the stretch between them that LD might bridge.
distant_halves <- function(source, variants) {
  variants <- evenly(variants, 2 * max_probes)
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
  bridged <- if (isTRUE(pos[last] > 0)) {
    is.na(pos) | abs(pos - pos[last]) < longest_ld
  } else {
    after < min_probes | last < 2 * min_probes
  }
  second <- variants[after > 0 & !(chr %in% chr[last] & bridged)]
  if (length(second) > 0) list(first = variants[seq_len(last)], second = second)
}

confirmed_axes <- function(source, people, halves, variants = 2000) {
  first <- load_thinned(source, people, halves$first, variants)
  second <- load_thinned(source, people, halves$second, variants)
  axes <- principal_axes(first, max_axes, max_steps = 12)$vectors
  used <- which(second$usable)
  if (length(used) == 0 || ncol(axes) == 0) {
    return(axes[, 0, drop = FALSE])
  }
  # An axis's correlation with each variant, on a scale where chance gives a variance of 1.
  links <- sum_by_variant(second, axes)[used, , drop = FALSE] *
    sqrt((length(people) - 1) / second$sum_squares[used])
  # It must explain twice that of a typical variant, which a region of LD cannot.
  delayedAssign("chance", chance_gain(second, length(people)))
  is_confirmed <- function(links) {
    apply(links^2, 2, function(gain) typical_variance(gain) > 2 && mean(gain) > chance)
  }
  kept <- which(is_confirmed(links))
  axes <- axes[, kept, drop = FALSE]
  if (length(kept) < 2) {
    return(axes)
  }
  # Two axes may each mix one true axis with local LD. The rotation gathers it into one.
  rotation <- svd(links[, kept], nu = 0)$v
  axes %*% rotation[, is_confirmed(links[, kept] %*% rotation), drop = FALSE]
}

# What no random axis exceeds. LD among the variants raises it, by lowering
# their effective number, which is measured with a few axes that follow no pattern.
chance_gain <- function(calls, people) {
  probes <- matrix((1e4 * sin(seq_len(max_axes * people)^2)) %% 1 - 0.5, people)
  probes <- gram_product(calls, orthonormal(probes))
  effective <- max(sum(calls$sum_squares)^2 / (people * mean(colSums(probes^2))), 1)
  stats::qchisq(stats::pnorm(-beyond_chance), effective, lower.tail = FALSE) / effective
}

# Passing the axes from one half to the other, with more variants, washes out their local LD.
sharpen_axes <- function(source, people, halves, axes) {
  first <- load_thinned(source, people, halves$first, max_probes / 2)
  second <- load_thinned(source, people, halves$second, max_probes / 2)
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

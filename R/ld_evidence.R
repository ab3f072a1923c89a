# What a GWAS says about the ancestry of its people, as two functions of the shares of some groups:
# * `misfit(shares)`: smooth, and about the Fst between the GWAS and that mix, plus a constant;
# * `fst(shares)`: that Fst, in a way that a minority of bad variants does not move. It is NA if
#   unknown.
# `basis` names what they rest on.
new_evidence <- function(basis, misfit, fst) list(basis = basis, misfit = misfit, fst = fst)

# The probes at which the GWAS has a `value`. Each study of a meta-analysis leaves out the variants
# that are rare in it, so only those that all groups have show its mix.
telling_probes <- function(value, groups) {
  large <- groups$freq[, groups$size >= min(min_panel_people, max(groups$size)), drop = FALSE]
  which(value > 0 & rowSums(is_rare(large)) == 0 & !is.na(rowSums(groups$freq)))
}

# Drift moves the angle of any frequency alike, by a variance of Fst / 2. Only minor frequencies are
# compared, so it does not matter which allele the GWAS's are of.
frequency_evidence <- function(gwas, groups) {
  angle <- function(freq) asin(sqrt(pmax(pmin(freq, 1 - freq), 0)))
  minor <- data.table::fcoalesce(as.double(gwas$freq), as.double(gwas$maf))
  minor <- pmin(minor, 1 - minor)
  at <- telling_probes(minor, groups)
  if (length(at) < min_probes) {
    return(NULL)
  }
  own <- angle(minor[at])
  freq <- groups$freq[at, , drop = FALSE]
  gaps <- function(shares) 2 * (own - angle(drop(freq %*% shares)))^2
  new_evidence(
    "allele frequencies", \(shares) mean(gaps(shares)), \(shares) typical_variance(gaps(shares))
  )
}

# 1 / (se sqrt(n)) is the SD of a variant's dosage, times a constant. Drift moves that by a variance
# of Fst (1 - 2f)^2.
error_evidence <- function(gwas, groups) {
  own <- 1 / (gwas$se * sqrt(if (all(is.na(gwas$n))) 1 else gwas$n))
  at <- telling_probes(own, groups)
  if (length(at) < min_probes || !isTRUE(stats::sd(own[at]) > 0)) {
    return(NULL)
  }
  own <- own[at]
  freq <- groups$freq[at, , drop = FALSE]
  spread <- function(freq) sqrt(pmax(2 * freq * (1 - freq), 0))
  lever <- mean((1 - 2 * freq %*% proportions(groups$size))^2)
  misfit <- function(shares) {
    theirs <- spread(drop(freq %*% shares))
    mean((own * sum(own * theirs) / sum(own^2) - theirs)^2) / lever
  }
  fst <- function(shares) {
    mix <- drop(freq %*% shares)
    lower <- abs(mix - 0.5) > stats::median(abs(mix - 0.5))
    gaps <- own / stats::median((own / spread(mix))[!lower]) - spread(mix)
    typical_variance((gaps / (1 - 2 * mix))[lower]^2)
  }
  # Errors that follow no group's frequencies are not per allele.
  chance <- max(0.1, beyond_chance / sqrt(length(at)))
  follows <- suppressWarnings(stats::cor(own, spread(freq))) > chance
  if (any(follows, na.rm = TRUE)) new_evidence("standard errors", misfit, fst)
}

# The z values of two variants in LD differ by a variance of 2 (1 - |r|), times a constant. Their
# differences are given long, Laplace tails, as some signs may be wrong. That ranks the groups, but
# gives no Fst: variants that were measured in different people differ just as ancestries do.
z_evidence <- function(gwas, groups) {
  if (is.null(groups$r)) {
    return(NULL)
  }
  pairs <- probe_pairs(length(groups$variant))
  strongest <- groups$r[cbind(seq_len(nrow(pairs)), max.col(abs(groups$r), "first"))]
  spread <- sqrt(groups$freq * (1 - groups$freq))
  of_pair <- function(x) matrix(x[pairs], ncol = 2)
  known <- !is.na(rowSums(of_pair(gwas$z + rowSums(spread))))
  # As many pairs as probes, from the most correlated.
  at <- utils::head(order(replace(-abs(strongest), !known, NA), na.last = NA), nrow(groups$freq))
  if (length(at) < min_probes) {
    return(NULL)
  }
  z <- of_pair(gwas$z)[at, ]
  gaps <- abs(z[, 1] - sign(strongest[at]) * z[, 2])
  one <- spread[pairs[at, 1], , drop = FALSE]
  other <- spread[pairs[at, 2], , drop = FALSE]
  covariance <- sign(strongest[at]) * groups$r[at, , drop = FALSE] * one * other
  correlation <- function(shares) {
    drop(covariance %*% shares / sqrt(1e-12 + one^2 %*% shares * other^2 %*% shares))
  }
  misfit <- function(shares) {
    spread <- sqrt(1 + near_duplicate - correlation(shares))
    log(mean(gaps / spread) + 1e-12) + mean(log(spread))
  }
  new_evidence("z values", misfit, function(shares) NA_real_)
}

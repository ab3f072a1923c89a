#' The model
#'
#' What [pgs()] and `pgs_weights(ld = )` assume, and what their intervals mean.
#'
#' @section Likelihood:
#' Let \eqn{b} be the GWAS estimates, \eqn{s} their standard errors and \eqn{R} the correlations
#' among variants. With \eqn{z = b/s}, and \eqn{u} each true effect over its standard error,
#' \deqn{z \sim N(Ru, R).} This needs no sample size. With a panel, \eqn{s^2 + b^2/n} stands
#' for \eqn{s^2} where \eqn{n} is known, which matters when one variant explains much of the trait.
#' The weights are the posterior means of \eqn{su}.
#'
#' @section Priors:
#' Under [prior_normal()] the posterior of \eqn{u} is normal, with precision
#' \eqn{R + \mathrm{diag}(s^2/\tau^2)}{R + diag(s^2 / tau^2)}. With \eqn{R = I} that is
#' [pgs_posterior()]. For an exact correlation matrix it is computed exactly.
#'
#' Under [prior_mixture()] an effect is zero, or comes from one of up to seven normals. Their
#' variances rise about fourfold, from that of one estimate's error to that of the largest signal,
#' and are proportional to \eqn{(2f(1 - f))^\alpha}. The shares have a Dirichlet(0.2) prior and
#' \eqn{\alpha} an N(-0.5, 0.5^2) prior. A trait with effects everywhere shows as a polygenicity
#' near 0.1, since many tiny effects cannot be told from fewer small ones.
#'
#' Other than in the exact case, two Gibbs chains run 100 sweeps to burn in and 200 more, or up to
#' four times as many with under 10,000 variants. Means are Rao-Blackwellised. Each person's SD
#' comes from 100 or more draws, so it has a Monte Carlo error of about 7%. A large genome is fitted
#' in batches of chromosomes, each of which learns the mixture anew.
#'
#' @section When LD comes from a panel:
#' * **Noise.** A panel's correlations have errors, and [ld_reference()] tapers them. A residual z
#'   is given the variance \eqn{1 + (1/n + 1.2 t) u'Ru}, for a panel of \eqn{n} people, the mean
#'   squared correlation \eqn{t} that the taper discards, and the effects nearby. A small ridge is
#'   added to \eqn{R}, more for rare alleles.
#' * **A panel's correlation matrix.** Its weakest entries give \eqn{n}. It is exact unless a taper,
#'   or more noise, raises the log likelihood of the 800 z values around the strongest by over 7.
#'   It is then tapered and its noise is allowed for. The other checks need genotypes.
#' * **Unequal samples.** A variant's sample size relative to its neighbours is read from its
#'   standard error and frequency. One with a smaller sample borrows strength from its seven closest
#'   partners in LD. One with under a quarter of the sample is set aside.
#' * **Contradictions.** Each z is predicted from the same partners. One that no plausible effect
#'   explains, as when a sign is wrong, is set aside. The typical excess error, the misfit (at least
#'   Fst), joins the ridge, so a panel of another ancestry shrinks more. A misfit over 0.6, or
#'   contradictions in over 15% of variants, is an error.
#' * **Structure.** LD is measured within ancestries. If the z values follow the panel's principal
#'   components all over the genome, the GWAS was not adjusted for them, and that part is taken out.
#'   Where eight or more components show families, it is put back once for the whole genome, as it
#'   predicts relatives well, and no intervals are given.
#'
#' @section What an interval covers:
#' The part of a person's genetic value that the fitted variants capture, relative to the centre of
#' the score. It does not cover causal variants that they fail to tag, the environment, or the trait
#' itself. It assumes that the GWAS is free of confounding, that the people scored were not in it,
#' and that they share its ancestry. See [pgs_score()] for the check that withholds intervals, and
#' `vignette("ld")` for an example.
#'
#' @name pgs_model
NULL

#' The model
#'
#' What [pgs()] and `pgs_weights(ld = )` assume, and what their intervals mean.
#'
#' @section Likelihood:
#' Let \eqn{s} be the standard errors that a GWAS's full sample gives, \eqn{z} its estimates and
#' \eqn{u} the true effects, each over \eqn{s}, and \eqn{R} the correlations among variants. Then
#' (Zhu and Stephens 2017)
#' \deqn{z \sim N\{(R + D)u,\; (\sigma^2 + \phi\, u'Ru)(R + D + E)\}.}{
#' z ~ N((R + D) u, (sigma^2 + phi u'Ru) (R + D + E)).}
#' The weights are the posterior means of \eqn{su}. The other terms are errors:
#'
#' * \eqn{\sigma^2}, the scale of z, which genomic control lowers and confounding raises. It is
#'   estimated from the contrasts, and then from the residuals of each draw. One that is within
#'   its error of 1 is drawn towards that.
#' * \eqn{\phi}, the variance of the error in one correlation, from the panel's size and what its
#'   taper discards. Here \eqn{u'Ru} is of the effects nearby, by moments.
#' * \eqn{D}, a ridge against large effects that cancel only in the panel. It is small, but for
#'   variants that are rare there or imputed worse than others, and larger where z is small.
#' * \eqn{E}, a variant's own noise, from a smaller sample, poor imputation or misfit. It is read
#'   from its standard error, frequency, `n` and `info`, and from the contrasts.
#'
#' A *contrast* is a z less its prediction from up to seven partners: the variants nearby that
#' together predict it best. Signal mostly cancels in it, so the contrasts' variances show the
#' errors. Each also gives the chance that its variant is sound, reversed or outlying (compare Zou
#' et al. 2022), and one that is more likely bad than sound is set aside. None of this depends on
#' the seed. A whole run of reversed signs agrees with itself, and is not found.
#'
#' Where \eqn{E} matters, the sampler replaces a residual by its best linear estimate from itself
#' and its partners. A variant that one study lacks is imputed there in the same way.
#'
#' Studies that share people have errors that correlate by \eqn{cR}. One \eqn{c} for each pair is
#' learned from their residuals, so people should be shared alike all over the genome. Large studies
#' that share a panel share its errors too, which adds to \eqn{c}. One that repeats the earlier
#' studies' people adds only the variants that they lack.
#'
#' LD is measured within ancestries. If the z values follow the panel's principal components all
#' over the genome, the GWAS was not adjusted for them, and that part is taken out. Where eight or
#' more components show families, it is put back, as it predicts relatives well, and no intervals
#' are given. A mixed-model GWAS should leave each chromosome out of its own kinship: if it does
#' not, its effects are too small and partly cancelled, which its z values do not show.
#'
#' @section Priors:
#' Under [prior_normal()] with an exact matrix, \eqn{u} is normal with precision
#' \eqn{R + \mathrm{diag}(s^2/\tau^2)}{R + diag(s^2 / tau^2)}, which is computed exactly, with none
#' of the errors above. With \eqn{R = I} that is [pgs_posterior()].
#'
#' Under [prior_mixture()] an effect is zero, or comes from one of eight normals (Lloyd-Jones et al.
#' 2019). Their variances rise by even factors, from that of one estimate's error to nearly that of
#' the largest signal, and are proportional to \eqn{(2f(1 - f))^\alpha}, where \eqn{\alpha} has an
#' N(-0.5, 0.5^2) prior. The log odds of an effect are linear in the annotations, whose coefficients
#' have Cauchy priors. Many tiny effects cannot be told from fewer small ones, so a trait with
#' effects everywhere shows a polygenicity near 0.1.
#'
#' With several studies, a variant's effects are multivariate normal, with one covariance for the
#' genome. It has an effect in all studies of the trait or in none, and in a related trait as well,
#' instead or not at all. Effects that spread over 1.25 times more or less widely than the first
#' study's are taken to be in other units, and converted.
#'
#' @section Computation:
#' The prior's parameters maximise their marginal posterior, by Newton steps between Gibbs sweeps
#' (Gu and Kong 1998). There is one prior for the genome. In a large one it is learned on evenly
#' chosen chromosomes, with 20,000 variants or more for each parameter, up to about a million.
#'
#' Two chains then sample each chromosome, and control variates take most of the noise out of their
#' means (Dellaportas and Kontoyiannis 2012). They run until the Monte Carlo error is under 0.3% of
#' the score's variance, so that two seeds give scores that correlate at 0.997 or more. That error
#' includes what cancels only in the panel. Each person's SD comes from 100 or more draws, and has a
#' Monte Carlo error of about 8%. The result depends on [set.seed()], and not on the number of
#' threads or the memory limit.
#'
#' @section What an interval covers:
#' A person's genetic value, relative to the mean of their own population. It does not cover the
#' environment, the trait itself, or causal variants that the fitted ones fail to tag in the GWAS's
#' own people. It assumes that the people scored were not in the GWAS, and that confounding has not
#' mimicked effects. [pgs_score()] says how it widens for people unlike the GWAS's, and when it is
#' withheld.
#'
#' @references
#' Dellaportas and Kontoyiannis (2012). Control variates for estimation based on reversible Markov
#' chain Monte Carlo samplers. *Journal of the Royal Statistical Society B* 74, 133.
#'
#' Gu and Kong (1998). A stochastic approximation algorithm with Markov chain Monte-Carlo method for
#' incomplete data estimation problems. *PNAS* 95, 7270.
#'
#' Lloyd-Jones et al. (2019). Improved polygenic prediction by Bayesian multiple regression on
#' summary statistics. *Nature Communications* 10, 5086.
#'
#' Zhu and Stephens (2017). Bayesian large-scale multiple regression with summary statistics from
#' genome-wide association studies. *Annals of Applied Statistics* 11, 1561.
#'
#' Zou, Carbonetto, Wang and Stephens (2022). Fine-mapping from summary data with the "Sum of Single
#' Effects" model. *PLoS Genetics* 18, e1010299.
#' @name pgs_model
NULL

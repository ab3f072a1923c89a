#' The posterior of one effect
#'
#' Shrinks each estimate towards zero under the prior \eqn{N(0, \tau^2)}. With estimate \eqn{b} and
#' standard error \eqn{s}, the shrinkage factor is \eqn{\kappa = \tau^2 / (\tau^2 + s^2)}, the
#' posterior mean is \eqn{\kappa b} and the posterior variance is \eqn{\kappa s^2}.
#'
#' @param beta Effect estimates.
#' @param se Their standard errors, above 0.
#' @param tau The prior SD of an effect, in the units of `beta`. `Inf` leaves the estimates
#'   unshrunk. 0 gives the limit as `tau` shrinks: a weight of 0, and `prob_positive` of 0.5.
#'   Each of the three has one value, or one for each variant.
#' @param level The probability that the interval holds.
#' @return A data frame with a row for each variant: `kappa`, `weight` (the posterior mean),
#'   `post_sd`, the interval's `lower` and `upper` ends, and `prob_positive`.
#' @seealso [pgs_weights()] for a whole GWAS.
#' @examples
#' pgs_posterior(beta = 0.09, se = 0.03, tau = 0.06)
#' pgs_posterior(beta = 0.09, se = 0.03, tau = c(0, 0.03, Inf))
#' @export
pgs_posterior <- function(beta, se, tau, level = 0.95) {
  check_given()
  check_numbers(beta, "beta", is.finite, "finite")
  check_numbers(se, "se", function(x) x > 0 & x < Inf, "finite and above 0")
  check_numbers(tau, "tau", function(x) x >= 0, "0 or more")
  check_level(level)
  sizes <- lengths(list(beta = beta, se = se, tau = tau))
  rows <- c(sizes[sizes != 1], 1)[1]
  odd <- names(sizes)[sizes != 1 & sizes != rows]
  if (length(odd) > 0) {
    abort(
      "`", odd[1], "` has length ", sizes[[odd[1]]], ", but `", names(rows), "` has length ", rows,
      ". Give one value, or one for each variant."
    )
  }
  list2DF(cpp_normal_posterior(beta, se, tau, rows, interval_reach(level), workers("Shrinking")))
}

interval_reach <- function(level) stats::qnorm((1 - level) / 2, lower.tail = FALSE)

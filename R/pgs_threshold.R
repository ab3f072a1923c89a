#' Hard-thresholded weights
#'
#' The classical alternative to shrinkage, for comparison: keep the estimates that are significant
#' as they are, and give the rest no weight. The kept ones suffer from the winner's curse, and there
#' is no posterior SD. No variants are clumped.
#'
#' @inheritParams pgs_weights
#' @param p The largest two-sided p-value to keep, as computed from `beta` and `se`.
#' @return Weights as from [pgs_weights()], with a row for every variant. `kappa` is 1 or 0.
#' @examples
#' gwas <- data.frame(beta = c(0.10, -0.06, 0.02), se = c(0.04, 0.08, 0.02))
#' pgs_threshold(gwas, p = 0.05)
#' @export
pgs_threshold <- function(sumstats, p, effects = c("allele", "standardized")) {
  check_given()
  check_number(p, "p", function(x) x > 0 && x <= 1, "above 0 and at most 1")
  effects <- check_choice(effects, "effects", c("allele", "standardized"))
  study <- convert_study(new_study(sumstats, effects), needs_frequencies = FALSE)
  numbers <- study_numbers(study)
  kappa <- as.numeric(abs(numbers$beta / numbers$se) >= stats::qnorm(p / 2, lower.tail = FALSE))
  fit <- list(
    prior = "threshold", alpha = 0, estimated = FALSE, coefficients = c(p = p), joint = FALSE
  )
  new_weights(study, list(kappa = kappa, weight = kappa * numbers$beta), fit)
}

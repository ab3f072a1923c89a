# How often the 95% interval of auc_gain holds the true gain, beside DeLong's for the same fits.
#
#   Rscript auc_gain.R [repeats = 1000]
repeats <- as.numeric(c(commandArgs(trailingOnly = TRUE), 1000)[1])
set.seed(1)

# The score is correlated with age. With "curved", the model that is fitted is wrong about age.
simulate <- function(n, effect, covariate) {
  age <- if (covariate == "two values") sample(c(-1, 1), n, TRUE) else rnorm(n)
  score <- 0.2 * age + rnorm(n)
  risk <- plogis(-1.8 + 0.8 * age - (covariate == "curved") * 0.3 * age^2 + effect * score)
  data.frame(id = seq_len(n), age, score, risk, ill = runif(n) < risk)
}

true_gain <- function(effect, covariate) {
  if (effect == 0) {
    return(0)
  }
  people <- simulate(5e5, effect, covariate)
  auc <- function(formula) {
    rank <- (rank(predict(glm(formula, quasibinomial, people))) - 0.5) / nrow(people)
    0.5 + mean(people$risk * (rank - 0.5)) / (mean(people$risk) * (1 - mean(people$risk)))
  }
  auc(risk ~ age + score) - auc(risk ~ age)
}

cover <- function(effect, covariate, n) {
  truth <- true_gain(effect, covariate)
  found <- replicate(repeats, {
    people <- simulate(n, effect, covariate)
    result <- suppressMessages(pgsbayes::pgs_evaluate(people, people, "ill", "age"))
    ours <- unlist(result[result$metric == "auc_gain", c("lower", "upper")])
    roc <- function(formula) {
      pROC::roc(people$ill, predict(glm(formula, binomial, people)), direction = "<", quiet = TRUE)
    }
    delong <- pROC::roc.test(roc(ill ~ age + score), roc(ill ~ age))$conf.int
    c(
      covers = ours[[1]] <= truth && truth <= ours[[2]], above_0 = ours[[1]] > 0,
      delong_covers = delong[1] <= truth && truth <= delong[2], delong_above_0 = delong[1] > 0
    )
  })
  data.frame(covariate, n, effect, gain = signif(truth, 2), t(rowMeans(found)))
}

cases <- expand.grid(
  effect = c(0, 0.1, 0.25, 0.6), covariate = c("normal", "two values", "curved"), n = 1000,
  stringsAsFactors = FALSE
)
print(do.call(rbind, do.call(Map, c(list(cover), cases))), digits = 3, row.names = FALSE)

# Draws the README's figure. With pgsbayes and ggplot2 installed, run from the top of the
# repository: Rscript data-raw/readme_figure.R
library(ggplot2)
study <- function(file) system.file("extdata", file, package = "pgsbayes")
set.seed(1)
scores <- pgsbayes::pgs(study("gwas.tsv.gz"), study("cohort.bed"))$scores
people <- merge(scores, read.delim(study("outcomes.tsv")))
held <- with(people, mean(lower < genetic_value & genetic_value < upper))
shown <- people[order(people$score), ][seq(10, 1000, by = 20), ]
shown$percentile <- seq(1, 99, by = 2)

series <- c("Score, with its 95% interval", "True genetic value")
figure <- ggplot(shown, aes(percentile)) +
  geom_linerange(aes(ymin = lower, ymax = upper), colour = "#56B4E9", linewidth = 0.9) +
  geom_point(aes(y = score, colour = series[1], shape = series[1])) +
  geom_point(aes(y = genetic_value, colour = series[2], shape = series[2]), stroke = 0.8) +
  scale_colour_manual(NULL, values = c("#0072B2", "#D55E00")) +
  scale_shape_manual(NULL, values = c(16, 4)) +
  labs(
    x = "Percentile of the score", y = "SDs of the trait",
    caption = sprintf("50 of 1,000 simulated people. Of all intervals, %.0f%% hold.", 100 * held)
  ) +
  theme_classic() +
  theme(legend.position = "top", legend.justification = "left")
ggsave("man/figures/intervals.png", figure, width = 7.5, height = 3, dpi = 110)

# The joint posterior beside LDpred2-auto, and its calibration, with two threads each.
#
#   Rscript joint.R [folder = tempdir()] [replicates = 20] [seed = 1] [parts = peer,calibration]
#
# It simulates FOLDER/cohort.bed unless that exists, and needs PLINK 2 to split it: three quarters
# are the GWAS, 2,000 others the LD panel and the rest the target. "peer" needs bigsnpr.
arguments <- commandArgs(trailingOnly = TRUE)
arguments <- replace(c(tempdir(), "20", "1", "peer,calibration"), seq_along(arguments), arguments)
source(system.file("bench", "simulate.R", package = "pgsbayes"))
suppressMessages(library(pgsbayes))
dir.create(arguments[1], showWarnings = FALSE, recursive = TRUE)
setwd(arguments[1])
set.seed(as.integer(arguments[3]))

if (!file.exists("cohort.bed")) simulate_cohort("cohort", 20000, 5, 3800)
people <- read.table("cohort.fam")[1:2]
studied <- seq_len(0.75 * nrow(people))
rest <- setdiff(seq_len(nrow(people)), studied)
parts <- list(panel = rest[1:2000], small = rest[1:500], target = head(rest[-(1:2000)], 3000))
for (part in names(parts)) {
  write.table(
    people[parts[[part]], ], "keep.txt", quote = FALSE, row.names = FALSE, col.names = FALSE
  )
  stopifnot(
    system2("plink2", c("--bfile cohort --keep keep.txt --make-bed --silent --out", part)) == 0
  )
}

seconds <- function(expr) system.time(expr)[["elapsed"]]

judge <- function(weights, value) {
  scores <- suppressMessages(pgs_score(weights, "target.bed", center = TRUE))
  truth <- value[parts$target] - mean(value[parts$target])
  c(
    r2 = cor(scores$score, truth)^2, slope = cov(scores$score, truth) / var(scores$score),
    coverage = mean(scores$lower < truth & truth < scores$upper)
  )
}

fit <- function(gwas, ld) suppressMessages(pgs_weights(gwas, prior_mixture(), ld))

# As the authors' tutorial has it: a 3 cM window, 30 chains, and their filters of variants and
# chains.
ldpred2_ld <- function() {
  panel <- bigsnpr::bed("panel.bed")
  blocks <- lapply(split(seq_len(ncol(panel)), panel$map$chromosome), function(on) {
    block <- bigsnpr::bed_cor(
      panel, ind.col = on, size = 0.003, infos.pos = panel$map$genetic.dist[on], ncores = 2
    )
    block@x[is.nan(block@x)] <- 0
    block
  })
  corr <- bigsparser::as_SFBM(blocks[[1]], compact = TRUE)
  for (block in blocks[-1]) corr$add_columns(block, nrow(corr))
  list(
    corr = corr, ids = panel$map$marker.ID,
    score = unlist(lapply(blocks, \(x) Matrix::colSums(x^2)))
  )
}

ldpred2_fit <- function(gwas, ld) {
  gwas <- gwas[gwas$n > 0.7 * max(gwas$n), ]
  at <- match(gwas$id, ld$ids)
  h2 <- bigsnpr::snp_ldsc(
    ld$score[at], length(ld$ids), (gwas$beta / gwas$se)^2, gwas$n, blocks = NULL
  )[["h2"]]
  chains <- bigsnpr::snp_ldpred2_auto(
    ld$corr, data.frame(beta = gwas$beta, beta_se = gwas$se, n_eff = gwas$n), ind.corr = at,
    h2_init = max(h2, 0.01),
    vec_p_init = bigsnpr::seq_log(1e-4, 0.2, 30), allow_jump_sign = FALSE, shrink_corr = 0.95,
    ncores = 2
  )
  spread <- sapply(chains, function(chain) diff(range(chain$corr_est)))
  kept <- which(spread > 0.95 * quantile(spread, 0.95, na.rm = TRUE))
  cbind(gwas[1:5], weight = rowMeans(sapply(chains[kept], `[[`, "beta_est")))
}

ld_seconds <- seconds(ld <- ld_reference("panel.bed"))
small <- ld_reference("small.bed")

if (grepl("peer", arguments[4])) {
  options(bigstatsr.check.parallel.blas = FALSE)
  peer_ld_seconds <- seconds(peer_ld <- ldpred2_ld())
  rows <- lapply(simulate_traits("cohort.bed", studied, trait_kinds$kind), function(trait) {
    ours <- median(replicate(3, seconds(fit(trait$gwas, ld))))
    theirs <- seconds(peer <- ldpred2_fit(trait$gwas, peer_ld))
    data.frame(
      trait = trait$kind, r2_ldpred2 = judge(peer, trait$value)[["r2"]],
      r2 = judge(fit(trait$gwas, ld), trait$value)[["r2"]],
      seconds_ldpred2 = theirs, seconds = ours, fit_ratio = theirs / ours,
      with_ld_ratio = (theirs + peer_ld_seconds) / (ours + ld_seconds)
    )
  })
  table <- do.call(rbind, rows)
  print(table, digits = 3)
  cat(
    sprintf(
      "LD: %.1f s against %.2f s. Mean gain in r2: %.1f%%\n", peer_ld_seconds, ld_seconds,
      100 * mean(table$r2 / table$r2_ldpred2 - 1)
    )
  )
}

if (grepl("calibration", arguments[4])) {
  kinds <- rep(trait_kinds$kind, as.integer(arguments[2]))
  figures <- sapply(simulate_traits("cohort.bed", studied, kinds), function(trait) {
    result <- c(
      judge(fit(trait$gwas, ld), trait$value),
      r2_panel_500 = judge(fit(trait$gwas, small), trait$value)[["r2"]], untyped_coverage = NA
    )
    if (trait$kind %in% c("sparse", "medium", "heavy", "powered")) {
      causal <- trait$effect$id[trait$effect$weight != 0]
      typed <- trait$gwas[!trait$gwas$id %in% causal[c(TRUE, FALSE)], ]
      result[["untyped_coverage"]] <- judge(fit(typed, ld), trait$value)[["coverage"]]
    }
    result
  })
  print(round(rowsum(t(figures), kinds, reorder = FALSE) / as.integer(arguments[2]), 3))
}

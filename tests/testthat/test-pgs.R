example_file <- function(name) system.file("extdata", name, package = "pgsbayes")
gwas <- quietly(read_sumstats(example_file("gwas.tsv.gz")))
cohort <- example_file("cohort.bed")

test_that("one call gives calibrated, centred scores", {
  set.seed(1)
  fit <- quietly(pgs(example_file("gwas.tsv.gz"), cohort))
  truth <- read.delim(example_file("outcomes.tsv"))$genetic_value
  expect_gt(cor(fit$scores$score, truth)^2, 0.8)
  expect_lt(abs(mean(fit$scores$score)), 0.1)
  expect_equal(mean(fit$scores$lower < truth & truth < fit$scores$upper), 0.95, tolerance = 0.04)
  expect_identical(variant_log(fit)$id, gwas$id)
  expect_named(coef(fit), c("polygenicity", "alpha", "heritability"))
  expect_output(print(fit), "Joint weights.*95% credible intervals")
})

test_that("one person needs a panel, and then gets the cohort's answer", {
  person <- open_genotypes(cohort, people = "person0007")
  expect_refusal(pgs(gwas, person), "1 person.*Pass `ld =`")
  set.seed(2)
  alone <- quietly(pgs(gwas, person, ld = cohort))$scores
  together <- quietly(pgs(gwas, cohort))$scores[7, ]
  expect_lt(abs(alone$score - together$score), together$sd / 2)
  expect_equal(alone$sd / together$sd, 1, tolerance = 0.25)
})

test_that("sets that share few variants stop with the cause", {
  expect_refusal(pgs(transform(gwas, id = NA, pos = pos + 1L), cohort), "share only.*genome build")
  elsewhere <- ld_reference(cohort, gwas[gwas$chr == "1", ])
  expect_refusal(
    pgs(gwas[gwas$chr == "2", ], cohort, ld = elsewhere), "LD panel share only 0.*chromosome"
  )
})

test_that("the parts of one GWAS are not taken for several studies", {
  parts <- split(gwas, gwas$chr)
  expect_refusal(pgs(parts, cohort), "no variant in common.*unnamed paths")
  expect_refusal(pgs(parts[[1]], cohort, related = list(b = parts[[2]])), '"b" has no variant in')
})

test_that("`n`, `columns` and `ld` reach only the studies that they are for", {
  two <- list(A = gwas, B = gwas)
  for (n in list(1e4, c(b = 1e4))) expect_refusal(pgs(two, cohort, n = n), "Name each `n`")
  for (ld in list(list(cohort, cohort), list(a = cohort, b = cohort), list(A = cohort))) {
    expect_refusal(pgs(two, cohort, ld = ld), "names of the GWAS: A, B")
  }
  fit <- quietly(pgs_weights(
    transform(gwas, b1 = beta, beta = NULL)[gwas$chr == 1, ],
    ld = cohort, n = 11000, columns = c(beta = "b1"),
    related = list(other = example_file("gwas_related.tsv.gz")), min_overlap = 0
  ))
  expect_equal(summary(fit)$studies$n, c(11000, 20000))
})

test_that("height on chromosome 22 is stable and believable", {
  run <- function(seed) {
    set.seed(seed)
    quietly(
      pgs(
        real_file("sets", "height", "ukb-height-chr22.fastgwa.gz"),
        real_file("sets", "height", "eur-chr22.bed")
      )
    )
  }
  first <- run(1)
  expect_gt(cor(first$scores$score, run(2)$scores$score), 0.99)
  expect_gt(coef(first)[["heritability"]], 0.003)
  expect_lt(coef(first)[["heritability"]], 0.012)
  expect_false(anyNA(first$scores$sd))
})

test_that("in related mice it beats the unshrunk score, and gives no interval", {
  mice <- sub("\\.bed$", "", real_file("sets", "mice", "mice.bed"))
  traits <- read.delim(real_file("sets", "mice", "traits.tsv"))
  names <- c("Obesity.BMI", "Obesity.EndNormalBW", "Biochem.ALP", "Biochem.HDL", "Biochem.Urea")
  outcomes <- sapply(
    traits[names], function(y) resid(lm(y ~ traits$GENDER, na.action = na.exclude))
  )
  held_out <- seq_len(nrow(traits)) %% 5 == 0
  out <- withr::local_tempfile()
  table <- data.frame(
    FID = read.table(paste0(mice, ".fam"))$V1, IID = traits$SUBJECT.NAME, outcomes
  )
  write.table(table[!held_out, ], out, quote = FALSE, row.names = FALSE)
  plink2("--bfile", mice, "--autosome", "--pheno", out, "--glm", "allow-no-covars", "--out", out)
  set.seed(3)
  r2 <- sapply(names, function(name) {
    gwas <- quietly(read_sumstats(paste0(out, ".", name, ".glm.linear")))
    joint <- quietly(pgs(gwas, mice))$scores
    expect_true(all(is.na(joint$sd)))
    unshrunk <- quietly(pgs_score(pgs_weights(gwas, prior_normal(Inf)), mice))
    cor(
      cbind(joint$score, unshrunk$score)[held_out, ], outcomes[held_out, name], use = "complete"
    )^2
  })
  expect_gt(mean(r2[1, ]), 1.2 * mean(r2[2, ]))
})

test_that("a small cohort of two ancestries is its own panel without diverging", {
  study <- sub("\\.bed$", "", real_file("sets", "case-control", "chr10.bed"))
  people <- read.table(paste0(study, ".fam"))
  held_out <- seq_len(nrow(people)) %% 5 == 0
  out <- withr::local_tempfile()
  axes <- data.frame(FID = people$V1, IID = people$V2, ancestry_pcs(study, k = 1)[-1])
  write.table(axes[!held_out, ], out, quote = FALSE, row.names = FALSE)
  plink2("--bfile", study, "--covar", out, "--glm", "hide-covar", "--out", out)
  set.seed(4)
  fit <- quietly(
    pgs(
      paste0(out, ".PHENO1.glm.logistic.hybrid"),
      open_genotypes(study, people = people$V2[held_out])
    )
  )
  expect_lt(sd(fit$scores$score), 1)
  expect_gt(cor(fit$scores$score, people$V6[held_out]), 0)
  expect_gt(summary(fit)$studies$convergence, 0.98)
})

test_that("the largest effects are not lost for want of a test", {
  set.seed(1)
  gwas <- sound_gwas()
  spoil <- function(x, by, rows = 1:20) replace(x, rows, by)
  for (by in c(NA, -9, Inf)) {
    expect_refusal(frame_of(gwas[-(8:9)], p = spoil(gwas$p, by)), "of its signal")
  }
  for (by in c(NA, 0)) {
    expect_refusal(frame_of(gwas[-(8:9)], se = spoil(gwas$se, by)), "of its signal")
  }
  expect_refusal(frame_of(gwas[-(7:9)], z = spoil(gwas$beta / gwas$se, Inf)), "of its signal")
  expect_equal(frame_of(gwas[-(8:9)], se = spoil(gwas$se, NA, 21:60))$id, gwas$id[-(21:60)])
  expect_columns(frame_of(gwas[-8], se = spoil(gwas$se, 0)), se = gwas$se, tolerance = 1e-6)
  starred <- paste0(gwas$beta, spoil(character(400), " **"))
  expect_columns(frame_of(gwas[-7], beta = starred), beta = gwas$beta)
})

test_that("SEs that rounding has ruined come from the p-values", {
  set.seed(1)
  gwas <- transform(sound_gwas(), beta = beta / 3, se = se / 3)
  expect_columns(frame_of(gwas[-8], se = round(gwas$se, 2)), se = gwas$se, tolerance = 1e-6)
})

test_that("p-values and their logs are not taken for each other", {
  set.seed(1)
  for (gwas in list(sound_gwas(4), sound_gwas())) {
    expect_refusal(frame_of(gwas[-(8:9)], P = -log10(gwas$p)), 'log10_p = "P"')
    expect_refusal(frame_of(gwas[-(8:9)], LOG10P = gwas$p), 'c\\(p = "LOG10P"')
    expect_refusal(frame_of(gwas[-9], LOG10P = gwas$p), 'c\\(p = "LOG10P"')
  }
  weak <- gwas[gwas$p > 0.1, ]
  expect_columns(frame_of(weak[-9], LOG10P = -log10(weak$p)), log_p = log(weak$p))
})

test_that("an autosome with no usable row is refused, and X is not", {
  set.seed(1)
  gwas <- transform(sound_gwas(), beta = ifelse(chr == 2, NA, beta), p = NULL)
  expect_refusal(frame_of(gwas), "no usable row on chromosome 2")
  expect_equal(nrow(frame_of(transform(gwas, chr = sub("2", "X", chr)))), 300)
})

test_that("a scoring file that lacks rows is scored only on purpose", {
  short <- function(chr) {
    text_file("#variants_number=3", "rsID chr_name effect_allele effect_weight", paste(
      c("rs1", "rs2"), chr, "A", c(0.1, -0.3)
    ))
  }
  ann <- rbind(ann = c(rs1_A = 1, rs2_A = 2))
  for (chr in list(1, 1:2, NA)) expect_refusal(pgs_score(short(chr), ann), "lacks 1 row")
  expect_equal(quietly(pgs_score(short(1), ann, min_overlap = 0.5))$score, -0.5)
  expect_equal(quietly(pgs_score(short(22), ann))$score, -0.5)
})

test_that("one-sided p-values do not cost the strong effects of the other sign", {
  set.seed(1)
  gwas <- transform(sound_gwas(), beta = beta * (1 + (pos <= 20)))
  for (side in c(1, -1)) {
    expect_columns(frame_of(gwas[-9], p = pnorm(side * gwas$beta / gwas$se)), beta = gwas$beta)
  }
})

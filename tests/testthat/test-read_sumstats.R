test_that("a data frame reads as its file does", {
  lines <- join_cells(gwas_cells())
  clean <- sumstats_of(lines)
  frames <- list(
    read.delim(text = lines), read.delim(text = lines, colClasses = "factor"),
    data.table::fread(text = lines)
  )
  for (frame in frames) expect_equal(quietly(read_sumstats(frame)), clean)
  expect_silent(again <- as_sumstats(clean))
  expect_equal(again, clean, ignore_attr = "variant_log")
  path <- tempfile()
  write.csv(clean, path)
  expect_equal(quietly(read_sumstats(path)), clean)
})

test_that("a table that was read is taken as it is, until it is edited", {
  fresh <- function() sumstats_of(join_cells(gwas_cells()))
  gwas <- fresh()
  expect_identical(data.table::address(as_sumstats(gwas)$id), data.table::address(gwas$id))
  edits <- list(se = -1, beta = NA_real_, effect_allele = NA_character_, freq = 2, pos = -1L)
  for (name in names(edits)) {
    gwas <- fresh()
    data.table::set(gwas, 3L, name, edits[[name]])
    expect_equal(as_sumstats(gwas)$id, gwas$id[-3])
  }
  gwas <- fresh()
  names(gwas)[4:5] <- names(gwas)[5:4]
  attr(gwas, "trait")$scale <- "log_odds"
  expect_equal(as_sumstats(gwas)$effect_allele, gwas[[5]])
  expect_equal(attr(as_sumstats(gwas), "trait")$scale, "log_odds")
})

test_that("estimates alone are enough in a data frame", {
  gwas <- as_sumstats(data.frame(beta = c(0.1, NA, 0.1), se = 0.05))
  expect_named(gwas, c(variant_columns, "beta", "se", "n", "freq"))
  expect_equal(statuses(gwas), c("used", "missing_effect", "used"))
  expect_refusal(as_sumstats(data.frame(z = 1, ea = "A")), "sample size.*pgs_weights")
})

test_that("GWAS-SSF positions follow the metadata beside the file", {
  path <- text_file("chromosome base_pair_location effect_allele beta standard_error", "1 99 A 1 1")
  writeLines("coordinate_system: 0-based", paste0(path, "-meta.yaml"))
  expect_equal(quietly(read_sumstats(path))$pos, 100L)
})

test_that("PLINK 2's output gives the additive effects of lm() and glm()", {
  set.seed(1)
  cohort <- simulate_cohort(300, 6)
  people <- data.frame(FID = rownames(cohort), IID = rownames(cohort), age = rnorm(300))
  people$height <- cohort[, 1] + people$age + rnorm(300)
  people$case <- 1 + (people$height > median(people$height))
  prefix <- tempfile()
  cohort_bed(cohort, prefix)
  write.table(people, paste0(prefix, ".tsv"), quote = FALSE, row.names = FALSE)
  plink2(
    "--bfile", prefix, "--pheno", paste0(prefix, ".tsv"), "--pheno-name", "height,case",
    "--covar", paste0(prefix, ".tsv"), "--covar-name", "age", "--glm", "no-firth", "--out", prefix
  )
  check <- function(suffix, outcome, family) {
    gwas <- quietly(read_sumstats(paste0(prefix, suffix)))
    fits <- apply(cohort, 2, function(x) coef(summary(glm(outcome ~ x + people$age, family)))[2, ])
    sign <- ifelse(gwas$effect_allele == cohort_variants(cohort)$effect_allele, 1, -1)
    expect_columns(gwas, beta = sign * unname(fits[1, ]), se = unname(fits[2, ]), tolerance = 1e-3)
    expect_equal(statuses(gwas), rep(c("used", "covariate"), 6))
  }
  check(".height.glm.linear", people$height, gaussian())
  check(".case.glm.logistic", people$case - 1, binomial())
})

test_that("a wrong guess at the effect allele is caught by the frequencies", {
  set.seed(2)
  cohort <- simulate_cohort(200, 100)
  gwas <- with(cohort_variants(cohort), data.frame(
    SNP = id, A1 = other_allele, A2 = effect_allele, FRQ = freq, BETA = rnorm(100) / 9, SE = 0.1
  ))
  handle <- cohort_handle(cohort)
  expect_refusal(match_alleles(read_sumstats(gwas), handle), "other allele")
  matched <- quietly(match_alleles(read_sumstats(gwas, c(effect_allele = "A2")), handle))
  expect_equal(matched$sign, rep(1L, 100))
})

test_that("z values with no frequencies score as they do with the cohort's", {
  set.seed(3)
  cohort <- simulate_cohort(200, 50)
  gwas <- data.frame(cohort_variants(cohort)[variant_columns], z = rnorm(50, sd = 2), n = 5000)
  score <- function(gwas) {
    weights <- pgs_weights(gwas, prior_normal(0.02, "standardized"))
    pgs_score(weights, cohort_handle(cohort))$score
  }
  expect_equal(quietly(score(gwas)), quietly(score(cbind(gwas, freq = colMeans(cohort) / 2))))
})

# Each public file's effect allele, and its effect or ratio, as its source documents them.
public_files <- read.table(header = TRUE, text = "
  file allele effect rows
  bolt-lmm-imputed.stats ALLELE1 BETA 221
  bolt-lmm.stats ALLELE1 BETA 1998
  finngen-r9.gz alt beta 10
  gcta-cojo.ma A1 BETA 950
  gwas-catalog-old-harmonised.h.tsv.gz effect_allele beta 999
  gwas-ssf-harmonised.h.tsv.gz effect_allele beta 999
  gwaslab-dirty.tsv EA NA 47
  gwas-ssf-example.tsv effect_allele beta 5
  lassosum-or-ci.txt A1 OR_A1 1604
  ldpred-ref-effect.txt REF BETA 1999
  ldsc-z.sumstats A1 NA 1000
  metal-stderr.tbl Allele1 Effect 1999
  metal-zscore.tbl Allele1 NA 1999
  mixed-delimiters.txt.gz A1 EFFECT_A1 1999
  pgc-daner.txt A1 OR 1999
  pgc-scz2.txt.gz a1 or 1999
  plink1.assoc.logistic A1 OR 9
  plink2-logistic-firth.tsv A1 OR 9
  plink2.glm.linear A1 BETA 400
  prscs-beta-p.txt A1 BETA 998
  prscs-beta-se.txt A1 BETA 1000
  regenie-binary-firth.regenie ALLELE1 BETA 1000
  saige-binary.txt Allele2 BETA 32
  saige-old-binary.txt Allele2 BETA 10
  sardinia-glucose.tbl AL1 EFFECT 1999
  ssgac-education.txt A1 Beta 93
  tidygwas-case-control.tsv.gz EffectAllele B 1999
  twosamplemr-bmi.csv a1 effect 30
")

public_sumstats <- function(file, ...) quietly(read_sumstats(real_file("sumstats", file), ...))

public_table <- function(file) {
  sep <- if (endsWith(file, "csv")) "," else if (grepl("dirty|finngen", file)) "\t" else ""
  read.table(
    real_file("sumstats", file), TRUE, sep,
    quote = "", colClasses = "character", comment.char = "", check.names = FALSE
  )
}

test_that("public files give their documented alleles and effects", {
  for (case in split(public_files, public_files$file)) {
    gwas <- public_sumstats(case$file)
    raw <- public_table(case$file)[variant_log(gwas)$used, ]
    expect_equal(nrow(gwas), case$rows, info = case$file)
    expect_equal(toupper(gwas$effect_allele), toupper(raw[[case$allele]]), info = case$file)
    if (is.na(case$effect)) next
    scale <- if (matches("^or", case$effect)) log else identity
    expect_equal(gwas$beta, scale(as.double(raw[[case$effect]])), info = case$file)
    if (!is.null(gwas$log_p) && !grepl("ssf-example|twosample", case$file)) {
      z <- qnorm(gwas$log_p - log(2), log.p = TRUE, lower.tail = FALSE)
      gap <- abs(log(abs(gwas$beta / gwas$se) / z))
      expect_lt(median(gap[z > 0.7 & z < Inf], na.rm = TRUE), 0.1, label = case$file)
    }
  }
})

test_that("public files with packed or coded alleles are unpacked", {
  first_row <- function(file, rows, ...) {
    gwas <- public_sumstats(file)
    expect_equal(nrow(gwas), rows)
    expect_columns(gwas[1, ], ...)
  }
  first_row("dgi-numeric-alleles.txt", 1999, effect_allele = "C", other_allele = "T", n = 1467)
  first_row("epacts.gz", 868, effect_allele = "A", other_allele = "G", beta = 0.001388)
  first_row("neale-bmi.tsv.bgz", 9, effect_allele = "T", pos = 15791L, low_confidence = TRUE)
  first_row("gwas-vcf-ieu-a-2.vcf.gz", 92, effect_allele = "C", beta = -0.0067, n = 109823)
  first_row("gwas-vcf-als-duplicates.vcf", 99, effect_allele = "A", n = 4 / (1 / 20806 + 1 / 59804))
})

test_that("public files that are ambiguous are read once settled", {
  expect_refusal(public_sumstats("mungesumstats-a2-effect.tsv.gz"), "MungeSumstats")
  # This file also has a row that was broken in two.
  a2 <- c(effect_allele = "A2")
  expect_refusal(public_sumstats("mungesumstats-a2-effect.tsv.gz", a2), "Line 408 .*ragged")
  mended <- readLines(real_file("sumstats", "mungesumstats-a2-effect.tsv.gz"))[-(408:409)]
  expect_equal(sumstats_of(mended, columns = a2)$effect_allele, read.delim(text = mended)$A2)
  expect_refusal(public_sumstats("pan-ukb.txt.gz"), "several traits or ancestries")
  raw <- public_table("pan-ukb.txt.gz")
  raw <- raw[!is.na(raw$beta_EUR), ]
  expect_columns(
    public_sumstats("pan-ukb.txt.gz", c(beta = "beta_EUR")),
    effect_allele = raw$alt, se = as.double(raw$se_EUR), freq = as.double(raw$af_EUR),
    low_confidence = raw$low_confidence_EUR == "true"
  )
})

test_that("SEs derived from a public file's p-values are those of its twin", {
  derived <- public_sumstats("prscs-beta-p.txt")
  given <- public_sumstats("prscs-beta-se.txt")
  expect_equal(derived$se, given$se[match(derived$id, given$id)], tolerance = 1e-6)
})

test_that("a data frame with no usable row cannot be fitted", {
  gwas <- data.frame(beta = NA, se = 0.1)
  expect_refusal(pgs_weights(gwas, prior_normal(0.1)), "no usable row.*1 missing effect")
  expect_refusal(pgs_threshold(gwas[0, ], 0.1), "no usable row")
})

test_that("imputation quality is a share, whatever its units and codes", {
  gwas <- data.frame(id = paste0("rs", 1:5), effect_allele = "A", beta = 0.1, se = 0.05)
  info <- function(values) quietly(read_sumstats(cbind(gwas, INFO = values)))$info
  expect_equal(info(c(0.8, 1.04, 0, -9, NA)), c(0.8, 1, NA, NA, NA))
  expect_equal(info(c(80, 100, 99, 1, NA)), c(0.8, 1, 0.99, 0.01, NA))
})

test_that("the columns of a file with no header are named by their places", {
  file <- text_file(c("22 rs1 A G 0.5 0.1", "22 rs2 C T -0.25 0.2"))
  expect_refusal(read_sumstats(file), "no header, they are V1, V2")
  places <- c(id = "V2", effect_allele = "V3", beta = "V5", se = "V6")
  expect_columns(quietly(read_sumstats(file, places)), id = c("rs1", "rs2"), beta = c(0.5, -0.25))
})

test_that("a count of cases alone is no sample size", {
  gwas <- data.frame(id = "rs1", effect_allele = "A", z = 2)
  expect_refusal(read_sumstats(gwas, n = c(cases = 500)), "cases = , controls =")
})

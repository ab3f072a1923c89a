test_that("a header that means A1 to some tools and A2 to others needs the user's word", {
  lines <- c("SNP CHR BP A1 A2 FRQ BETA SE", "rs1 1 100 A G 0.3 0.1 0.05")
  expect_refusal(sumstats_of(lines), 'columns = c\\(effect_allele = "A2"\\)')
  expect_message(
    gwas <- read_sumstats(text_file(lines), c(effect_allele = "A2")),
    "^Effect allele: A2 \\(as given\\); effect: BETA; SE: SE. Read 1 of 1 variant.\n$"
  )
  expect_columns(gwas, effect_allele = "G", other_allele = "A", beta = 0.1, freq = 0.3)
  expect_null(attr(gwas, "effect_allele_assumed"))
  expect_columns(sumstats_of(lines, columns = c(effect_allele = "a1")), other_allele = "G")
  expect_columns(sumstats_of(lines, columns = c(other_allele = "A1")), effect_allele = "G")
  expect_columns(sumstats_of(sub("FRQ", "FRQ_A1", lines)), effect_allele = "A")
})

test_that("a frequency follows its own allele when the effect allele is overridden", {
  lines <- c("SNP A1 A2 A1FREQ BETA SE", "rs1 A G 0.3 0.1 0.05")
  expect_columns(sumstats_of(lines, columns = c(effect_allele = "A2")), freq = 0.7)
  lines[1] <- "SNP A1 A2 FRQ_U_100 BETA SE"
  expect_columns(sumstats_of(lines, columns = c(effect_allele = "A2")), freq = 0.7)
})

test_that("an effect allele that rests on convention is marked, and doubted on contrary signs", {
  row <- "rs1 A G 0.3 0.1 0.05"
  expect_true(attr(sumstats_of("SNP A1 A2 freq b se", row), "effect_allele_assumed"))
  expect_null(attr(sumstats_of("SNP EA NEA freq b se", row), "effect_allele_assumed"))
  expect_refusal(sumstats_of("SNP A1 A2 freq_A2 b se", row), "frequency is that of A2")
  expect_refusal(sumstats_of("SNP REF ALT REF_AF b se", row), "frequency is that of REF")
  expect_refusal(sumstats_of("SNP X Y freq b se", row), "known as an effect allele")
  columns <- c(effect_allele = "Y", other_allele = "X")
  named <- sumstats_of("SNP X Y freq b se", row, columns = columns)
  expect_columns(named, effect_allele = "G", other_allele = "A")
})

test_that("alleles inside an unknown tool's IDs need the user's word", {
  lines <- c("ID beta se", "chr2_50_A_GT 0.1 0.05")
  expect_refusal(sumstats_of(lines), 'effect_allele = "ALT"')
  gwas <- sumstats_of(lines, columns = c(effect_allele = "ALT"))
  expect_columns(gwas, chr = "2", pos = 50L, effect_allele = "GT", other_allele = "A")
  expect_columns(sumstats_of(lines, columns = c(effect_allele = "REF")), other_allele = "GT")
})

test_that("of several traits one is chosen, and its columns follow", {
  lines <- c(
    "rsid ea af_meta af_meta_hq beta_meta_hq beta_meta se_meta se_meta_hq N",
    "rs1 A 0.1 0.2 0.3 0.4 0.5 0.6 900"
  )
  expect_refusal(sumstats_of(lines), 'several traits.*columns = c\\(beta = "beta_meta_hq"\\)')
  expect_columns(
    sumstats_of(lines, columns = c(beta = "beta_meta")),
    freq = 0.1, beta = 0.4, se = 0.5, n = 900
  )
  lines <- c("rsid ea BETA SE male.beta male.pval", "rs1 A 0.3 0.4 0.1 0.04550026")
  expect_columns(sumstats_of(lines), beta = 0.3, se = 0.4)
  expect_columns(sumstats_of(lines, columns = c(beta = "male.beta")), se = 0.05, tolerance = 1e-6)
})

test_that("`columns` names any header, overrides rivals and passes columns over", {
  columns <- c(id = "u", effect_allele = "v", hazard_ratio = "w", se = "x")
  expect_columns(sumstats_of("u v w x", "rs1 A 2 0.1", columns = columns), beta = log(2), se = 0.1)
  lines <- c("SNP EA BETA OR SE EAF N", "rs1 A 0.1 2 0.1 30 100")
  gwas <- sumstats_of(lines, columns = c(odds_ratio = "OR", freq = NA, n = NA))
  expect_columns(gwas, beta = log(2), freq = NA_real_, n = NA_real_)
  expect_refusal(sumstats_of(lines, columns = c(beta = "slope")), "no column 'slope'. It has: SNP")
  expect_refusal(sumstats_of(lines, columns = c(slope = "BETA")), "unknown name 'slope'")
  expect_refusal(sumstats_of(lines, columns = "BETA"), "named character vector")
})

test_that("a risk allele is the effect allele only where nothing else may be", {
  alone <- sumstats_of("SNP risk_allele other_allele RAF beta se", "rs1 G A 0.8 0.1 0.1")
  expect_columns(alone, effect_allele = "G", freq = 0.8)
  row <- "rs1 G A G 0.8 -0.1 0.1"
  beside <- sumstats_of("SNP risk_allele EA NEA RAF beta se", row)
  expect_columns(beside, effect_allele = "A", freq = NA_real_)
  expect_refusal(sumstats_of("SNP risk_allele A1 A2 RAF beta se", row), "also risk_allele")
  rivals <- c("SNP coded_allele EA x y beta se", row)
  expect_refusal(sumstats_of(rivals), "effect alleles that differ")
  expect_columns(sumstats_of(rivals, columns = c(effect_allele = "EA")), effect_allele = "A")
})

test_that("PLINK's tables are read with one or many weights, with or without a header", {
  rows <- c("1:10:A:G G 0.1 -0.3", "1:20:C:T C 0.2 NA")
  scores <- score_of("ID effect_allele bmi height", rows)
  expect_named(scores, c("bmi", "height"))
  expect_columns(scores$bmi, pos = c(10L, 20L), other_allele = c("A", "T"), weight = c(0.1, 0.2))
  expect_equal(statuses(scores$height), c("used", "missing_weight"))
  expect_equal(score_of(rows), setNames(scores, c("score_1", "score_2")))
  expect_equal(score_of("ID A1 bmi height", rows, columns = c(weight = "height"))$weight, -0.3)
  expect_named(score_of("ID A1 beta_bmi beta_height", rows), c("beta_bmi", "beta_height"))
  expect_columns(score_of("rs1\tA\t0.5"), id = "rs1", effect_allele = "A", weight = 0.5)
  expect_columns(score_of("SNP Allele Score", "rs1 A 0.5"), effect_allele = "A", weight = 0.5)
})

test_that("other tools' weights are found, and their other numbers are not taken for weights", {
  layouts <- list(
    prs_cs = "1\trs1\t100\tG\tA\t1.0e-01",
    gctb = c("Id Name Chrom Position A1 A2 A1Frq A1Effect SE PIP", "7 rs1 1 100 G A 0.3 0.1 0.2 1"),
    ldpred = c("chrom pos sid nt1 nt2 raw_beta ldpred_beta", "chrom_1 100 rs1 G A 0.4 0.1"),
    bigsnpr = c("rsid chr pos a0 a1 beta ld", "rs1 1 100 A G 0.1 3.5"),
    format_1 = c(
      "rsID chr_name chr_position effect_allele reference_allele effect_weight OR",
      "rs1 1 100 G A 0.1 1.1"
    )
  )
  for (lines in layouts) {
    expect_columns(
      score_of(lines),
      id = "rs1", chr = "1", pos = 100L, effect_allele = "G", other_allele = "A", weight = 0.1
    )
  }
  expect_refusal(score_of("rsid ea z p cm", "rs1 A 2 0.05 1.5"), "known as a weight")
})

test_that("ratios become logs only where the file says that they are ratios", {
  ratio <- c(1.05, 1.1, 1.2, 0.9, 1.31, 1.07)
  rows <- paste0("rs", 1:6, " A ", ratio)
  header <- "rsID effect_allele effect_weight"
  expect_equal(score_of("rsID effect_allele OR", rows)$weight, log(ratio))
  expect_equal(score_of("#weight_type=OR", header, rows)$weight, log(ratio))
  expect_equal(score_of("#weight_type=OR", header, "rs1 A 0.1", "rs2 A 0.2")$weight, c(0.1, 0.2))
  expect_equal(score_of("#weight_type=log(OR)", header, rows)$weight, ratio)
  expect_equal(score_of(paste(header, "OR"), paste(rows, exp(ratio)))$weight, ratio)
  expect_refusal(score_of("#weight_type=NR", header, rows), "odds ratios")
  expect_equal(score_of(header, rows, columns = c(weight = "effect_weight"))$weight, ratio)
  expect_equal(score_of(header, rows, columns = c(odds_ratio = "effect_weight"))$weight, log(ratio))
})

test_that("dominant, recessive and per-dosage weights are scored as defined", {
  path <- text_file(
    paste(c("rsID,effect_allele,weight,is_dominant,is_recessive", dosage_roles), collapse = ","),
    "a,A,1,False,False,,,", "b,A,10,True,False,,,", "c,A,100,False,True,,,", "d,A,,,,1000,5000,2000"
  )
  dosages <- matrix(0:2, 3, 4, dimnames = list(NULL, letters[1:4]))
  expect_equal(quietly(pgs_score(path, dosages))$score, c(1000, 5011, 2112))
})

test_that("what other tools write beside their weights is not scored", {
  layouts <- list(
    ldak = c("Predictor A1 A2 Centre Model37 Sampling1 Sampling2", "rs1 G A 0.6 0.1 0.2 0.3"),
    ldak = c("Predictor A1 A2 Centre Effect", "rs1 G A NA 0.1"),
    sbayesrc = c("SNP A1 BETA PIP BETAlast", "rs1 G 0.1 0.9 0.3"),
    sbayesrc = c("SNP A1 BETA SE PIP BETAlast", "rs1 G 0.1 0.01 0.9 0.3"),
    gctb = c(
      "Index Name Chrom Position A1 A2 A1Frq A1Effect SE VarExplained PEP Pi1 PIP GelmanRubin_R",
      "1 rs1 1 100 G A 0.3 0.1 0.2 1e-4 0.5 0.1 0.9 1.01"
    ),
    ldpred2 = c(
      "chr pos a0 a1 rsid beta beta_se n_eff _NUM_ID_.ss af_UKBB ld _NUM_ID_ beta_auto postp_est",
      "1 100 A G rs1 0.4 0.1 9000 7 0.3 3.5 8 0.1 0.9"
    ),
    ldpred2 = c("chr pos a0 a1 rsid _NUM_ID_ af_UKBB height", "1 100 A G rs1 8 0.3 0.1")
  )
  for (lines in layouts) {
    said <- capture_messages(score <- read_scorefile(text_file(lines)))
    expect_columns(score, id = "rs1", effect_allele = "G", weight = 0.1)
    expect_false(any(grepl("GWAS estimates", said)))
  }
  expect_equal(score_of(layouts$ldak)$freq, 0.3)
  two <- score_of("Predictor A1 A2 Centre Effect1 Effect2", "rs1 G A 1 2 3")
  expect_named(two, c("Effect1", "Effect2"))
  for (lines in layouts[4:5]) expect_refusal(sumstats_of(lines), "fitted, not GWAS estimates")
})

test_that("a combined file gives each accession its score, and each weight its type", {
  lines <- c(
    "chr_name chr_position effect_allele effect_weight effect_type is_duplicated accession row_nr",
    "1 1 A 1 recessive False S2 0", "1 1 A 100 additive True S1 0", "1 2 A 10 dominant False S2 1"
  )
  dosages <- rbind(ann = c("1:1:G:A" = 1, "1:2:G:A" = 2))
  for (input in list(text_file(lines), read.table(text = lines, header = TRUE))) {
    scores <- quietly(pgs_score(input, dosages))
    expect_columns(scores, name = c("S2", "S1"), score = c(10, 100))
  }
  expect_equal(score_of(lines[-3])$weight, c(1, 10))
  expect_refusal(score_of(sub("additive", "imprinted", lines)), "imprinted")
})

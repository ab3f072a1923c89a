# In each layout the effect allele is G, the other is A, and the row means the same.
layouts <- list(
  plink1_assoc = c(
    "CHR SNP BP A1 F_A F_U A2 CHISQ P OR", "1 rs1 100 G 0.35 0.3 A 4 0.0455 1.10517092"
  ),
  plink1_ci = c(
    "CHR SNP BP A1 A2 TEST NMISS OR SE L95 U95 STAT P",
    "1 rs1 100 G A ADD 1000 1.10517092 0.05 1.002 1.219 2 0.0455"
  ),
  plink1_meta = c(
    "CHR BP SNP A1 A2 N P P(R) OR OR(R) Q I", "1 100 rs1 G A 3 0.04550026 0.1 1.10517092 1.2 0.5 0"
  ),
  plink2 = c(
    "#CHROM POS ID REF ALT PROVISIONAL_REF? A1 OMITTED A1_FREQ TEST OBS_CT BETA SE P ERRCODE",
    "1 100 rs1 G A Y G A 0.3 ADD 1000 0.1 0.05 0.0455 ."
  ),
  regenie = c(
    "CHROM GENPOS ID ALLELE0 ALLELE1 A1FREQ N TEST BETA SE CHISQ LOG10P EXTRA",
    "1 100 rs1 A G 0.3 1000 ADD 0.1 0.05 4 1.342 NA"
  ),
  saige = c(
    "CHR POS MarkerID Allele1 Allele2 AC_Allele2 AF_Allele2 BETA SE Tstat var p.value N",
    "1 100 rs1 A G 600 0.3 0.1 0.05 40 400 0.0455 1000"
  ),
  saige_without_se = c("SNPID Allele1 Allele2 BETA Tstat p.value", "rs1 A G 0.1 40 0.04550026"),
  bolt = c(
    "SNP CHR BP GENPOS ALLELE1 ALLELE0 A1FREQ F_MISS BETA SE P_BOLT_LMM_INF",
    "rs1 1 100 0.7 G A 0.3 0 0.1 0.05 0.0455"
  ),
  fastgwa_binary = c(
    "CHR SNP POS A1 A2 N AF1 T SE_T P_noSPA BETA SE P CONVERGE",
    "1 rs1 100 G A 1000 0.3 40 20 0.04 0.1 0.05 0.0455 1"
  ),
  gcta_ma = c("SNP A1 A2 freq b se p N", "rs1 G A 0.3 0.1 0.05 0.0455 1000"),
  mtag = c(
    "SNP CHR BP A1 A2 Z N FRQ mtag_beta mtag_se mtag_z mtag_pval",
    "rs1 1 100 G A 1.1 1000 0.3 0.1 0.05 2 0.0455"
  ),
  metal = c(
    "MarkerName Allele1 Allele2 Freq1 FreqSE MinFreq Effect StdErr log(P) Direction HetPVal",
    "rs1 g a 0.3 0.01 0.2 0.1 0.05 -1.342 ++- 0.7"
  ),
  gwama = c(
    "rs_number reference_allele other_allele eaf OR OR_se OR_95L OR_95U n_samples effects",
    "rs1 G A 0.3 1.10517092 0.0526 1.00200381 1.21896020 1000 ++-"
  ),
  gemma = c(
    "chr rs ps n_miss allele1 allele0 af beta se logl_H1 l_remle p_wald",
    "1 rs1 100 7 G A 0.3 0.1 0.05 -1500 4.3 0.0455"
  ),
  snptest = c(
    paste(
      "alternate_ids rsid chromosome position alleleA alleleB all_AA all_AB all_BB all_total",
      "all_maf all_OR frequentist_add_pvalue frequentist_add_beta_1 frequentist_add_se_1 comment"
    ),
    "--- rs1 01 100 A G 490 420 90 1000 0.3 1.4 0.0455 0.1 0.05 NA"
  ),
  rvtests = c(
    "CHROM POS REF ALT N_INFORMATIVE AF N_REF N_HET N_ALT U_STAT SQRT_V_STAT ALT_EFFSIZE PVALUE",
    "1 100 A G 1000:400:600 0.3:0.33:0.28 490 420 90 40 20 0.1 0.0455"
  ),
  rvtests_wald = c(
    "CHROM POS REF ALT N_INFORMATIVE Test Beta SE Pvalue", "1 100 A G 1000 1:100 0.1 0.05 0.0455",
    "1 100 A G 1000 age 0.7 0.05 0.0001"
  ),
  epacts = c(
    "#CHROM BEGIN END MARKER_ID NS AC CALLRATE MAF PVALUE BETA SEBETA",
    "1 100 100 1:100_A/G_rs1 1000 600 1 0.3 0.0455 0.1 0.05"
  ),
  pgc = c(
    "CHROM ID POS A1 A2 FCAS FCON IMPINFO BETA SE PVAL NCAS NCON NEFFDIV2",
    "1 rs1 100 G A 0.32 0.28 0.9 0.1 0.05 0.0455 600 600 500"
  ),
  finngen_r5 = c(
    "#chrom pos ref alt rsids nearest_genes pval beta sebeta maf maf_cases",
    "1 100 A G rs1 X 0.0455 0.1 0.05 0.3 0.35"
  ),
  neale = c(
    "variant minor_allele minor_AF low_confidence_variant n_complete_samples beta se tstat pval",
    "1:100:A:G G 0.3 false 1000 0.1 0.05 2 0.0455"
  ),
  pan_ukb_old = c(
    "chr pos ref alt af_EUR beta_EUR pval_EUR low_confidence_EUR",
    "1 100 A G 0.3 0.1 -3.090037 false"
  ),
  ssf_hazard = c(
    "chromosome base_pair_location effect_allele other_allele hazard_ratio standard_error rsid",
    "1 100 G A 1.10517092 0.05 rs1"
  ),
  catalog_hm_only = c(
    "hm_rsid hm_chrom hm_pos hm_other_allele hm_effect_allele hm_beta effect_allele beta se",
    "rs1 1 100 A G 0.1 NA -0.1 0.05"
  ),
  catalog_both = c(
    "hm_rsid hm_other_allele hm_effect_allele hm_beta other_allele effect_allele beta se",
    "rs1 G A -0.1 A G 0.1 0.05"
  ),
  giant = c(
    "CHR POS SNP Tested_Allele Other_Allele Freq_Tested_Allele_in_HRS BETA SE P N",
    "1 100 rs1 G A 0.3 0.1 0.05 0.0455 1000"
  ),
  glgc = c(
    "rsID CHROM POS_b37 REF ALT N N_studies POOLED_ALT_AF EFFECT_SIZE SE pvalue_neg_log10",
    "rs1 1 100 A G 1000 4 0.3 0.1 0.05 1.342"
  ),
  diamante = c(
    "chromosome(b37) position(b37) rsID EA NEA Fixed-effects_beta Fixed-effects_SE",
    "1 100 rs1 G A 0.1 0.05"
  ),
  cardiogram = c(
    "markername chr bp_hg19 effect_allele noneffect_allele effect_allele_freq model beta se_dgc",
    "rs1 1 100 G A 0.3 FIXED 0.1 0.05"
  ),
  gbmi = c(
    "#CHR POS REF ALT rsid all_meta_AF inv_var_meta_beta inv_var_meta_sebeta N_case N_ctrl",
    "1 100 A G rs1 0.3 0.1 0.05 500 500"
  ),
  diagram = c(
    "Chr:Position Allele1 Allele2 Effect StdErr TotalSampleSize", "1:100 G A 0.1 0.05 1000"
  ),
  mr = c(
    "SNP effect_allele.exposure other_allele.exposure eaf.exposure beta.exposure se.exposure",
    "rs1 G A 0.3 0.1 0.05"
  ),
  alt_frequency = c("ID REF ALT EA ALT_FREQS Effect BETA SE", "rs1 G A G 0.7 missense 0.1 0.05"),
  other_frequency = c("SNP EA NEA freq_NEA logOR SElogOR", "rs1 G A 0.7 0.1 0.05"),
  effect_of_a2 = c("SNP CHR BP A1 A2 FREQ_A1 BETA_A2 SE", "rs1 1 100 A G 0.7 0.1 0.05")
)

test_that("each tool's header gives the same row", {
  gwas <- lapply(layouts, sumstats_of)
  column <- function(name) vapply(gwas, function(table) table[[name]], gwas[[1]][[name]])
  all_are <- function(value) setNames(rep(value, length(layouts)), names(layouts))
  expect_equal(column("effect_allele"), all_are("G"))
  expect_equal(column("other_allele"), all_are("A"))
  expect_equal(column("beta"), all_are(0.1), tolerance = 1e-6)
  expect_equal(column("se"), all_are(0.05), tolerance = 1e-5)
  stated <- function(text, value) {
    replace(all_are(value), !grepl(text, vapply(layouts, `[`, "", 2)), NA)
  }
  expect_equal(column("pos"), stated("\\b100(\\b|_)", 100L))
  expect_equal(column("chr"), stated("\\b100(\\b|_)", "1"))
  expect_equal(column("n"), stated(" 1000| 500", 1000))
  expect_equal(column("freq"), replace(stated(" 0[.][37]", 0.3), "epacts", NA))
})

test_that("the package's own column names keep their roles", {
  own <- c(
    variant_columns, "beta", "se", "n", "freq", "log_p", "maf", "info", "low_confidence", "per_sd",
    "alt_chr", "alt_pos", "weight", "post_sd", "marginal", dosage_roles, score_flags
  )
  expect_equal(role_of(own), own)
  expect_equal(role_of(c("chr_position", "X.CHROM", "n_miss", "HetPVal")), c("pos", "chr", NA, NA))
})

test_that("the names of R's and other tools' results are known", {
  headers <- c("Est Est.SE", "slope slope_se", "coef se(coef)")
  for (header in headers) {
    expect_columns(sumstats_of(paste("SNP EA", header), "rs1 A 0.2 0.1"), beta = 0.2, se = 0.1)
  }
  expect_columns(sumstats_of("SNP EA beta varbeta", "rs1 A 0.2 0.01"), se = 0.1)
  for (header in c("conf.low conf.high", "LCL UCL")) {
    gwas <- sumstats_of(paste("SNP EA estimate", header), "rs1 A 0.2 0.004 0.396")
    expect_columns(gwas, se = 0.1, tolerance = 1e-4)
  }
  expect_columns(sumstats_of("SNP EA Beta\u00b1SE", "rs1 A 0.2\u00b10.1"), beta = 0.2, se = 0.1)
  expect_columns(sumstats_of("SNP EA EAF(%) b se", "rs1 A 31 0.2 0.1"), freq = 0.31)
  expect_columns(sumstats_of("rsid hg19 EA b se", "rs1 chr2:5 A 0.2 0.1"), chr = "2", pos = 5L)
  cells <- c(alleles = '["G","A"]', "REF>ALT" = "G>A", "Alleles (effect/other)" = "A/G")
  for (name in names(cells)) {
    gwas <- frame_of(id = "rs1", as.list(cells[name]), beta = 0.2, se = 0.1)
    expect_columns(gwas, effect_allele = "A", other_allele = "G")
  }
  for (sign in c("-", "negative")) {
    gwas <- sumstats_of("SNP EA Effect P N", paste("rs1 A", sign, "0.05 1000"))
    expect_equal(gwas$beta / gwas$se, qnorm(0.025))
  }
  expect_columns(score_of("SNP refA b se p bJ bJ_se", "rs1 A 0.2 0.1 0.05 0.3 0.1"), weight = 0.3)
})

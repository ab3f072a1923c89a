test_that("PLINK 2's other allele is found row by row", {
  gwas <- sumstats_of(
    "#CHROM POS ID REF ALT A1 OBS_CT BETA SE", "1 1 a A G G 9 0.1 0.1", "1 2 b A G A 9 0.1 0.1",
    "1 3 c A C,T C 9 0.1 0.1", "1 3 c A C,T T 9 0.2 0.1"
  )
  expect_columns(
    gwas,
    effect_allele = c("G", "A", "C", "T"), other_allele = c("A", "G", "A", "A"),
    ref_allele = rep("A", 4)
  )
})

test_that("the Neale lab's effect allele is ALT even where it is not the minor one", {
  gwas <- sumstats_of(
    "variant minor_allele minor_AF low_confidence_variant n_complete_samples beta se tstat",
    "1:10:A:G A 0.2 false 100 0.1 0.05 2", "X:20:C:T T 1e-6 true 100 -0.1 0.05 -2"
  )
  expect_columns(
    gwas,
    chr = c("1", "X"), effect_allele = c("G", "T"), beta = c(0.1, -0.1), freq = c(0.8, 1e-6),
    low_confidence = c(FALSE, TRUE)
  )
})

test_that("a minor allele frequency is not passed off as the effect allele's", {
  lines <- c("SNP A1 A2 MAF BETA SE", "rs1 A G 0.2 0.1 0.1")
  expect_columns(sumstats_of(lines), freq = NA_real_, maf = 0.2)
  expect_columns(sumstats_of(lines, "rs2 A G 0.9 0.1 0.1"), freq = c(0.2, 0.9))
  expect_columns(sumstats_of("SNP A1 A2 N Z FRQ", "rs1 A G 96 2 0.2"), freq = NA_real_, maf = 0.2)
})

test_that("rsIDs come first and other IDs fill their gaps", {
  gwas <- sumstats_of("variant_id rsid ea beta se", "1_5_A_G rs1 A 1 1", "1_6_C_T . T 1 1")
  expect_columns(gwas, id = c("rs1", "1_6_C_T"), pos = 5:6, other_allele = c("G", "C"))
})

test_that("positions in two builds are both kept", {
  gwas <- sumstats_of("chr pos_hg19 pos_hg38 ea beta se", "1 10 25 A 1 1")
  expect_columns(gwas, pos = 10L, alt_chr = "1", alt_pos = 25L)
})

test_that("at a site with three alleles, the other allele is the one that PLINK 2 omitted", {
  rows <- c("1 4 rs4 A C,G A 9 0.1 0.1", "1 4 rs4 A C,G G 9 0.2 0.1")
  header <- "#CHROM POS ID REF ALT A1 OBS_CT BETA SE"
  expect_equal(sumstats_of(header, rows)$other_allele, c("C", "C"))
  expect_equal(sumstats_of(paste(c(header, rows), c("AX", "C,G", "A,C")))$other_allele, c("C", "C"))
  expect_equal(sumstats_of(header, rows[1])$other_allele, NA_character_)
})

test_that("chromosome 25 of GWAS-SSF is the mitochondrion, if its positions can be", {
  chr_of <- function(pos) {
    sumstats_of("chromosome base_pair_location effect_allele beta se", paste(25, pos, "A 1 1"))$chr
  }
  expect_equal(c(chr_of(10398), chr_of(2000000)), c("MT", "25"))
})

test_that("the Neale lab's first round is read, with frequencies from its counts", {
  gwas <- sumstats_of(
    "variant rsid nCompleteSamples AC ytx beta se tstat pval",
    "5:43888254:C:T rs13 1000 1500 7 0.1 0.05 2 0.0455"
  )
  expect_columns(gwas, id = "rs13", pos = 43888254L, effect_allele = "T", freq = 0.75, n = 1000)
})

test_that("a harmonised GWAS keeps both builds, whichever estimates it has", {
  header <- "hm_chrom hm_pos hm_effect_allele hm_beta chromosome position effect_allele beta se"
  for (own in c("A 0.1", "NA NA")) {
    expect_columns(sumstats_of(header, paste("1 25 A 0.1 1 10", own, 1)), pos = 10L, alt_pos = 25L)
  }
})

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

tabbed <- function(...) chartr("|", "\t", c(...))

test_that("an interval is read from one cell", {
  se <- log(1.3 / 1.1) / (2 * qnorm(0.975))
  for (cell in c("1.1,1.3", "1.1-1.3", "[1.1, 1.3]", "(1.1 to 1.3)", "1.1\u20131.3", "1.1; 1.3")) {
    for (name in c("ci", "95% CI", "OR_95CI", "Confidence interval")) {
      gwas <- sumstats_of(tabbed(paste0("id|ea|OR|", name), paste0("rs1|A|1.2|", cell)))
      expect_columns(gwas, beta = log(1.2), se = se)
    }
  }
  together <- sumstats_of(tabbed("id|ea|OR (95% CI)", "rs1|A|1.2 (1.1-1.3)"))
  expect_columns(together, beta = log(1.2), se = se)
  expect_columns(sumstats_of("id;ea;OR;CI", "rs1;A;1,2;1,1-1,3"), se = se)
  negative <- sumstats_of("id ea beta CI", "rs1 A -0.2 -0.3--0.1")
  expect_columns(negative, beta = -0.2, se = 0.1 / qnorm(0.975))
})

test_that("two columns are read from one", {
  lines <- tabbed("SNP|Effect/other allele|Beta (SE)|Cases/Controls", "rs1|G/A|-0.1 (0.05)|100/300")
  for (input in list(text_file(lines), read.delim(text = lines, check.names = FALSE))) {
    expect_columns(
      quietly(read_sumstats(input)),
      effect_allele = "G", other_allele = "A", beta = -0.1, se = 0.05, n = 300
    )
  }
})

test_that("positions are read from one cell under any name of that kind", {
  for (name in c("CHR_BP_hg19b37", "Location", "chr:pos (GRCh38)")) {
    gwas <- sumstats_of(tabbed(paste0("rsid|", name, "|ea|beta|se"), "rs1|chr5:1,000|A|0.1|0.1"))
    expect_columns(gwas, id = "rs1", chr = "5", pos = 1000L)
  }
})

test_that("names may carry numbers and qualifiers", {
  names <- c("CHROM", "POS", "EA", "BETA", "SE", "N")
  qualified <- paste(names, c("(b37)", "(hg19 bp)", "(fwd)", "(SD units)", "[robust]", "(all)"))
  for (header in list(paste0("[", 1:6, "]", names), paste0(1:6, ". ", names), qualified)) {
    gwas <- sumstats_of(paste(header, collapse = "\t"), "1\t9\tA\t0.1\t0.2\t50")
    expect_columns(gwas, chr = "1", pos = 9L, effect_allele = "A", beta = 0.1, se = 0.2, n = 50)
  }
  other <- sumstats_of(tabbed("id|ea|beta|se|N (studies)|Position (cM)", "rs1|A|0.1|0.1|4|2"))
  expect_columns(other, n = NA_real_, pos = NA_integer_)
  sides <- sumstats_of(tabbed("id|A1 (ref)|A2 (effect)|\u03b2|se|P (-log10)", "a|A|G|0.1|0.1|0.5"))
  expect_columns(sides, effect_allele = "G", beta = 0.1, log_p = -0.5 * log(10))
  expect_refusal(sumstats_of(tabbed("id|A1 (x)|A2 (y)|beta|se", "rs1|A|G|1|1")), "effect allele")
})

test_that("REGENIE's --htp gives the model's estimates, not the allelic odds ratio", {
  header <- "Name Ref Alt Model Effect LCI_Effect UCI_Effect AAF Num_Cases Num_Controls Info"
  htp <- function(model, ...) sumstats_of(header, paste("rs1 A G", model, ...))
  tags <- "REGENIE_BETA=0.2;REGENIE_SE=0.06;INFO=0.9"
  binary <- htp("ADD-WGR-SPA 1.3 1.1 1.54 0.3 1000 3000", tags)
  expect_columns(binary, effect_allele = "G", beta = 0.2, se = 0.06, n = 3000, info = 0.9)
  quantity <- "0.1 0.06 0.14 0.3 1000 NA REGENIE_SE=0.02;MAC=600"
  expect_columns(htp("ADD-WGR-LR", quantity), beta = 0.1, se = 0.02, n = 1000)
  expect_refusal(htp("REC-WGR-LR", quantity), "no additive test")
})

test_that("harmonised columns add to the authors' own", {
  header <- paste0(
    "rsID,chr_name,chr_position,effect_allele,effect_weight,",
    "hm_rsID,hm_chr,hm_pos,hm_inferOtherAllele"
  )
  score <- score_of(header, "rs1,1,10,A,0.1,rs9,1,15,G", ",2,20,C,0.2,rs2,2,25,G/T", ",,,C,0.3,,,,")
  expect_columns(
    score,
    id = c("rs1", "rs2", NA), pos = c(10L, 20L, NA), alt_pos = c(15L, 25L, NA),
    other_allele = c("G", NA, NA)
  )
  expect_columns(score_of(header, "rs1,,,A,0.1,,1,15,"), chr = "1", pos = 15L)
})

test_that("scoring uses the positions that fit the genotypes", {
  set.seed(1)
  cohort <- simulate_cohort(10, 20)
  table <- cohort_variants(cohort)
  alleles <- paste(table$effect_allele, table$other_allele)
  weight <- round(rnorm(20), 3)
  for (shift in list(c(0L, 7L), c(7L, 0L))) {
    path <- text_file(
      "chr_name chr_position effect_allele other_allele effect_weight hm_chr hm_pos",
      paste(1, table$pos + shift[1], alleles, weight, 1, table$pos + shift[2])
    )
    expect_equal(quietly(pgs_score(path, cohort_handle(cohort)))$score, c(cohort %*% weight))
  }
})

test_that("rows that cannot be scored stay, and count against the overlap", {
  path <- text_file(
    "rsID,effect_allele,effect_weight,is_haplotype,is_interaction", "rs1,A,0.1,FALSE,FALSE",
    "rs1;rs2,A;C,2,TRUE,FALSE", "rs1_x_rs2,A_x_C,2,FALSE,TRUE", ",HLA-B*57:01,2,,", "rs3,,2,,",
    "Total,,8.1,,"
  )
  expect_message(score <- read_scorefile(path), "1 not a variant. 4 cannot be scored")
  expect_equal(score$unscorable, c(NA, "haplotype", "interaction", "hla", "missing_allele"))
  expect_refusal(pgs_score(score, cbind(rs1 = 0:2, rs2 = 1, rs3 = 1)), "haplotype")
})

test_that("a damaged scoring file is refused", {
  lines <- c("#variants_number=3", "rsID effect_allele effect_weight", "rs1 A 0.1", "rs2 A 0.25")
  expect_message(read_scorefile(text_file(lines)), "header counts 3, so this is only a part")
  cut <- bytes_file(head(read_bytes(text_file(lines)), -2))
  expect_refusal(read_scorefile(cut), "is truncated")
  expect_refusal(score_of(lines, "rs3 A O.5"), "'O.5' in data row 3")
  expect_refusal(score_of("effect_allele effect_weight", "A 0.1"), "neither variant IDs nor")
  expect_refusal(score_of(lines[2], "rs1 A NA"), "no usable weight")
})

test_that("public scoring files give their alleles, weights and positions", {
  files <- list.files(real_file("scorefiles"), full.names = TRUE)
  expect_gt(length(files), 0)
  for (file in files) {
    lines <- grep("^#", readLines(file, warn = FALSE), value = TRUE, invert = TRUE)
    raw <- read.delim(text = lines, colClasses = "character", na.strings = "")
    score <- quietly(read_scorefile(file))
    if (!is.data.frame(score)) score <- score$second_score
    weight <- raw[["effect_weight"]] %||% raw[["WEIGHT"]] %||% raw[["second_score"]]
    pos <- raw[["chr_position"]] %||% raw[["hm_pos"]] %||% raw[["POS"]]
    expect_equal(score$effect_allele, raw[["effect_allele"]] %||% raw$EA, info = file)
    expect_equal(
      score[["dosage_1_weight"]] %||% score$weight, as.double(weight %||% raw$dosage_1_weight),
      info = file
    )
    if (!is.null(pos)) expect_equal(score$pos, as.integer(pos), info = file)
  }
  twins <- lapply(real_file("scorefiles", paste0("pgs000001-v", 1:2, ".txt.gz")), function(file) {
    quietly(read_scorefile(file))
  })
  expect_equal(twins[[1]], twins[[2]])
})

test_that("a Catalog score gives its published sums", {
  cineca <- function(name) real_file("sets", "cineca", name)
  sums <- run_tool("zstd", "-dcq", cineca("published-sums.sscore.zst"))
  published <- read.delim(text = sums)$PGS001229_22_SUM
  bed <- cineca("cineca.bed")
  scores <- quietly(pgs_score(cineca("pgs001229-chr22.txt"), bed, ambiguous = "drop"))
  expect_lt(max(abs(scores$score - published)), 1e-5)
  expect_equal(sum(variant_log(scores)$used), 782)
  matched <- quietly(read_scorefile(cineca("published-matched-weights.txt.gz")))$PGS001229
  expect_lt(max(abs(quietly(pgs_score(matched, bed))$score - published)), 1e-5)
})

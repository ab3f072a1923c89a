# Old 1:1-100 has two blocks, 1:201-300 is reversed onto 2, and 1:401-410 has two places.
chain_lines <- c(
  "chain 9 chr1 1000 + 0 100 chr1 2000 + 500 595 1", "40\t10\t5", "50", "",
  "chain 9 chr1 1000 + 200 300 chr2 500 - 100 200 2", "100", "",
  "chain 9 chr1 1000 + 400 420 chr1 2000 + 900 920 3", "20", "",
  "chain 9 chr1 1000 + 400 410 chr3 50 + 0 10 4", "10", "",
  "chain 9 chrX 100 + 0 100 chrX 200 + 7 107 5", "100"
)

lifted_by <- function(x, lines = chain_lines) {
  quietly(lift_over(x, withr::local_tempfile(lines = lines)))
}

variants_at <- function(pos, effect_allele = "A", other_allele = "G", chr = "1", ...) {
  data.frame(chr, pos, effect_allele, other_allele, weight = 1, ...)
}

test_that("positions move by their block, and the rest are logged", {
  x <- variants_at(c(1, 40, 41, 50, 51, 100, 101, 201, 300, 410, 411, NA, 5, 5))
  x$chr[13:14] <- c("23", "7")
  lifted <- lifted_by(x)
  expect_columns(
    lifted,
    chr = c("1", "1", "1", "1", "2", "2", "1", "X"), pos = c(501, 540, 546, 595, 400, 301, 911, 12),
    alt_pos = c(1, 40, 51, 100, 201, 300, 411, 5),
    effect_allele = c("A", "A", "A", "A", "T", "T", "A", "A")
  )
  expect_columns(variant_log(lifted), pos = x$pos, status = c(
    "used", "used", "unmapped", "unmapped", "used", "used", "unmapped", "flipped", "flipped",
    "several_places", "used", "no_position", "used", "unmapped"
  ))
  ensembl <- gsub("chr", "", gsub("\t", " ", chain_lines))
  expect_equal(lifted_by(x, c("# a comment", ensembl)), lifted)
  expect_equal(lifted_by(x, c(ensembl, chain_lines)), lifted)
})

test_that("alleles on a reversed block make the same haplotypes on the new strand", {
  withr::local_seed(1)
  old <- paste(sample(c("A", "C", "G", "T"), 300, TRUE), collapse = "")
  turn <- function(x) chartr("ACGT", "TGCA", intToUtf8(rev(utf8ToInt(x))))
  edit <- function(genome, pos, ref, alt) {
    expect_equal(substring(genome, pos, pos + nchar(ref) - 1), ref)
    paste0(substring(genome, 1, pos - 1), alt, substring(genome, pos + nchar(ref)))
  }
  pos <- sample(10:290, 40)
  ref <- substring(old, pos, pos + c(0, 0, 3, 1, 2))
  anchor <- substr(ref, 1, 1)
  alt <- cbind("N", paste0(anchor, "GA"), anchor, "NC", "NNNNC")
  alt <- alt[cbind(1:40, 1:5)]
  x <- variants_at(pos, alt, ref, ref_allele = ref)
  lifted <- lifted_by(x, c("chain 1 1 300 + 0 300 1 300 - 0 300 1", "300"))
  for (i in seq_along(pos)) {
    alleles <- c(lifted$ref_allele[i], lifted$effect_allele[i])
    at <- lifted$pos[i] + any(alleles == "-")
    alleles <- sub("-", "", alleles)
    haplotype <- edit(old, pos[i], ref[i], alt[i])
    expect_equal(edit(turn(old), at, alleles[1], alleles[2]), turn(haplotype))
  }
})

test_that("indels that cannot be placed are logged", {
  x <- variants_at(
    c(10, 39, 250, 250, 250, 20), c("AT", "ATT", "AT", "I", "AT", "I"),
    c("A", "A", "A", "D", "A", "D"), id = c("a", "b", "c", "d", "1:250:AT:A", "f")
  )
  lifted <- lifted_by(x)
  expect_equal(
    variant_log(lifted)$status,
    c("used", "across_gap", "reversed_indel", "reversed_indel", "flipped", "used")
  )
  expect_columns(lifted, pos = c(510, 349, 520), effect_allele = c("AT", "A", "I"))
})

test_that("a fit keeps its draws, and scores genotypes on either build", {
  withr::local_seed(1)
  study <- function(file) system.file("extdata", file, package = "pgsbayes")
  gwas <- quietly(read_sumstats(study("gwas.tsv.gz")))[1:200, ]
  weights <- quietly(pgs_weights(gwas, ld = study("cohort.bed")))
  weights$id <- NA_character_
  chain <- c("chain 1 1 900000000 + 0 800000000 1 900000000 + 7 800000007 1", "800000000")
  lifted <- lifted_by(weights, chain)
  score <- function(weights, bed) c(quietly(pgs_score(weights, bed)))
  expected <- score(weights, study("cohort.bed"))
  expect_false(anyNA(expected$sd))
  expect_equal(score(lifted, study("cohort.bed")), expected)
  folder <- withr::local_tempdir()
  file.copy(study(c("cohort.bed", "cohort.fam")), folder)
  bim <- transform(read.table(study("cohort.bim")), V4 = V4 + 7L)
  data.table::fwrite(bim, file.path(folder, "cohort.bim"), sep = "\t", col.names = FALSE)
  expect_equal(score(lifted, file.path(folder, "cohort.bed")), expected)
  expect_equal(coef(lifted), coef(weights))
})

test_that("lists and files are lifted, and both builds survive a scoring file", {
  x <- variants_at(c(10, 250), id = c("rs1", "rs2"))
  lifted <- lifted_by(x)
  expect_equal(lifted_by(list(a = x, b = x))$b, lifted)
  expect_equal(lifted_by(write_scorefile(x, tempfile()))$pos, lifted$pos)
  gwas <- lifted_by(text_file("chr pos effect_allele other_allele beta se", "1 250 A G 0.1 0.2"))
  expect_columns(gwas, pos = 351, effect_allele = "T", beta = 0.1, se = 0.2)
  back <- quietly(read_scorefile(write_scorefile(lifted, tempfile())))
  expect_equal(c(back)[names(lifted)], c(lifted))
  expect_equal(c(on_alt_build(back))[names(x)], c(x))
})

test_that("variants of another build are refused", {
  expect_refusal(lifted_by(variants_at(150)), "would lose 100%")
  expect_refusal(lifted_by(variants_at(c(1:40, 1001:1010))), "past the end")
  expect_refusal(lifted_by(data.frame(id = "rs1", effect_allele = "A")), "no `chr` and `pos`")
  human <- c("chain 1 1 249250621 + 0 100 1 248956422 + 10 110 1", "100")
  expect_refusal(lifted_by(with_builds(variants_at(5), "GRCh38"), human), "on GRCh38, not GRCh37")
  expect_equal(lifted_by(lifted_by(variants_at(5), human), human)$pos, 15)
})

test_that("a damaged chain is refused, or was damaged only where it says nothing of blocks", {
  x <- variants_at(c(1:100, 201:300))
  expect_refusal(lifted_by(x, chain_lines[1:2]), "line 2 has the wrong number of fields")
  expect_refusal(lifted_by(x, chain_lines[-2]), "line 1 begins a chain whose blocks do not add up")
  expect_refusal(lifted_by(x, c("chr pos", "1 2")), "line 1 does not begin")
  expect_refusal(lifted_by(x, character()), "empty")
  withr::local_seed(1)
  bytes <- charToRaw(paste0(chain_lines, "\n", collapse = ""))
  path <- withr::local_tempfile()
  whole <- read_chain(withr::local_tempfile(lines = chain_lines))$blocks
  outcomes <- replicate(300, {
    at <- sample(length(bytes), 1)
    byte <- sample(c(charToRaw("0123456789 \n-+e."), as.raw(c(0, 255))), 1)
    mutants <- list(replace(bytes, at, byte), bytes[-at], append(bytes, byte, at))
    writeBin(mutants[[sample(3, 1)]], path)
    blocks <- tryCatch(read_chain(path)$blocks, pgsbayes_error = function(error) NULL)
    same <- identical(blocks[c("start", "end")], whole[c("start", "end")])
    if (is.null(blocks)) "refused" else if (same) "same" else "moved"
  })
  expect_setequal(outcomes, c("refused", "same"))
})

test_that("a published score lands where the Catalog put it, and comes back", {
  chain <- function(from, to) real_file("chains", sprintf("GRCh%d_to_GRCh%d.chain.gz", from, to))
  weights <- quietly(read_scorefile(real_file("sets", "cineca", "pgs001229-chr22.txt")))
  catalog <- read.delim(real_file("sets", "five-ancestries", "pgs001229-hm38.txt.gz"))
  lifted <- quietly(lift_over(weights, chain(37, 38)))
  landed <- paste(lifted$chr, lifted$pos, signif(lifted$weight, 6)) %in%
    paste(catalog$chr_name, catalog$chr_position, signif(catalog$effect_weight, 6))
  expect_gte(sum(landed) / nrow(weights), 0.97)
  expect_equal(attr(lifted, "genome_build"), c(pos = "GRCh38", alt_pos = "GRCh37"))
  back <- quietly(lift_over(lifted, chain(38, 37)))
  expect_equal(back$pos, weights$pos[match(back$id, weights$id)])
  expect_gte(nrow(back) / nrow(lifted), 0.99)
})

test_that("variants that changed strand still match the old build, A/T ones too", {
  study <- function(file) system.file("extdata", file, package = "pgsbayes")
  bim <- head(read.table(study("cohort.bim")), 200)
  weights <- with(bim, variants_at(V4, V5, V6, V1))
  weights$weight <- seq_len(200)
  turned <- which(complement(bim$V5) == bim$V6)[1]
  expect_false(is.na(turned))
  at <- bim$V4[turned]
  chain <- sprintf(
    "chain 1 1 900000000 + %d %d 1 900000000 %s %d %d 1\n%d",
    c(0L, at - 1L, at), c(at - 1L, at, 1e8L),
    c("+", "-", "+"), c(7L, 0L, at + 7L), c(at + 6L, 1L, 1e8L + 7L), c(at - 1L, 1L, 1e8L - at)
  )
  lifted <- lifted_by(weights, chain)
  expect_equal(which(lifted$alt_reversed), turned)
  score <- function(weights) quietly(pgs_score(weights, study("cohort.bed")))$score
  expect_equal(score(lifted), score(weights))
})

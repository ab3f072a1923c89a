set.seed(15)
variants <- annotated_variants(reach = 3000)[sample(600), ]
start <- sample(0:3000, 80)
end <- start + sample(0:90, 80)
regions <- data.frame(chr = paste0("chr", sample(4, 80, TRUE)), start, end)
holds <- outer(paste0("chr", variants$chr), regions$chr, "==") &
  outer(variants$pos, regions$start, ">") & outer(variants$pos, regions$end, "<=")
inside <- 255L * (rowSums(holds) > 0)
bed_file <- function(x, name = "marks.bed") annotation_file(x, name, header = FALSE)
bed_lines <- do.call(paste, c(regions, sep = "\t"))

test_that("a BED file marks the variants that bcftools finds in it", {
  path <- bed_file(regions)
  vcf <- annotation_file(c(
    "##fileformat=VCFv4.2", sprintf("##contig=<ID=chr%d>", 1:3),
    "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO",
    with(variants, sprintf("chr%s\t%d\t%s\tA\tG\t.\t.\t.", chr, pos, id))
  ), "sites.vcf")
  found <- run_tool("bcftools", "query", "-T", path, "-f", "%ID\\n", vcf)
  expect_setequal(variants$id[match_annotations(path, variants)$values > 0], found)
})

test_that("intervals are read however they were saved", {
  ranges <- data.frame(seqnames = factor(regions$chr), start = start + 1, end, width = end - start)
  ranges <- ranges[ranges$width > 0, ]
  layouts <- list(
    bed_file(regions, "marks.bed.gz"), c(marks = bed_file(regions, "other.txt")),
    bed_file(c("browser position chr1:1-9", 'track name="a b" x=1', "# made today", bed_lines)),
    bed_file(c("#chrom\tchromStart\tchromEnd", bed_lines)), annotation_file(regions, "marks.bed"),
    bed_file(gsub("\t", " ", sub("chr", "", bed_lines))), list(marks = regions),
    bed_file(cbind(regions, 0:79)), bed_file(cbind(regions, 7157 + 1:80 %% 9)),
    bed_file(cbind(regions, "peak")),
    list(marks = ranges),
    bed_file(cbind(regions, ".", 1:80 * 7, "+", 0.5, 3, 2, 40), "marks.narrowPeak")
  )
  for (x in layouts) {
    matched <- match_annotations(check_annotations(x), variants)
    expect_identical(annotation_bytes(matched, "marks"), inside)
    expect_identical(matched$annotations$binary, TRUE)
  }
  sites <- data.frame(Chr = variants$chr, Start = variants$pos, End = variants$pos)[inside > 0, ]
  expect_identical(as.integer(match_annotations(sites, variants)$values), inside)
  edges <- data.frame(chr = "X", pos = c(10, 11, 20, 21, NA))
  matched <- match_annotations(bed_file("23\t10\t20"), edges)
  expect_identical(annotation_bytes(matched, "marks")[1:4], c(0L, 255L, 255L, 0L))
  expect_identical(matched$known, c(TRUE, TRUE, TRUE, TRUE, FALSE))
})

test_that("a bedGraph gives its highest value, beside other sources", {
  value <- c(255, sample(254, 79))
  value[which.max(colSums(holds))] <- 255
  table <- data.frame(id = variants$id, odd = 1:600 %% 2)[1:300, ]
  matched <- match_annotations(list(bed_file(cbind(regions, value), "signal.bg"), table), variants)
  expect_identical(matched$annotations$name, c("signal", "odd"))
  expect_equal(annotation_bytes(matched, "signal"), apply(t(holds) * value, 2, max))
  expect_true(all(matched$known))
})

test_that("bad intervals are refused", {
  expect_refusal(match_annotations(bed_file(c(bed_lines, "chr1\t9\t3")), variants), "row 81")
  expect_refusal(match_annotations(bed_file(c(bed_lines, "chr1\t9\tx")), variants), "positions")
  expect_refusal(match_annotations(bed_file(regions), variants["id"]), "which the GWAS lacks")
  expect_refusal(check_annotations(bed_file("track name=empty")), "no rows")
})

test_that("intervals on another build are caught by their names or their positions", {
  stated <- structure(variants, genome_build = c(pos = "GRCh37"))
  long <- rbind(variants, list("rs0", "22", 51.2e6, "A", "G"))
  wrong <- list(
    bed_file(regions, "marks.hg38.bed"), c(marks_GRCh38 = bed_file(regions)),
    bed_file(c("track db=hg38", bed_lines)), bed_file(c(bed_lines, "chr17\t83000000\t83000100"))
  )
  for (x in wrong) {
    for (gwas in list(stated, long)) {
      expect_refusal(match_annotations(x, gwas), "on GRCh38.*on GRCh37.*GRCh37_to_GRCh38.chain")
    }
    expect_identical(as.integer(match_annotations(x, variants)$values), inside)
  }
  beyond <- bed_file(c(bed_lines, "chr19\t63000000\t63000100"))
  expect_refusal(match_annotations(beyond, long), "another build")
  for (name in c("marks.hg19.bed", "hg38ToHg19.bed", "rab38.38.bed")) {
    expect_identical(as.integer(match_annotations(bed_file(regions, name), stated)$values), inside)
  }
})

test_that("a GWAS on two builds takes intervals on either, if it can tell which", {
  both <- transform(variants, alt_pos = pos, pos = pos + 5000)
  attr(both, "genome_build") <- c(pos = "GRCh38", alt_pos = "GRCh37")
  moved <- transform(regions, start = start + 5000, end = end + 5000)
  paths <- c(bed_file(regions, "a.hg19.bed"), bed_file(moved, "a.hg38.bed"))
  matched <- match_annotations(paths, both)
  expect_identical(as.integer(matched$values), rep(inside, each = 2))
  expect_refusal(match_annotations(bed_file(regions), both), "two genome builds")
})

test_that("the remedy for another build gives the same variants their annotation", {
  sites <- read.delim(real_file("annotations", "chr22.annot.gz"))
  gwas <- data.frame(id = sites$SNP, chr = "22", pos = sites$BP, effect_allele = "A", beta = 1)
  lifted <- quietly(lift_over(gwas, real_file("chains", "GRCh37_to_GRCh38.chain.gz")))
  exon <- sites$exon[match(lifted$id, sites$SNP)]
  path <- bed_file(with(lifted[exon == 1, ], data.frame(chr, pos - 1L, pos)), "exon.hg38.bed")
  expect_refusal(match_annotations(path, gwas), "GRCh37_to_GRCh38")
  expect_identical(as.integer(match_annotations(path, lifted)$values), 255L * exon)
  table <- data.frame(chr = lifted$chr, pos = lifted$pos, exon)
  expect_refusal(match_annotations(table, gwas), "lift_over")
  expect_identical(as.integer(match_annotations(sites[c(1:2, 6)], lifted)$values), 255L * exon)
})

test_that("the chromosomes' lengths are those in Ensembl's chains", {
  for (from in 1:2) {
    builds <- colnames(chromosome_lengths)[c(from, 3 - from)]
    lines <- readLines(real_file("chains", sprintf("%s_to_%s.chain.gz", builds[1], builds[2])))
    chains <- read.table(text = lines[startsWith(lines, "chain")], fill = TRUE)
    lengths <- chains[match(rownames(chromosome_lengths), chains[[3]]), 4]
    expect_equal(unname(chromosome_lengths[, from]), lengths)
  }
})

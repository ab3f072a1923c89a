set.seed(14)
variants <- annotated_variants()
truth <- data.frame(coding = rbinom(600, 1, 0.2), age = round(rnorm(600, -3, 2), 3))
ldsc <- data.frame(
  CHR = variants$chr, BP = variants$pos, SNP = variants$id, CM = runif(600), base = 1, truth
)
clean <- match_annotations(data.frame(id = variants$id, truth), variants)

test_that("annotations become bytes that give their values back", {
  expect_identical(dim(clean$values), c(2L, 600L))
  expect_identical(clean$annotations$binary, c(TRUE, FALSE))
  expect_identical(annotation_bytes(clean, "coding"), 255L * truth$coding)
  expect_identical(clean$annotations$unit[1], 1 / 255)
  age <- annotation_bytes(clean, "age")
  inner <- age > 0 & age < 255
  expect_gt(sum(inner), 590)
  unit <- clean$annotations$unit[2]
  expect_lte(diff(range(truth$age[inner] - unit * age[inner])), unit * 1.0001)
  expect_equal(clean$annotations$mean, c(255 * mean(truth$coding), mean(age)))
  expect_equal(clean$annotations$sd, c(255 * sd(truth$coding), sd(age)))
})

test_that("outliers and rarity do not flatten a continuous annotation", {
  table <- data.frame(
    id = variants$id, wild = c(1e9, -Inf, truth$age[-(1:2)]), rare = c(0.2, 1, numeric(598))
  )
  matched <- match_annotations(table, variants)
  expect_gt(cor(annotation_bytes(matched, "wild")[-(1:2)], truth$age[-(1:2)]), 0.995)
  expect_identical(annotation_bytes(matched, "wild")[1:2], c(255L, 0L))
  expect_identical(annotation_bytes(matched, "rare")[1:3], c(51L, 255L, 0L))
})

test_that("every layout of a table gives the same record", {
  folder <- tempfile()
  by_chromosome <- function(name, columns) {
    vapply(1:3, function(chr) {
      annotation_file(ldsc[ldsc$CHR == chr, columns], sprintf(name, chr), folder = folder)
    }, "")
  }
  for (chr in 1:3) {
    bim <- data.frame(variants[c("chr", "id")], 0, variants[3:5])[variants$chr == chr, ]
    annotation_file(bim, sprintf("thin.%d.bim", chr), FALSE, folder)
  }
  words <- transform(ldsc, coding = coding == 1)
  layouts <- list(
    by_chromosome("full.%d.annot.gz", TRUE), by_chromosome("thin.%d.annot.gz", names(truth)),
    annotation_file(data.frame(SNP = variants$id, Intercept = 1, truth)[600:1, ], "table.txt.xz"),
    annotation_file(words, "saved.csv", sep = ","), words,
    annotation_file(c("My annotations", "", readLines(annotation_file(ldsc)), "")),
    data.frame(chromosome = paste0("chr", variants$chr), position = variants$pos, truth),
    data.frame(SNP = paste0(variants$chr, ":", variants$pos), truth),
    data.frame(truth, row.names = variants$id), transform(ldsc, BP = BP + 1000),
    list(ldsc[1:100, ], annotation_file(ldsc[-(1:100), 7:1])), data.table::as.data.table(ldsc)
  )
  for (x in layouts) {
    expect_identical(check_annotations(x), x)
    expect_identical(expect_silent(match_annotations(x, variants)), clean)
  }
})

test_that("a table is the same in pieces, and its faults are found in any of them", {
  local_replacement("annotation_piece_bytes", 9000)
  mixed <- transform(ldsc, late = c(numeric(598), 0.5, NA))
  whole <- match_annotations(mixed, variants)
  path <- annotation_file(mixed, "set.annot.gz")
  expect_identical(match_annotations(path, variants), whole)
  lines <- readLines(path)
  ragged <- annotation_file(replace(lines, 590, "1\t2"))
  expect_refusal(match_annotations(ragged, variants), "after its first.*2 fields")
  spoilt <- annotation_file(replace(lines, 590, sub("0$", "high", lines[590])))
  expect_refusal(match_annotations(spoilt, variants), '"high".*`late`')
  writeBin(readBin(path, "raw", file.size(path) - 20), path)
  expect_error(match_annotations(path, variants), "truncated")
})

test_that("what a source lacks is its mean, and what all lack is unknown", {
  first <- data.frame(id = variants$id, coding = replace(truth$coding, 1, NA))[1:400, ]
  second <- data.frame(id = variants$id, age = truth$age)[301:500, ]
  matched <- match_annotations(list(first, second), variants)
  expect_identical(which(matched$known), 2:500)
  coding <- annotation_bytes(matched, "coding")
  expect_equal(unique(coding[c(1, 401:600)]), round(255 * mean(truth$coding[2:400])))
  expect_equal(matched$annotations$sd[1], sd(coding[2:500]))
})

test_that("sets with the same columns stay apart", {
  folder <- tempfile()
  paths <- mapply(function(set, chr) {
    table <- data.frame(ldsc[1:3], ANNOT = abs(set - 1 - truth$coding))[ldsc$CHR == chr, ]
    annotation_file(table, sprintf("tissue.%d.%d.annot.gz", set, chr), folder = folder)
  }, c(1, 2, 2, 1, 1, 2), rep(1:3, each = 2))
  matched <- match_annotations(paths, variants)
  expect_identical(annotation_bytes(matched, "tissue.1"), 255L * truth$coding)
  expect_identical(annotation_bytes(matched, "tissue.2"), 255L - 255L * truth$coding)
  both <- match_annotations(list(old = ldsc, new = ldsc), variants)
  expect_identical(both$annotations$name, c("old:coding", "old:age", "new:coding", "new:age"))
  expect_refusal(match_annotations(list(ldsc, ldsc[600:1, ]), variants), "same columns")
})

test_that("a thin file of one column is named after its files", {
  path <- annotation_file(data.frame(ANNOT = truth$coding), "liver.annot.gz")
  annotation_file(data.frame(variants[2:1], 0, variants[3:5]), "liver.bim", FALSE, dirname(path))
  matched <- match_annotations(path, variants)
  expect_identical(annotation_bytes(matched, "liver"), 255L * truth$coding)
})

test_that("annotations may have names that could be another column's", {
  names <- c("a1", "a2", "start", "stop", "ref", "\u4fdd\u5b88")
  table <- data.frame(ldsc[1:3], matrix(rbinom(3600, 1, 0.5), 600))
  names(table)[-(1:3)] <- names
  expect_identical(match_annotations(table, variants)$annotations$name, names)
})

test_that("alleles choose among the rows of a site, and are not needed", {
  table <- data.frame(chr = 1, pos = c(5, 5, 9), A1 = "A", A2 = c("C", "G", "T"), harm = c(0, 1, 0))
  ours <- data.frame(chr = "1", pos = c(5, 5, 9), effect_allele = c("G", "C", "G"))
  ours$other_allele <- "A"
  expect_identical(annotation_bytes(match_annotations(table, ours), "harm"), c(255L, 0L, 0L))
})

test_that("a table on another build is refused, unless the GWAS has that build too", {
  moved <- data.frame(chr = variants$chr, pos = variants$pos + 1000 * (1:600 > 20), truth)
  expect_refusal(match_annotations(moved, variants), "matches 20 of.*builds.*lift_over")
  lifted <- transform(variants, alt_pos = moved$pos)
  expect_identical(match_annotations(moved, lifted), clean)
  expect_refusal(match_annotations(transform(moved, chr = 9), variants), "no chromosome in common")
  expect_refusal(match_annotations(moved, variants[-(2:3)]), "both of them rsIDs")
  expect_refusal(match_annotations(ldsc[-(1:2)], variants[-1]), "both of them rsIDs")
})

test_that("what is no annotation is refused at the boundary", {
  expect_null(check_annotations(NULL))
  expect_refusal(check_annotations(3), "not numeric")
  expect_refusal(check_annotations(character()), "empty")
  expect_refusal(check_annotations(list(ldsc, NA_character_)), "not NA")
  expect_refusal(check_annotations("nowhere.annot"), "does not exist")
  expect_refusal(check_annotations(tempdir()), "Sys.glob")
  expect_refusal(check_annotations(annotation_file(truth, "x.1.annot.gz")), "thin.*x[.]1[.]bim")
  expect_refusal(check_annotations(truth), "which variants")
  expect_refusal(check_annotations(ldsc[0, ]), "no rows")
  expect_refusal(check_annotations(ldsc[1:4]), "no column of annotations")
  expect_refusal(check_annotations(transform(ldsc, gene = "APOE")), "APOE.*`gene`")
  expect_refusal(check_annotations(cohort_bed(simulate_cohort(4, 3))), "holds genotypes")
  expect_refusal(match_annotations(ldsc[ldsc$coding == 1, 1:6], variants), "must also list")
  expect_message(match_annotations(transform(ldsc, none = 0), variants), "every variant: none[.]")
  thin <- annotation_file(truth)
  annotation_file("1 rs1 0 5 A G", "set.bim", folder = dirname(thin))
  expect_refusal(match_annotations(thin, variants), "600 rows.*made from")
})

test_that("real LDSC files give what read.delim() does", {
  for (name in c("baselineld-chr1-start.annot.gz", "chr22.annot.gz")) {
    path <- real_file("annotations", name)
    table <- read.delim(path)
    table <- table[sample(nrow(table), 900), ]
    ours <- data.frame(id = table$SNP, chr = paste(table$CHR), pos = table$BP)
    matched <- quietly(match_annotations(path, ours))
    expected <- Filter(function(x) sd(x) > 0, table[!names(table) %in% c("CHR", "BP", "SNP", "CM")])
    expect_identical(matched$annotations$name, names(expected))
    expect_true(all(matched$known))
    agreement <- diag(cor(expected, t(array(as.integer(matched$values), dim(matched$values)))))
    expect_gt(min(agreement[matched$annotations$binary]), 1 - 1e-12)
    expect_gt(min(agreement), 0.97)
  }
})

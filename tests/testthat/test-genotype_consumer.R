probes <- data.frame(
  id = paste0("rs", 1:9), chr = c(1, 1, 1, 1, 2, 2, "X", "Y", "MT"), pos = c(1:6, 5e7, 8, 9),
  letters = c("AA", "GA", "GG", "--", "DI", "II", "G", "G", "G")
)

# Powers of ten show each variant's dosage as a digit of the score.
probe_weights <- data.frame(
  probes[1:3], effect_allele = c("G", "G", "G", "G", "CT", "C", "G", "G", "G"),
  other_allele = c("A", "A", "A", "A", "C", "CT", "A", "A", "A"), weight = 10^(8:0), freq = 0.5
)

download <- function(probes, vendor, dir, name = vendor) {
  pair <- ifelse(nchar(probes$letters) == 1, strrep(probes$letters, 2), probes$letters)
  number <- c(X = 23, Y = 24, XY = 25, MT = 26)[as.character(probes$chr)]
  pos <- id_text(probes$pos)
  quoted <- paste0('"', paste(probes$id, probes$chr, pos, pair, sep = '","'), '"')
  header <- "RSID,CHROMOSOME,POSITION,RESULT"
  lines <- switch(vendor,
    "23andme" = c(
      "# A comment, with \"quotes\"", "# rsid\tchromosome\tposition\tgenotype",
      paste(probes$id, probes$chr, pos, probes$letters, sep = "\t")
    ),
    ancestry = c("#AncestryDNA", "rsid\tchromosome\tposition\tallele1\tallele2", paste(
      probes$id, ifelse(is.na(number), probes$chr, number), pos,
      chartr("-", "0", substr(pair, 1, 1)), chartr("-", "0", substr(pair, 2, 2)),
      sep = "\t"
    )),
    myheritage = c("# MyHeritage", header, quoted),
    ftdna = append(c(header, quoted), header, 7)
  )
  path <- file.path(dir, paste0(name, ".txt"))
  writeLines(lines, path, sep = "\r\n")
  path
}

vendors <- c("23andme", "ancestry", "myheritage", "ftdna")

probe_scores <- function(x, weights = probe_weights, ...) {
  quietly(pgs_score(weights, open_genotypes(x, ...), center = FALSE))
}

test_that("each vendor's layout gives the person's copies", {
  dir <- withr::local_tempdir()
  for (vendor in vendors) {
    path <- download(probes, vendor, dir)
    scores <- probe_scores(path)
    expect_identical(as.list(scores[c("id", "score")])[1:2], list(id = vendor, score = 12110211))
    expect_identical(scores$n_missing, 1L)
    expect_equal(probe_scores(path, male_x = 1)$score, 12110111)
    expect_equal(probe_scores(path, probe_weights[-(2:3)])$score, 12110211)
    expect_equal(probe_scores(path, probe_weights[-1])$score, 12110211)
  }
})

test_that("a zipped download is read, and errors name the archive", {
  dir <- withr::local_tempdir()
  zipped <- function(path) {
    run_tool("zip", "-j", archive <- sub("txt$", "zip", path), path)
    archive
  }
  expect_equal(probe_scores(zipped(download(probes, "ancestry", dir)))$score, 12110211)
  bad <- download(transform(probes, letters = replace(letters, 5, "XY")), "23andme", dir)
  expect_refusal(open_genotypes(zipped(bad)), "Line 7 of '.*23andme.zip' is not an ID")
})

test_that("a female's stray call on Y counts for nothing", {
  female <- rbind(probes, data.frame(id = c("i1", "i2"), chr = "Y", pos = 20:21, letters = "--"))
  female$letters[7] <- "AG"
  path <- download(female, "ancestry", withr::local_tempdir())
  expect_equal(probe_scores(path, male_x = 1)$score, 12110101)
})

test_that("people score together as they do alone, on either strand and with one allele named", {
  withr::local_seed(1)
  dir <- withr::local_tempdir()
  bases <- t(replicate(300, sample(c("A", "C", "G", "T"), 2)))
  weights <- data.frame(
    id = paste0("rs", 1:300), chr = 1, pos = 1:300, effect_allele = bases[, 1],
    other_allele = bases[, 2], weight = stats::rnorm(300)
  )
  copies <- matrix(stats::rbinom(1200, 2, 0.3), 4)
  paths <- vapply(1:4, function(k) {
    letter <- function(copy) bases[cbind(1:300, 2 - (copies[k, ] >= copy))]
    letters <- paste0(letter(1), letter(2))
    download(cbind(weights[1:3], letters), vendors[k], dir)
  }, "")
  turned <- transform(
    weights, effect_allele = complement(effect_allele), other_allele = complement(other_allele)
  )
  truth <- drop(copies %*% weights$weight)
  for (table in list(weights, turned, weights[-5])) {
    expect_equal(probe_scores(paths, table)$score, truth)
    expect_equal(probe_scores(paths[2], table)$score, truth[2])
  }
  expect_identical(ids_of(c(ann = paths[1], paths[2])), c("ann", "ancestry"))
  expect_identical(dim(open_genotypes(paths, people = "ftdna")), c(1L, 300L))
})

test_that("a table of variants is not taken for a person", {
  path <- withr::local_tempfile(lines = c("SNP CHR BP A1 A2", "rs1 1 100 A G"))
  expect_refusal(open_genotypes(path), "is not a .bed")
})

test_that("the vendors' sample files are read", {
  for (name in c("23andme.txt", "ancestry.txt", "myheritage.csv", "ftdna.csv")) {
    path <- real_file("consumer", name)
    expect_identical(c(dosages_of(path))[1:8], c(0, 0, 0, 0, NA, 1, 1, 1))
    expect_identical(variants_of(path)$other_allele[1:8], c("A", "C", "G", "T", NA, "C", "C", "A"))
  }
})

test_that("tables show a chromosome without its prefix and zeros", {
  spellings <- c("chr1", "CHR02", "3.0", "x", "chrM", "10", "scaffold_1", ".", "Chromosome 4", "0")
  shown <- c("1", "2", "3", "X", "M", "10", "scaffold_1", NA, "4", "0")
  expect_equal(as_chromosome(spellings), shown)
  expect_equal(as_chromosome(c("2.2e+01", "7,0", "2L", "1.5")), c("22", "7", "2L", "1.5"))
  accessions <- c("NC_000001.11", "NC_000022.10", "NC_000023.11", "NC_012920.1", "NC_000067.7")
  expect_equal(as_chromosome(accessions), c("1", "22", "X", "MT", "NC_000067.7"))
})

test_that("matching and the search of a genotype file know the same spellings", {
  spellings <- c("chrom_1", " 01", "1.0", "chrx", "PAR1", "23", "25", "24", "chrM", "26", "un_1")
  keys <- c("1", "1", "1", "X", "X", "X", "X", "Y", "MT", "MT", "UN_1")
  expect_equal(chromosome_keys(spellings), keys)
  expect_equal(common_chromosomes(spellings[4:5], spellings[-(4:5)])$theirs, keys[-(4:5)])
  expect_equal(plain_chromosome(c("0", ".", "", NA)), rep(NA_character_, 4))
})

test_that("23 to 26 are autosomes in a species that has more", {
  expect_equal(common_chromosomes(c("23", "29"), "chr24")$theirs, "24")
  expect_equal(haploid_chromosomes(c("22", "23", "25", "26")), c(NA, "X", NA, "MT"))
  expect_equal(haploid_chromosomes(c("chrX", "chrPAR1", "XY")), c("X", NA, NA))
})

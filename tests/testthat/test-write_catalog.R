written <- function(weights, ...) {
  lines <- readLines(write_scorefile(weights, withr::local_tempfile(), ...), encoding = "UTF-8")
  above <- startsWith(lines, "#")
  pairs <- strsplit(substring(grep("^#[^#]", lines, value = TRUE), 2), "=", fixed = TRUE)
  list(
    pairs = pairs, header = stats::setNames(lapply(pairs, `[`, 2), vapply(pairs, `[`, "", 1)),
    rows = read.delim(text = lines[!above], colClasses = "character", na.strings = character())
  )
}

# What the reader and the validator of the PGS Catalog's pygscatalog ask of a file.
expect_catalog_rules <- function(file) {
  rows <- file$rows
  expect_equal(unique(lengths(file$pairs)), 2)
  needed <- c(
    "format_version", "pgs_id", "pgs_name", "trait_reported", "trait_mapped", "trait_efo",
    "genome_build", "variants_number", "weight_type", "pgp_id", "citation"
  )
  expect_equal(setdiff(needed, names(file$header)), character())
  expect_true(file$header$genome_build %in% c("GRCh37", "GRCh38", "NCBI36", "NCBI35", "NR"))
  expect_equal(as.integer(file$header$variants_number), nrow(rows))
  number <- "^-?[0-9.]+(e[-+][0-9]+)?$"
  patterns <- c(
    rsID = "^(rs[0-9]+|[.])$", locus_name = "^[^ #]+$", chr_position = "^[1-9][0-9]{0,8}$",
    chr_name = "^([1-9]|1[0-9]|2[0-2]|X|Y|XY|MT)$", effect_allele = "^[ACGTN-]+$",
    other_allele = "^[ACGTN-]*$", effect_weight = number, allelefrequency_effect = "^[0-9.e-]*$",
    is_dominant = "^(TRUE|FALSE)$", is_recessive = "^(TRUE|FALSE)$", variant_description = "^[^#]*$"
  )
  expect_equal(setdiff(names(rows), names(patterns)), character())
  for (name in names(rows)) expect_match(rows[[name]], patterns[[name]])
  expect_true(all(c("rsID", "effect_allele", "effect_weight") %in% names(rows)))
}

on_chromosomes <- function(chr) {
  data.frame(
    id = paste0("rs", seq_along(chr)), chr = chr, pos = 1e5 * seq_along(chr), effect_allele = "a",
    other_allele = "G", weight = 1e-7
  )
}

test_that("every spelling of a human chromosome becomes the Catalog's", {
  spellings <- list(
    1:26, paste0("chr", c(1:22, "X", "Y", "XY", "M")),
    c(sprintf("%02d", 1:22), "x", "y", "PAR1", "mt")
  )
  for (chr in spellings) {
    file <- expect_silent(written(on_chromosomes(chr)))
    expect_catalog_rules(file)
    expect_equal(file$rows$chr_name, c(1:22, "X", "Y", "XY", "MT"))
  }
  mixed <- written(on_chromosomes(c("23", "X")), genome_build = "hg38")
  expect_equal(mixed$rows$chr_name, c("X", "X"))
})

test_that("a cow's chromosomes stay as they are, and the user is told", {
  expect_message(file <- written(on_chromosomes(c(23, 29))), "reject this file for chromosomes")
  expect_equal(file$rows$chr_name, c("23", "29"))
  expect_message(written(on_chromosomes(1)[c(1, 1), ]), "repeated variants")
})

test_that("every build and header text passes", {
  builds <- c(
    hg19 = "GRCh37", b37 = "GRCh37", `GRCh37/hg19` = "GRCh37", grch38.p14 = "GRCh38",
    `38` = "GRCh38", hg18 = "NCBI36", `T2T-CHM13` = "NR", NR = "NR", `a=b` = "NR"
  )
  for (given in names(builds)) {
    file <- written(on_chromosomes(1), name = "", trait = " BMI >= 30 \u00e9", genome_build = given)
    expect_catalog_rules(file)
    expect_equal(file$header$genome_build, builds[[given]])
  }
  expect_equal(file$header$trait_reported, "BMI >%3D 30 \u00e9")
})

test_that("IDs of other styles pass, come first for PLINK, and read back", {
  weights <- transform(on_chromosomes(1:3), id = c("1:100000:A:G", "rs2", NA), post_sd = 0.1)
  file <- expect_silent(written(weights))
  expect_catalog_rules(file)
  expect_equal(file$rows[[1]], c("1:100000:A:G", "rs2", "."))
  expect_equal(quietly(read_scorefile(write_scorefile(weights, tempfile())))$id, weights$id)
  expect_catalog_rules(written(weights[-1]))
  expect_catalog_rules(expect_silent(written(weights[2, -(2:3)])))
})

test_that("chr_position is on the build that the header names", {
  harmonised <- function(build) {
    quietly(read_scorefile(text_file(
      paste0("#genome_build=", build), "#HmPOS_build=GRCh38",
      "rsID chr_name chr_position effect_allele effect_weight hm_chr hm_pos", "rs1 3 37 T 0.1 3 38"
    )))
  }
  place <- function(...) {
    file <- written(...)
    expect_catalog_rules(file)
    c(file$header$genome_build, file$rows$chr_position)
  }
  expect_equal(place(harmonised("hg19")), c("GRCh37", "37"))
  expect_equal(place(harmonised("hg19"), genome_build = "hg38"), c("GRCh38", "38"))
  expect_equal(place(harmonised("NR")), c("GRCh38", "38"))
  expect_equal(place(harmonised("NR"), genome_build = "GRCh37"), c("GRCh37", "37"))
  expect_refusal(written(harmonised("hg19"), genome_build = "hg18"), "on GRCh37, not NCBI36")
  path <- write_scorefile(harmonised("hg19"), tempfile(), genome_build = "GRCh38")
  back <- quietly(read_scorefile(path))
  expect_columns(back, pos = 38, alt_pos = 37)
  expect_equal(attr(back, "genome_build"), c(pos = "GRCh38", alt_pos = "GRCh37"))
})

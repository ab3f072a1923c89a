stacked <- data.frame(
  id = c("rs1", "rs2", "rs3", "rs2", "rs3", "rs4"), effect_allele = "A", other_allele = "G",
  weight = c(1, -2, 4, 10, -20, 40), label = rep(c("LDL", "HDL"), each = 3)
)
dosages <- rbind(ann = c(rs1 = 1, rs2 = 2, rs3 = 1, rs4 = 1, rs5 = 0, rs6 = 1))
scored <- function(weights) quietly(pgs_score(weights, dosages, center = FALSE))
labelled <- function(x, name) stats::setNames(x, sub("label", name, names(x)))
as_file <- function(x) text_file(paste(names(x), collapse = " "), do.call(paste, x))

test_that("scores that share variants are split by the column that tells them apart", {
  for (name in c("trait", "name", "Phenotype", "score", "cohort")) {
    x <- labelled(stacked, name)
    for (input in list(x, as_file(x), as_file(rev(x)), x[c(1, 4, 2, 5, 3, 6), ])) {
      expect_columns(scored(input), name = c("LDL", "HDL"), score = c(1, 40))
    }
  }
})

test_that("a `name` beside positions is a score's if it repeats, and else a variant's", {
  x <- labelled(data.frame(chr = 1, pos = c(1:3, 2:4), stacked[-1]), "name")
  scores <- quietly(read_scorefile(as_file(x)))
  expect_named(scores, c("LDL", "HDL"))
  expect_columns(scores$HDL, id = rep(NA_character_, 3), pos = 2:4, weight = c(10, -20, 40))
  x <- transform(x, pos = 1:6, name = paste0("rs", 1:6))
  expect_equal(quietly(read_scorefile(as_file(x)))$id, x$name)
})

test_that("traits with no variant in common are refused until `columns` says what they are", {
  x <- labelled(transform(stacked, id = paste0("rs", 1:6)), "trait")
  for (input in list(x, as_file(x))) {
    expect_refusal(scored(input), 'score_name = "trait".*score_name = NA')
    read <- function(choice) quietly(read_scorefile(input, columns = c(score_name = choice)))
    expect_equal(scored(read("trait"))$score, c(1, 50))
    expect_equal(scored(read(NA))$score, 51)
  }
})

test_that("a column that describes the variants of one score does not split it", {
  x <- transform(stacked, id = paste0("rs", 1:6))
  for (one in list(labelled(x, "gene"), labelled(transform(x, label = "LDL"), "trait"))) {
    for (input in list(one, as_file(one))) expect_equal(scored(input)$score, 51)
  }
})

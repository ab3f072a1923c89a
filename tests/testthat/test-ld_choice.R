populations <- lapply(1:3, drifted_population, people = 1500)
variants <- cohort_variants(populations[[1]])[variant_columns]
set.seed(1)
studies <- lapply(populations, function(x) {
  simulate_gwas(subset_cohort(x, 501:1500), simulate_effects(x, 0.05, 0.05), 2e4)
})
panel_of <- function(sizes) {
  calls <- do.call(rbind, Map(function(x, size) unname(x[seq_len(size), ]), populations, sizes))
  open_genotypes(calls, variants = variants)
}
world <- panel_of(c(300, 300, 300))
freq_of <- function(k, size = 300) unname(colMeans(populations[[k]][seq_len(size), ]) / 2)

test_that("a GWAS finds its own people by its frequencies, standard errors or z values", {
  cases <- list(
    "allele frequencies" = c("freq", "z"), "standard errors" = c("se", "z"), "z values" = "z"
  )
  for (k in 1:3) {
    ld <- ld_of(world, studies[[k]], cases[[k]])
    expect_equal(ld$freq, freq_of(k))
    expect_match(ld$chosen, paste("300 of the panel's 900 people.*", names(cases)[k]))
  }
  alone <- ld_of(panel_of(c(0, 0, 300)), studies[[3]])
  expect_null(alone$chosen)
  expect_identical(ld$blocks[[2]]$band$values, alone$blocks[[2]]$band$values)
})

test_that("frequencies may be rounded, of the minor allele, or not the GWAS's own", {
  gwas <- studies[[1]]
  for (freq in list(round(gwas$freq, 2), pmin(gwas$freq, 1 - gwas$freq), runif(2400))) {
    expect_equal(ld_of(world, replace(gwas, "freq", freq))$freq, freq_of(1))
  }
})

test_that("a meta-analysis gets a mix in its own proportions, with LD within ancestries", {
  pooled <- transform(studies[[1]], freq = 0.7 * freq + 0.3 * studies[[2]]$freq)
  ld <- ld_of(world, pooled, "freq")
  shares <- coef(lm(ld$freq ~ 0 + freq_of(1) + freq_of(2) + freq_of(3)))
  expect_lt(max(abs(shares - c(0.7, 0.3, 0))), 0.06)
  expect_match(ld$chosen, "a mix")
  expect_equal(ncol(ld$blocks[[1]]$band$loadings), 1)
})

test_that("the right end of an admixed continuum is chosen, in a cohort beyond the limit", {
  local_replacement("max_panel_people", 200)
  set.seed(2)
  share <- runif(1500)
  from_first <- matrix(runif(1500 * 120) < share, 1500)[, rep(1:120, each = 20)]
  calls <- unname(ifelse(from_first, populations[[1]], populations[[2]]))
  ld <- ld_of(open_genotypes(calls, variants = variants), studies[[1]])
  expect_gt(coef(lm(ld$freq ~ 0 + studies[[1]]$freq + studies[[2]]$freq))[[1]], 0.7)
  expect_gt(ld$people, 190)
  expect_lte(ld$people, 200)
})

test_that("a panel of other ancestries is refused, as is one with too few who match", {
  for (columns in list("freq", c("se", "z"))) {
    expect_refusal(ld_of(panel_of(c(0, 300, 0)), studies[[1]], columns), "ancestry.*Pass `ld =`")
  }
  expect_refusal(ld_of(panel_of(c(0, 300, 300)), studies[[1]]), "ancestry.*Pass `ld =`")
  expect_refusal(ld_of(panel_of(c(40, 300, 0)), studies[[1]]), "Only .. of the LD panel's people")
})

test_that("a meta-analysis of z values is not refused for the unequal sizes behind its one N", {
  set.seed(3)
  z <- studies[[1]]$beta / studies[[1]]$se
  share <- sample(c(1, 1, 1, 0.3), 2400, TRUE)
  meta <- transform(studies[[1]], beta = sqrt(share) * z + sqrt(1 - share) * rnorm(2400), se = 1)
  expect_equal(ld_of(panel_of(c(300, 0, 0)), meta, c("z", "n"))$people, 300)
})

test_that("a reference follows the GWAS that it is given, and refuses one that it does not suit", {
  expect_message(followed <- ld_reference(world, studies[[2]]), "300 of the panel's 900")
  expect_equal(followed$variants$freq, freq_of(2))
  expect_equal(ld_of(followed, studies[[2]])$people, 300)
  expect_refusal(ld_of(followed, studies[[1]]), "does not have the ancestry")
  expect_message(pooled <- ld_reference(world), "suits only a GWAS of the same mix")
  for (columns in c("freq", "se", "z")) {
    expect_refusal(ld_of(pooled, studies[[1]], columns), "pools several ancestries")
  }
  same_mix <- replace(studies[[1]], "freq", rowMeans(sapply(studies, `[[`, "freq")))
  expect_equal(ld_of(pooled, same_mix, "freq")$people, 900)
})

test_that("a panel's ancestry is worked out once for several GWAS", {
  calls <- 0
  original <- panel_ancestry
  local_replacement("panel_ancestry", function(...) {
    calls <<- calls + 1
    original(...)
  })
  source <- ld_source(world)
  for (k in 1:2) {
    gwas <- replace(blank_gwas(1:2400), "freq", studies[[k]]$freq)
    expect_equal(ld_for_gwas(source, gwas)$freq, freq_of(k))
  }
  expect_equal(calls, 1)
})

test_that("real neighbours and relatives lose nobody, and real continents are told apart", {
  frequencies <- function(source, people) {
    rows <- seq_len(source$size)
    panel <- cpp_open_panel(source$variants, people, rows, numeric(), quiet_workers())
    replace(blank_gwas(rows), "freq", panel$freq)
  }
  mice <- real_file("sets", "mice", "mice.bed")
  panel <- open_genotypes(mice, people = read.table(sub("bed$", "fam", mice))$V2[1201:1814])
  expect_null(ld_for_gwas(ld_source(panel), frequencies(ld_source(mice), 1:1200))$chosen)

  vcf <- real_file("sets", "five-ancestries", "1000g.vcf.gz")
  everyone <- ld_source(vcf)
  labels <- read.delim(real_file("sets", "five-ancestries", "populations.psam"))
  labels <- labels[match(source_ids(everyone$variants), labels[[1]]), ]
  study_of <- function(population) frequencies(everyone, which(labels$Population == population))
  europe <- ld_source(open_genotypes(vcf, people = labels[[1]][labels$SuperPop == "EUR"]))
  for (name in c("FIN", "TSI")) expect_null(ld_for_gwas(europe, study_of(name))$chosen)
  expect_refusal(ld_for_gwas(europe, study_of("JPT")), "does not have the ancestry")
  expect_equal(ld_for_gwas(everyone, study_of("CHB"))$people, 585, tolerance = 0.1)
})

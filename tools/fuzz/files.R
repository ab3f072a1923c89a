# Damages LD files, published LD folders and chain files at random, and uses them as a user would.
# Anything but a right result or one of the package's own errors is a fault.
#   Rscript tools/fuzz/files.R FOLDER [ROUNDS [KIND...]]
# Run it from the project's root, best with the Rscript that `.ci/run sanitize address` keeps. Each
# round has its own seed, and FOLDER keeps each input that shows a fault.
library(pgsbayes)
source("tools/fuzz/mutate.R")
source("tests/testthat/helper-simulate.R")

set.seed(1)
cohort <- simulate_cohort(200, 96, rho = 0.8, chromosomes = 2)
gwas <- simulate_gwas(cohort, simulate_effects(cohort, 0.1, 0.02), 2e4)
blocks <- split(seq_len(96), rep(1:4, each = 24))
correlations <- function(rows) unname(stats::cor(cohort[, rows]))

write_info <- function(file, names, ...) {
  table <- stats::setNames(gwas[c("chr", "id", "pos", "effect_allele", "other_allele")], names)
  utils::write.table(cbind(table, ...), file, quote = FALSE, row.names = FALSE)
}

write_sbayesrc <- function(folder) {
  for (k in seq_along(blocks)) {
    parts <- eigen(correlations(blocks[[k]]), symmetric = TRUE)
    numbers <- c(24, 0.995, parts$values[1:23], parts$vectors[, 1:23])
    bytes <- c(writeBin(c(24L, 23L), raw()), writeBin(numbers, raw(), size = 4))
    writeBin(bytes, file.path(folder, sprintf("block%d.eigen.bin", k)))
  }
  write_info(
    file.path(folder, "snp.info"), c("Chrom", "ID", "PhysPos", "A1", "A2"),
    A1Freq = gwas$freq, N = 200, Block = rep(1:4, each = 24)
  )
}

write_ldpred2 <- function(folder) {
  for (chr in 1:2) {
    x <- Matrix::Matrix(correlations(gwas$chr == chr), sparse = TRUE)
    saveRDS(x, file.path(folder, sprintf("LD_chr%d.rds", chr)))
  }
  map <- data.frame(
    chr = as.integer(gwas$chr), pos = gwas$pos, a0 = gwas$other_allele, a1 = gwas$effect_allele,
    rsid = gwas$id, af_UKBB = gwas$freq
  )
  saveRDS(map, file.path(folder, "map.rds"))
}

write_prscs <- function(folder) {
  for (chr in 1:2) {
    file <- hdf5r::H5File$new(file.path(folder, sprintf("ldblk_1kg_chr%d.hdf5", chr)), "w")
    for (k in 1:2) {
      rows <- blocks[[2 * chr - 2 + k]]
      group <- file$create_group(paste0("blk_", k))
      group[["ldblk"]] <- correlations(rows)
      group[["snplist"]] <- gwas$id[rows]
    }
    file$close_all()
  }
  file <- file.path(folder, "snpinfo_1kg_hm3")
  write_info(file, c("CHR", "SNP", "BP", "A1", "A2"), MAF = gwas$freq)
}

write_chain <- function(folder) {
  writeLines(con = file.path(folder, "chain"), c(
    "chain 9 chr1 200 + 0 100 chr1 900 + 500 595 1", "20\t10\t5", "10\t0\t0", "60", "",
    "chain 9 chr1 200 + 90 150 chr2 500 - 100 163 2", "30\t2\t5", "28", "",
    "chain 9 chr2 200 - 10 190 chr2 500 + 7 187 3", "180"
  ))
}

fitted_on <- function(ld) {
  set.seed(1)
  weights <- pgs_weights(gwas, ld = ld)
  replace(numeric(nrow(gwas)), match(weights$id, gwas$id), weights$weight)
}

# A published folder has no checksums, so a number that is changed and still plausible must pass.
published_kind <- function(write) {
  list(write = write, use = fitted_on, is_right = function(found, clean, folder) {
    stats::cor(cohort %*% found, cohort %*% clean) > 0.5 && sum(found^2) < 4 * sum(clean^2)
  })
}

probes <- data.frame(
  id = paste0("v", 1:400), chr = rep(1:2, each = 200), pos = 1:200, effect_allele = "A",
  other_allele = "G", weight = 1
)

# Follows a chain file base by base. Gives "chr:pos" on the new build, by "chr:pos" on the old.
walk_chain <- function(file) {
  places <- character()
  for (words in strsplit(trimws(readLines(file, warn = FALSE)), "[ \t]+")) {
    if (length(words) == 0 || startsWith(words[1], "#")) next
    if (words[1] == "chain") {
      head <- matrix(words[3:12], 5)
      reached <- as.numeric(head[4, ])
      next
    }
    size <- as.numeric(words[1])
    side <- function(k) {
      pos <- reached[k] + seq_len(size)
      if (head[3, k] == "-") pos <- as.numeric(head[2, k]) + 1 - pos
      sprintf("%s:%.0f", sub("^chr", "", head[1, k]), pos)
    }
    places <- c(places, stats::setNames(side(2), side(1)))
    reached <- reached + size + as.numeric(words[2:3])
  }
  places[!names(places) %in% names(places)[duplicated(names(places))]]
}

kinds <- list(
  stored = list(
    write = \(folder) ld_reference(cohort_handle(cohort), file = file.path(folder, "panel.ld")),
    use = \(folder) fitted_on(file.path(folder, "panel.ld")),
    is_right = \(found, clean, folder) identical(found, clean)
  ),
  sbayesrc = published_kind(write_sbayesrc),
  ldpred2 = published_kind(write_ldpred2),
  prscs = published_kind(write_prscs),
  chain = list(
    write = write_chain,
    use = \(folder) lift_over(probes, file.path(folder, "chain")),
    is_right = function(found, clean, folder) {
      places <- walk_chain(file.path(folder, "chain"))
      old <- paste0(probes$chr, ":", probes$pos)
      expected <- unname(places[old[old %in% names(places)]])
      identical(toupper(paste0(found$chr, ":", found$pos)), toupper(expected))
    }
  )
)

outcome_of <- function(kind, folder, clean) {
  tryCatch(
    {
      found <- suppressWarnings(suppressMessages(kind$use(folder)), classes = "pgsbayes_warning")
      if (isTRUE(kind$is_right(found, clean, folder))) "right" else "FAULT: a wrong result"
    },
    pgsbayes_error = \(error) "refused",
    error = \(error) paste("FAULT: the error", conditionMessage(error)),
    warning = \(warning) paste("FAULT: the warning", conditionMessage(warning))
  )
}

# In a process of its own, which may crash or hang.
outcome_apart <- function(...) {
  job <- parallel::mcparallel(outcome_of(...))
  outcome <- suppressWarnings(parallel::mccollect(job, wait = FALSE, timeout = 20))
  if (is.null(outcome)) tools::pskill(job$pid, tools::SIGKILL)
  c(unlist(outcome), "FAULT: a crash or a hang")[[1]]
}

fuzz <- function(name, rounds, top) {
  kind <- kinds[[name]]
  original <- file.path(top, name)
  dir.create(original, showWarnings = FALSE, recursive = TRUE)
  suppressMessages(kind$write(original))
  clean <- suppressMessages(kind$use(original))
  outcomes <- vapply(seq_len(rounds), function(round) {
    folder <- file.path(top, paste0(name, "-", round))
    unlink(folder, recursive = TRUE)
    dir.create(folder)
    file.copy(list.files(original, full.names = TRUE), folder)
    set.seed(round)
    mutate_file(one_of(list.files(folder, full.names = TRUE)))
    outcome <- outcome_apart(kind, folder, clean)
    is_fault <- startsWith(outcome, "FAULT")
    if (is_fault) writeLines(paste(folder, outcome)) else unlink(folder, recursive = TRUE)
    substr(outcome, 1, 5)
  }, "")
  counts <- table(factor(outcomes, c("right", "refus", "FAULT")))
  cat(name, ": ", paste(counts, c("right", "refused", "faults"), collapse = ", "), "\n", sep = "")
  counts[["FAULT"]]
}

arguments <- commandArgs(trailingOnly = TRUE)
if (length(arguments) == 0) stop("Give a folder to work in.")
chosen <- if (length(arguments) > 2) arguments[-(1:2)] else names(kinds)
faults <- vapply(chosen, fuzz, 0, as.integer(c(arguments, 200)[2]), arguments[1])
quit(status = as.integer(any(faults > 0)))

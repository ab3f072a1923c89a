# The inputs of cases.R. Files are made once, and kept. Source this file; it runs nothing.

kept_path <- function(...) {
  parts <- vapply(list(...), format, "", scientific = FALSE)
  file.path(getOption("bench.folder"), paste(parts, collapse = "-"))
}

# Its peak memory comes from GNU time, if that is installed.
run_tool <- function(...) {
  report <- tempfile()
  has_time <- file.exists("/usr/bin/time") && Sys.info()[["sysname"]] == "Linux"
  words <- c(if (has_time) c("/usr/bin/time", "-f", "%M", "-o", report), ...)
  stopifnot(system2(words[1], shQuote(words[-1]), stdout = FALSE) == 0)
  structure(TRUE, megabytes = if (has_time) scan(report, quiet = TRUE) / 1024 else NA)
}

plink2 <- function(...) run_tool("plink2", ..., "--threads", 2, "--memory", 8000, "--silent")

# Unlinked calls, with frequencies uniform from 0 to `most`. Each variant is a random window of one
# of 50 pools of packed calls, which is far quicker than drawing every call.
random_cohort <- function(people, variants, missing = 0.01, most = 1) {
  prefix <- kept_path("random", people, variants, missing, most)
  if (file.exists(paste0(prefix, ".fam"))) {
    return(paste0(prefix, ".bed"))
  }
  set.seed(1)
  bytes <- ceiling(people / 4)
  pools <- lapply(most * ppoints(50), function(freq) {
    chance <- c((1 - missing) * dbinom(0:2, 2, freq), missing)
    codes <- matrix(sample(c(3, 2, 0, 1), 4 * (bytes + 1e5), TRUE, chance), 4)
    as.raw(colSums(codes * 4^(0:3)))
  })
  bed <- file(paste0(prefix, ".bed"), "wb")
  on.exit(close(bed))
  writeBin(as.raw(c(108, 27, 1)), bed)
  pool <- sample(50, variants, replace = TRUE)
  start <- sample(1e5, variants, replace = TRUE)
  used_bits <- as.raw(c(rep(255, bytes - 1), 4^((people - 1) %% 4 + 1) - 1))
  for (j in seq_len(variants)) {
    writeBin(pools[[pool[j]]][start[j]:(start[j] + bytes - 1)] & used_bits, bed)
  }
  sites <- random_sites(variants)
  write_plain(c(sites[c("chr", "id")], 0, sites[-(1:2)]), paste0(prefix, ".bim"))
  ids <- paste0("p", seq_len(people))
  writeLines(paste(ids, ids, 0, 0, 2, -9), paste0(prefix, ".fam"))
  paste0(prefix, ".bed")
}

random_sites <- function(count) {
  pair <- sample(4, count, replace = TRUE)
  data.frame(
    id = paste0("rs", seq_len(count)), chr = sort(rep_len(1:22, count)),
    pos = 100L * seq_len(count), effect_allele = c("A", "G", "C", "T")[pair],
    other_allele = c("G", "T", "A", "C")[pair]
  )
}

write_plain <- function(columns, file) {
  data.table::fwrite(as.data.frame(columns), file, sep = "\t", col.names = FALSE)
}

with_ending <- function(path, ending) sub("[.][a-z]+$", ending, path)

as_pgen <- function(bed) {
  pgen <- with_ending(bed, ".pgen")
  prefix <- with_ending(bed, "")
  if (!file.exists(pgen)) plink2("--bfile", prefix, "--make-pgen", "--out", prefix)
  pgen
}

by_chromosome <- function(bed) {
  vapply(1:22, function(chr) {
    part <- with_ending(bed, paste0("-chr", chr))
    if (!file.exists(paste0(part, ".bed"))) {
      plink2("--bfile", with_ending(bed, ""), "--chr", chr, "--make-bed", "--out", part)
    }
    paste0(part, ".bed")
  }, "")
}

# Reads a file into Linux's page cache, or drops it from there.
set_cached <- function(path, cached = TRUE) {
  if (Sys.info()[["sysname"]] != "Linux") {
    return(invisible())
  }
  how <- if (cached) "bs=1M" else c("iflag=nocache", "count=0")
  system2("dd", shQuote(c(paste0("if=", path), "of=/dev/null", how, "status=none")))
}

# Weights for all of a cohort's variants, or for `count` of them.
weights_for <- function(bed, count = NULL) {
  set.seed(2)
  sites <- data.table::fread(with_ending(bed, ".bim"), drop = 3, data.table = FALSE)
  names(sites) <- c("chr", "id", "pos", "effect_allele", "other_allele")
  reweigh(if (is.null(count)) sites else some_rows(sites, count))
}

some_rows <- function(table, count) list2DF(lapply(table, `[`, sort(sample(nrow(table), count))))

reweigh <- function(table) replace(table, "weight", list(round(rnorm(nrow(table)), 4)))

# Scores on all the variants of `weights`, or on `sizes` of them.
many_weights <- function(weights, count, sizes = NULL) {
  lapply(setNames(seq_len(count), paste0("s", seq_len(count))), function(j) {
    reweigh(if (is.null(sizes)) weights else some_rows(weights, sizes[j]))
  })
}

# PLINK's arguments to score with one table of weights, or with a list in one pass. With --extract
# it counts alleles at the scored variants alone, and --bad-freqs lets it score a single person.
score_arguments <- function(weights, path,
                            reading = if (endsWith(path, ".bed")) "--bfile" else "--pfile") {
  sets <- if (is.data.frame(weights)) list(weights) else weights
  sites <- unique(data.table::rbindlist(lapply(sets, `[`, c("id", "effect_allele"))))
  columns <- lapply(sets, \(set) replace(numeric(nrow(sites)), match(set$id, sites$id), set$weight))
  files <- tempfile(c("weights", "ids", "out"))
  write_plain(c(sites, unname(columns)), files[1])
  writeLines(sites$id, files[2])
  c(
    append(reading, if (endsWith(reading[1], "file")) with_ending(path, "") else path, 1),
    if (nrow(sites) < 1000) c("--extract", files[2]), "--bad-freqs", "--score", files[1],
    if (length(sets) > 1) c("--score-col-nums", paste0("3-", length(sets) + 2)), "--out", files[3]
  )
}

random_matrix <- function(people, variants, mode = "double") {
  calls <- as.vector(rbinom(1e6 + 3, 2, 0.3), mode)
  structure(
    rep_len(calls, people * variants),
    dim = c(people, variants), dimnames = list(NULL, paste0("rs", seq_len(variants)))
  )
}

matrix_weights <- function(dosages) reweigh(data.frame(id = colnames(dosages), effect_allele = "A"))

# A GWAS of 100,000 people, in which 2% of the variants have an `effect`.
random_gwas <- function(count) {
  freq <- runif(count, 0.01, 0.5)
  se <- 1 / sqrt(2e5 * freq * (1 - freq))
  effect <- rnorm(count, sd = 0.02) * rbinom(count, 1, 0.02)
  data.frame(random_sites(count), beta = rnorm(count, effect, se), se, freq, n = 1e5, effect)
}

kept_table <- function(name, count, make) {
  path <- paste0(kept_path(name, count), ".tsv")
  if (!file.exists(path)) data.table::fwrite(make(count), path, sep = "\t")
  path
}

gwas_file <- function(count) {
  kept_table("gwas", count, function(count) {
    gwas <- random_gwas(count)
    data.frame(gwas[1:5], signif(gwas[c("beta", "se", "freq")], 6), n = 100000L)
  })
}

random_weights <- function(count) reweigh(random_sites(count))

# A cohort with LD, from simulate.R, and a GWAS of it.
linked_study <- function(variants) {
  prefix <- kept_path("linked", variants)
  bed <- paste0(prefix, ".bed")
  if (!file.exists(paste0(prefix, ".rds"))) {
    simulate_cohort(prefix, 2000, 2, variants / 2) # nolint: object_usage_linter.
    traits <- simulate_traits(bed, 1:2000, "medium") # nolint: object_usage_linter.
    saveRDS(traits[[1]]$gwas, paste0(prefix, ".rds"))
  }
  list(bed = bed, gwas = readRDS(paste0(prefix, ".rds")))
}

random_people <- function(count) {
  people <- data.frame(
    id = paste0("p", seq_len(count)), score = rnorm(count), sd = 0.5, age = runif(count, 40, 70)
  )
  people$trait <- 0.3 * people$score + 0.03 * people$age + rnorm(count)
  people$ill <- people$trait > 3
  people
}

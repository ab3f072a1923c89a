# Times each exported function beside its fastest peer, with two threads each.
#
#   Rscript all.R [--folder=FOLDER] [--small | --prepare] [GROUP...]
#
# With no GROUP, all run: those of cases.R, and the scripts below. FOLDER keeps the inputs, many
# gigabytes, between runs. --prepare only makes them, and --small runs the smaller size.
here <- dirname(sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)))
here <- normalizePath(gsub("~+~", " ", here, fixed = TRUE))
source(file.path(here, "measure.R"))
source(file.path(here, "cases.R"))

arguments <- commandArgs(trailingOnly = TRUE)
is_folder <- startsWith(arguments, "--folder=")
folder <- c(sub("^--folder=", "", arguments[is_folder]), tempdir())[1]
flags <- intersect(arguments, c("--small", "--prepare"))
scales <- if ("--small" %in% flags) c(small = 0.1) else c(small = 0.1, large = 1)
dir.create(folder, showWarnings = FALSE, recursive = TRUE)

# The groups that have a script of their own: the peers that each needs, and its command line.
script <- function(needs, file, ...) list(needs = needs, words = c(file.path(here, file), ...))
size <- max(scales)
scripts <- list(
  read = script("R.utils", "read.R", 1e7 * size, folder),
  formats = script("plink2", "formats.R", folder, 20000, 20000 * size),
  ancestry = script("plink2", "ancestry.R", 4000, 50000 * size),
  joint = script(c("plink2", "bigsnpr"), "joint.R", folder, 20, 12, "peer"),
  calibration = script("plink2", "joint.R", folder, 20 * size, 21, "calibration"),
  array = script("base", "genome.R", "array", folder, toString(c(0.275, 0.55, 1.1) * size)),
  imputed = script("base", "genome.R", "imputed", folder, 10 * size),
  thinning = script("base", "genome.R", "thinning", folder),
  ld = script("base", "ld.R", folder, 1.1 * size),
  annotations = script("base", "annotations.R", 8 * size, folder),
  dosages = script("plink2", "dosages.R", 20000, 20000 * size, 2, folder),
  persons = script(c("bcftools", "plink2"), "persons.R", 1000 * size),
  clump = script("plink1.9", "clump.R", 2000, 1e6 * size),
  share = script("base", "share.R", 1e7 * size),
  auc_gain = script("pROC", "auc_gain.R", 1000 * size)
)

known <- c(names(cases), names(scripts))
groups <- setdiff(arguments[!is_folder], flags)
if (!all(groups %in% known)) {
  stop("Unknown: ", toString(setdiff(groups, known)), ". The groups are ", toString(known), ".")
}

run_script <- function(script) {
  if (is_installed(script$needs)) {
    rscript(script$words)
  } else {
    cat("Skipped: it needs ", toString(script$needs), ".\n", sep = "")
  }
}

for (group in if (length(groups) > 0) groups else known) {
  cat("\n##", group, "\n\n")
  if ("--prepare" %in% flags) {
    for (case in cases[[group]]) lapply(scales, \(k) measure(case$setup, NULL, k, here, folder))
  } else if (group %in% names(cases)) {
    print_heading()
    for (case in cases[[group]]) print_case(case, scales, here, folder)
  } else {
    run_script(scripts[[group]])
  }
}

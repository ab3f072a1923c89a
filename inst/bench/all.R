# Times each exported function beside its fastest peer, with two threads each.
#
#   Rscript all.R [--folder=FOLDER] [--small | --large] [--prepare | --cpu] [GROUP...]
#
# With no GROUP, all run: those of cases.R, and the scripts below. FOLDER keeps the inputs, many
# gigabytes, between runs. Each case runs at its full size and at a tenth, or with --large or
# --small at one of them. --prepare only makes the cases' inputs. --cpu gives their CPU seconds,
# which a busy machine disturbs less.
here <- dirname(sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)))
here <- normalizePath(gsub("~+~", " ", here, fixed = TRUE))
source(file.path(here, "measure.R"))
source(file.path(here, "input_files.R"))
source(file.path(here, "cases.R"))

arguments <- commandArgs(trailingOnly = TRUE)
is_folder <- startsWith(arguments, "--folder=")
folder <- c(sub("^--folder=", "", arguments[is_folder]), tempdir())[1]
flags <- intersect(arguments, c("--small", "--large", "--prepare", "--cpu"))
scales <- c("--small" = 0.1, "--large" = 1)
if (any(names(scales) %in% flags)) scales <- scales[names(scales) %in% flags]
dir.create(folder, showWarnings = FALSE, recursive = TRUE)
folder <- normalizePath(folder)
run <- new_run(here, folder, scales, if ("--cpu" %in% flags) "cpu" else "wall")

# The groups that have a script of their own: the peers that each needs, and its command line.
script <- function(needs, file, ...) list(needs = needs, words = c(file.path(here, file), ...))
size <- max(scales)
scripts <- list(
  read = script("R.utils", "read.R", 1e7 * size, folder),
  ancestry = script("plink2", "ancestry.R", 4000, 50000 * size),
  joint = script(c("plink2", "bigsnpr"), "joint.R", folder, 20, 12, "peer"),
  calibration = script("plink2", "joint.R", folder, 20 * size, 21, "calibration"),
  array = script("base", "genome.R", "array", folder, toString(c(0.275, 0.55, 1.1) * size)),
  imputed = script("base", "genome.R", "imputed", folder, 10 * size),
  thinning = script("base", "genome.R", "thinning", folder),
  ld = script("base", "ld.R", folder, 1.1 * size),
  annotations = script("base", "annotations.R", 8 * size, folder),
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

run_group <- function(group) {
  if ("--prepare" %in% flags) {
    for (case in cases[[group]]) lapply(scales, \(k) measure(case$setup, NULL, k, run))
  } else if (group %in% names(cases)) {
    print_heading(run)
    for (case in cases[[group]]) print_case(case, run)
  } else {
    run_script(scripts[[group]])
  }
}

# One group's failure does not lose the others.
failed <- Filter(function(group) {
  cat("\n##", group, "\n\n")
  seconds <- system.time(result <- try(run_group(group)))[["elapsed"]]
  cat("\nThe group took", round(seconds), "s.\n")
  inherits(result, "try-error")
}, if (length(groups) > 0) groups else known)
if (length(failed) > 0) stop("Failed: ", toString(failed), ".")

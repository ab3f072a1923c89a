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

# The benchmarks that have a script of their own: the peers that each needs, and its arguments.
scripts <- list(
  read = list(needs = "R.utils", arguments = c(1e7 * max(scales), folder)),
  formats = list(needs = "plink2", arguments = c(folder, 20000, 20000 * max(scales))),
  ancestry = list(needs = "plink2", arguments = c(4000, 50000 * max(scales)))
)

known <- c(names(cases), names(scripts))
groups <- setdiff(arguments[!is_folder], flags)
if (!all(groups %in% known)) {
  stop("Unknown: ", toString(setdiff(groups, known)), ". The groups are ", toString(known), ".")
}

run_script <- function(name) {
  script <- scripts[[name]]
  if (is_installed(script$needs)) {
    rscript(file.path(here, paste0(name, ".R")), script$arguments)
  } else {
    cat("Skipped:", script$needs, "is not installed.\n")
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
    run_script(group)
  }
}

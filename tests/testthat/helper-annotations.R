annotated_variants <- function(count = 600, chromosomes = 3, reach = 4e7) {
  data.frame(
    id = paste0("rs", seq_len(count)), chr = paste(sort(rep_len(seq_len(chromosomes), count))),
    pos = sample(reach, count), effect_allele = "A", other_allele = "G"
  )
}

# Writes lines or a table into a new folder, compressed if `name` says so.
annotation_file <- function(x, name = "set.annot", header = TRUE, folder = tempfile(), sep = "\t") {
  dir.create(folder, showWarnings = FALSE)
  path <- file.path(folder, name)
  output <- switch(tools::file_ext(name), gz = gzfile, xz = xzfile, file)(path, "w")
  on.exit(close(output))
  if (is.character(x)) writeLines(x, output)
  if (!is.character(x)) {
    write.table(x, output, sep = sep, quote = FALSE, row.names = FALSE, col.names = header)
  }
  path
}

annotation_bytes <- function(matched, name) {
  as.integer(matched$values[matched$annotations$name == name, ])
}

#' Write weights as a PGS Catalog scoring file
#'
#' Writes format 2.0 of the PGS Catalog. [read_scorefile()] reads the file back to the same scores,
#' and an existing file is replaced only once the new one is whole.
#'
#' The ID, the effect allele and the weight come first, so `plink2 --score FILE` needs no column
#' numbers; it passes over the header as unknown variants. PLINK matches by ID alone, and takes
#' every weight as additive. IDs go into `rsID` whatever their style.
#'
#' The format has no column for a posterior SD, so `variant_description` holds it, as
#' `post_sd=0.01`. Independent weights therefore keep their intervals. For weights that were fitted
#' jointly it also holds `marginal=`, the marginal effect that the fit implies, which marks them as
#' joint. Read back, they give scores with no intervals, since those need the posterior draws; use
#' [saveRDS()] to keep these. A declared reference allele travels there too, as `ref_allele=A`.
#'
#' @param weights One score's weights, in any form that [pgs_score()] takes.
#' @param file The path to write. If it ends in `.gz`, the file is compressed.
#' @param name,trait,genome_build Text for the header's `pgs_name`, `trait_reported` and
#'   `genome_build`, such as `"GRCh38"`. `"NR"` means not reported.
#' @return `file`, invisibly.
#' @examples
#' weights <- data.frame(
#'   id = c("rs1", "rs2"), effect_allele = c("A", "T"), weight = c(0.08, -0.03), post_sd = 0.02
#' )
#' file <- write_scorefile(weights, tempfile(fileext = ".txt"), name = "example")
#' writeLines(readLines(file))
#' read_scorefile(file)
#' @export
write_scorefile <- function(weights, file, name = "NR", trait = "NR", genome_build = "NR") {
  check_given()
  check_string(file, "file")
  about <- list(name = name, trait = trait, genome_build = genome_build)
  for (key in names(about)) {
    check_string(about[[key]], key)
    if (grepl("[[:cntrl:]]", about[[key]])) abort("`", key, "` must be one line, with no tabs.")
  }
  if (is.list(weights) && !inherits(weights, c("data.frame", "pgs_fit"))) {
    abort("`weights` must be a data frame. Write several scores one by one.")
  }
  weights <- as_weights(weights, "weights")
  check_writable_weights(weights)
  header <- c(
    "###PGS CATALOG SCORING FILE - written by pgsbayes", "#format_version=2.0",
    "##POLYGENIC SCORE (PGS) INFORMATION", paste0(c("#pgs_id=", "#pgs_name="), name),
    paste0("#trait_reported=", trait), "#trait_mapped=NR", "#trait_efo=NR",
    paste0("#genome_build=", genome_build), paste0("#variants_number=", nrow(weights)),
    "#weight_type=beta", "##SOURCE INFORMATION", "#pgp_id=NR", "#citation=NR"
  )
  columns <- catalog_columns(weights)
  replace_file(file, function(draft) write_table(header, columns, draft, endsWith(file, ".gz")))
  invisible(file)
}

check_writable_weights <- function(weights) {
  known <- function(name) if (is.null(weights[[name]])) FALSE else !is.na(weights[[name]])
  if (!any(known("id") | (known("chr") & known("pos")))) {
    abort("`weights` needs `id`, or `chr` and `pos`.")
  }
  if (!any(known("effect_allele"))) abort("`weights` has no effect alleles.")
  if (any(weights[["per_sd"]], na.rm = TRUE)) {
    abort(
      "These weights are per standard deviation of the genotype, and a scoring file holds weights ",
      "per allele. Fit them with `genotypes =`, whose frequencies convert them."
    )
  }
}

catalog_columns <- function(weights) {
  column <- function(name) if (!all(is.na(weights[[name]]))) weights[[name]]
  text <- function(name) if (!is.null(column(name))) writable_text(column(name), name)
  position <- function(name) {
    values <- column(name)
    if (is.null(values) || is.integer(values)) values else as_text(values)
  }
  id <- text("id")
  flagged <- function(reason) {
    if (reason %in% weights[["unscorable"]]) weights[["unscorable"]] %in% reason
  }
  by_dosage <- lapply(stats::setNames(nm = dosage_roles), column)
  columns <- c(
    list(
      # PLINK takes a run of tabs for one, so its three columns have no empty field.
      rsID = if (!is.null(id)) replace(id, is.na(id), "."),
      effect_allele = data.table::fcoalesce(text("effect_allele"), "."),
      effect_weight = if (is.null(by_dosage[[1]])) weights[["weight"]],
      chr_name = text("chr"), chr_position = position("pos"), other_allele = text("other_allele"),
      allelefrequency_effect = column("freq"),
      is_dominant = column("is_dominant"), is_recessive = column("is_recessive")
    ),
    by_dosage, stats::setNames(lapply(names(unscorable_flags), flagged), unscorable_flags),
    list(
      variant_description = describe_variants(weights),
      hm_chr = text("alt_chr"), hm_pos = position("alt_pos")
    )
  )
  Filter(Negate(is.null), columns)
}

# The format has no quoting, so text that would break a row is refused rather than changed.
writable_text <- function(x, name) {
  x <- enc2utf8(as_text(spelled_alleles(x)))
  bad <- grep('^[#"]|[\t\r\n]', x, perl = TRUE, useBytes = TRUE)
  if (length(bad) > 0) {
    abort(
      "A scoring file cannot hold ", encodeString(x[bad[1]], quote = '"'), ", in row ", bad[1],
      " of `weights$", name, "`: it has a tab or a line end, or begins with # or a quote."
    )
  }
  x
}

describe_variants <- function(weights) {
  present <- intersect(described_columns, names(weights))
  format <- sprintf("%s=%%.15g", present)
  values <- lapply(present, function(name) as.double(weights[[name]]))
  if (!all(is.na(weights[["ref_allele"]]))) {
    format <- c(format, "ref_allele=%s")
    values <- c(values, list(writable_text(weights[["ref_allele"]], "ref_allele")))
  }
  if (length(format) > 0) do.call(sprintf, c(paste(format, collapse = ";"), values))
}

write_table <- function(header, columns, path, compress) {
  plain <- if (compress) tempfile() else path
  if (compress) on.exit(unlink(plain))
  header <- c(header, paste(names(columns), collapse = "\t"))
  writeBin(charToRaw(enc2utf8(paste0(header, "\n", collapse = ""))), plain)
  data.table::fwrite(
    columns, plain,
    append = TRUE, sep = "\t", dec = ".", eol = "\n", quote = FALSE, logical01 = FALSE,
    scipen = 0, showProgress = FALSE, nThread = thread_count()
  )
  # Neither fwrite() nor gzfile() reports a disk that fills during its last write.
  check_whole(count_lines(plain) == length(header) + max(lengths(columns)))
  if (compress) {
    gzip_copy(plain, path)
    check_whole(is.null(first_problem(cpp_pick_lines(enc2native(path), .Machine$integer.max))))
  }
}

count_lines <- function(path) {
  lines <- 0
  for_each_chunk(path, function(bytes) lines <<- lines + sum(bytes == as.raw(10)))
  lines
}

gzip_copy <- function(from, to) {
  output <- gzfile(to, "wb")
  on.exit(close(output))
  for_each_chunk(from, function(bytes) writeBin(bytes, output))
}

for_each_chunk <- function(path, use) {
  input <- file(path, "rb")
  on.exit(close(input))
  while (length(bytes <- readBin(input, "raw", 2^22)) > 0) use(bytes)
}

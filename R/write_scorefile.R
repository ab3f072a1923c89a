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
  if (any(endsWith(file, unlist(fileset_endings)))) {
    abort("'", file, "' is the name of a genotype file. End `file` in .txt or .txt.gz.")
  }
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
  header <- enc2utf8(paste0(c(header, paste(names(columns), collapse = "\t")), "\n", collapse = ""))
  replace_file(file, function(draft) {
    cpp_write_table(
      enc2native(draft), header, columns, nrow(weights), missing_words, endsWith(file, ".gz"),
      workers("Writing")
    )
  })
  invisible(file)
}

has_values <- function(x) !is.null(x) && !all_missing(x)

check_writable_weights <- function(weights) {
  placed <- function() any(!is.na(weights[["chr"]]) & !is.na(weights[["pos"]]))
  if (!has_values(weights[["id"]]) && !placed()) abort("`weights` needs `id`, or `chr` and `pos`.")
  if (!has_values(weights[["effect_allele"]])) abort("`weights` has no effect alleles.")
  if (any(weights[["per_sd"]], na.rm = TRUE)) {
    abort(
      "These weights are per standard deviation of the genotype, and a scoring file holds weights ",
      "per allele. Fit them with `genotypes =`, whose frequencies convert them."
    )
  }
}

# Each column is a list of the parts that cpp_write_table() joins.
catalog_columns <- function(weights) {
  column <- function(name, convert, prefix = "", absent = "", values = weights[[name]]) {
    if (has_values(values)) {
      list(list(values = convert(values), name = name, prefix = prefix, absent = absent))
    }
  }
  number <- function(name, ...) column(name, as_number, ...)
  text <- function(name, ...) column(name, writable_text, ...)
  flag <- function(name) column(name, function(x) as_flag(x, name))
  flagged <- function(reason) {
    rows <- weights[["unscorable"]] %in% reason
    if (any(rows)) column(reason, identity, values = rows)
  }
  by_dosage <- lapply(stats::setNames(nm = dosage_roles), number)
  described <- c(
    number("post_sd", "post_sd=", "NA"), number("marginal", "marginal=", "NA"),
    text("ref_allele", "ref_allele=", "NA")
  )
  columns <- c(
    list(
      # PLINK takes a run of tabs for one, so its three columns have no empty field.
      rsID = text("id", absent = "."), effect_allele = text("effect_allele", absent = "."),
      effect_weight = if (is.null(by_dosage[[1]])) number("weight"),
      chr_name = text("chr"), chr_position = text("pos"), other_allele = text("other_allele"),
      allelefrequency_effect = number("freq"),
      is_dominant = flag("is_dominant"), is_recessive = flag("is_recessive")
    ),
    by_dosage, stats::setNames(lapply(names(unscorable_flags), flagged), unscorable_flags),
    list(variant_description = described, hm_chr = text("alt_chr"), hm_pos = text("alt_pos"))
  )
  Filter(Negate(is.null), columns)
}

# Numbers of up to 15 digits and lazy text are printed as they are, which makes no R strings.
writable_text <- function(x) {
  short <- is.numeric(x) && !is.object(x) && (is.integer(x) || all(abs(x) < 1e15, na.rm = TRUE))
  if (short || cpp_is_lazy(x)) x else id_text(spelled_alleles(x))
}

# Format 2.0 of the PGS Catalog, as its reader and its validator take it.

catalog_chromosomes <- c(1:22, "X", "Y", "XY", "MT")

write_catalog_file <- function(score, file, about) {
  columns <- score$columns
  build <- score$notes$genome_build[["pos"]] %||% NA
  human <- build %in% names(human_builds)
  chromosomes <- NULL
  if (!is.null(columns$chr)) {
    spell <- function(names) chromosomes <<- catalog_spelling(names, human)
    columns$chr <- convert_distinct(columns$chr, spell)
  }
  rows <- length(columns$weight)
  columns$id <- columns$id %||% rep(NA_character_, rows)
  unusual <- which(!cpp_is_rsid(columns$id))
  table <- catalog_columns(columns, unusual)
  header <- c(
    "###PGS CATALOG SCORING FILE - written by pgsbayes", "#format_version=2.0",
    "##POLYGENIC SCORE (PGS) INFORMATION",
    header_lines(c(
      pgs_id = about$name, pgs_name = about$name, trait_reported = about$trait,
      trait_mapped = "NR", trait_efo = "NR", genome_build = if (human) build else "NR",
      variants_number = rows, weight_type = "beta"
    )),
    "##SOURCE INFORMATION", "#pgp_id=NR", "#citation=NR", "##PGSBAYES",
    header_lines(c(
      pgsbayes_format = own_format, other_genome_build = if (!human && !is.na(build)) build
    )),
    note_lines(score$notes)
  )
  described <- columns[intersect(described_fields, names(columns))]
  columns_at <- function(rows) {
    c(rows_of(table, rows), if (length(described) > 0) variant_description(described, rows))
  }
  write_table(file, header, rows, columns_at, "", if (length(described) > 0) 4e6 else 1e12)
  objections <- catalog_objections(table, unusual, chromosomes)
  if (length(objections) > 0) {
    inform("The PGS Catalog's validator would reject this file for ", toString(objections), ".")
  }
}

# PLINK's 23 to 26 are X, Y, XY and MT, unless the other names show that they are autosomes.
catalog_spelling <- function(names, human) {
  spelled <- spell_chromosomes(names)
  common <- if (human) spelled$key else common_chromosomes(names, character())$ours
  common[common %in% "X" & spelled$is_par] <- "XY"
  common <- ifelse(common %in% catalog_chromosomes, common, spelled$label)
  replace(common, is.na(names) | spelled$name %in% c("", NA), NA)
}

# `unusual` are the rows whose ID is not an rsID.
catalog_columns <- function(columns, unusual) {
  # PLINK takes a run of tabs for one, so its three columns have no empty field.
  dotted <- function(x) if (anyNA(x)) replace(x, is.na(x), ".") else x
  id <- columns$id
  other_style <- unusual[!is.na(id[unusual])]
  # The Catalog's reader needs something in rsID where there is no position.
  placed <- !is.null(columns$chr) && !is.null(columns[["pos"]]) &&
    !anyNA(columns$chr[other_style]) && !anyNA(columns[["pos"]][other_style])
  ids <- if (length(other_style) > 0 && placed) {
    list(locus_name = dotted(id), rsID = dotted(replace(id, other_style, NA)))
  } else {
    list(rsID = dotted(id))
  }
  flags <- lapply(names(unscorable_flags), function(reason) {
    if (reason %in% columns$unscorable) columns$unscorable %in% reason
  })
  by_dosage <- columns[intersect(dosage_roles, names(columns))]
  table <- c(
    ids[1], list(
      effect_allele = dotted(columns$effect_allele),
      effect_weight = if (length(by_dosage) == 0) columns$weight,
      chr_name = columns$chr, chr_position = columns[["pos"]], other_allele = columns$other_allele,
      allelefrequency_effect = columns$freq,
      is_dominant = columns$is_dominant, is_recessive = columns$is_recessive
    ),
    ids[-1], by_dosage, stats::setNames(flags, unscorable_flags)
  )
  Filter(Negate(is.null), table)
}

# The Catalog's reader refuses columns that it does not know. Its hm_pos would not do for a second
# build, as other tools take that one in place of chr_position.
described_fields <- c("post_sd", "marginal", "ref_allele", "alt_chr", "alt_pos", "alt_reversed")

variant_description <- function(described, rows) {
  formats <- ifelse(vapply(described, is.double, NA), "=%.15g", "=%s")
  template <- paste0(names(described), formats, collapse = ";")
  list(variant_description = do.call(sprintf, c(template, unname(rows_of(described, rows)))))
}

has_repeated_rows <- function(columns) {
  data.table::uniqueN(data.table::as.data.table(columns)) < length(columns[[1]])
}

# What no spelling can bring within the validator's rules.
catalog_objections <- function(table, unusual, chromosomes) {
  odd_alleles <- function(x) !all(grepl("^[ACGTN-]+$", x, useBytes = TRUE) | is.na(x))
  alleles <- table[intersect(c("effect_allele", "other_allele"), names(table))]
  places <- table[intersect(c("chr_name", "chr_position"), names(table))]
  pos <- table$chr_position
  faults <- c(
    "chromosomes other than 1 to 22, X, Y, XY and MT" =
      !all(chromosomes %in% c(catalog_chromosomes, NA)),
    "missing positions" = !is.null(table$chr_position) && anyNA(places, recursive = TRUE),
    "positions outside 1 to 999,999,999" =
      min(pos, 1L, na.rm = TRUE) < 1 || max(pos, 1L, na.rm = TRUE) >= 1e9,
    "alleles that are not bases" = any(vapply(lapply(alleles, distinct_values), odd_alleles, NA)),
    "IDs that are not rsIDs and have no position" =
      is.null(table$locus_name) && !all(table$rsID[unusual] == "."),
    "IDs that hold a #" = any(grepl("#", table$locus_name, fixed = TRUE, useBytes = TRUE)),
    "repeated variants" =
      anyDuplicated(table$rsID) > 0 && has_repeated_rows(c(places, alleles, table["rsID"])),
    "weights for each genotype" = is.null(table$effect_weight)
  )
  names(which(faults))
}

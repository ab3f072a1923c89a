# What one GWAS says, with its LD. The `columns` run through the rows of all the `bands`:
# * `united`, `row`: the variant's place among those of all studies, and in the table, or NA.
# * `z`, for the allele that the LD counts, as if measured in the full sample; NA if there is none.
# * `scale`: the effect, per effect allele, for a u of 1.
# * `het`, 2f(1 - f), and `panel_freq`; `shortfall`, `noise` and `doubt`: as in src/model/screen.h.
# * `ridge`, `precision`: as in src/model/evidence.h. The screen adds these.
# `freq` is for each united variant's effect allele. The screen also adds `errors` and
# `signal`, an estimate of u'Ru.
new_gwas_evidence <- function(study, ld, columns, freq, structure) {
  list(
    study = study, bands = lapply(ld$blocks, `[[`, "band"), people = ld$people, columns = columns,
    freq = freq, structure = structure, errors = NULL, signal = NULL
  )
}

# Measures the LD that suits a study, at its `place` from unite_studies(). `favoured` variants are
# spared by thinning.
study_ld <- function(study, source, place, favoured, as_given) {
  at <- which(!is.na(place$variant))
  row <- place$row[at]
  table <- study$table
  swapped <- study$match$swapped[row]
  gwas <- list2DF(list(
    variant = place$variant[at], freq = abs(study$own_freq[row] - swapped),
    maf = table[["maf"]][row] %||% (NA_real_ * at),
    z = table$beta[row] / table$se[row] * (1 - 2 * swapped),
    se = replace(table$se[row], which(table[["per_sd"]][row] %in% TRUE), NA), n = table$n[row],
    chr = table$chr[row], pos = table$pos[row], favoured = favoured[at]
  ))
  ld <- withCallingHandlers(
    ld_for_gwas(source, gwas, as_given),
    pgsbayes_ld_mismatch = function(error) blame(study, conditionMessage(error))
  )
  if (!is.null(ld$chosen)) inform(study_prefix(study), ld$chosen)
  by_variant <- function(x) replace(rep(x[NA_integer_], length(place$variant)), at, x)
  in_bands <- collect(ld$blocks, "freq")[match(gwas$variant, collect(ld$blocks, "variant"))]
  ld$freq <- abs(by_variant(first_known(in_bands, ld[["freq"]])) - (place$sign < 0))
  ld$status <- by_variant(ld$status)
  ld
}

study_prefix <- function(study) {
  if (study$label != "the GWAS") paste0(capitalised(study$label), ": ")
}

blame <- function(study, ...) abort(study_prefix(study), ..., class = "pgsbayes_ld_mismatch")

# Sets aside the rows that the LD left out, and gives the rest the panel's frequency where they have
# none of their own.
adopt_ld <- function(study, ld, place, standardized) {
  study <- set_rows_aside(study, place$row, ld$status)
  at <- which(!is.na(place$row) & !is.na(ld$freq) & is.na(study$own_freq[place$row]))
  row <- place$row[at]
  study$table$freq[row] <- abs(ld$freq[at] - place$turned[at])
  if (!all_missing(ld$freq) && is.null(ld$envelope) && has_even_errors(study)) {
    inform(
      study_prefix(study), "The standard errors do not follow the allele frequencies, so the ",
      "effects are taken to be per genotype SD."
    )
    study$table$per_sd <- TRUE
  }
  convert_study(study, standardized)
}

# Per allele, a squared standard error is in proportion to 1 / 2f(1 - f), unless rounding hides it.
has_even_errors <- function(study) {
  table <- take_rows(study$table, sample_of(which(study$status == "used")))
  spread <- function(x) stats::sd(log(x), na.rm = TRUE)
  least <- max(log(clear_factor), clear_z * spread(table$se^2))
  length(table$se) >= min_variants && isTRUE(spread(known_het(table)) > least) &&
    !any(table[["per_sd"]] %in% TRUE) && any(signif(table$se, 1) != table$se)
}

study_evidence <- function(study, ld, place) {
  united <- match(collect(ld$blocks, "variant"), place$variant)
  row <- place$row[united]
  row[which(study$status[row] != "used")] <- NA
  panel <- list(
    freq = collect(ld$blocks, "freq"), called = collect(ld$blocks, "called"),
    loadings = do.call(rbind, lapply(ld$blocks, function(block) block$band$loadings))
  )
  study <- pool_frequencies(study, row, panel)
  se <- null_errors(study, row)
  estimates <- list(z = study$table$beta[row] / se * (1 - 2 * study$match$swapped[row]), se = se)
  structure <- find_structure(estimates$z, panel$loadings)
  if (!is.null(structure)) estimates <- remove_structure(estimates, structure)
  sizes <- sample_sizes(study, row, estimates$se, panel)
  study <- set_rows_aside(study, row[sizes$contradicts], "se_contradicts_panel")
  z <- estimates$z * estimates$se / sizes$scale
  row[sizes$contradicts] <- z[sizes$contradicts] <- NA
  copies <- 2 * panel$called * pmin(panel$freq, 1 - panel$freq)
  noise <- least_ridge + 1 / data.table::fcoalesce(copies, 0.2 * panel$called)
  columns <- list(
    united = united, row = row, z = z, scale = sizes$scale * place$sign[united], het = sizes$het,
    panel_freq = panel$freq, shortfall = sizes$shortfall, noise = noise, doubt = sizes$doubt
  )
  freq <- first_known(abs(study$table$freq[place$row] - place$turned), ld$freq)
  new_gwas_evidence(study, ld, columns, freq, structure)
}

# Estimates are often printed to few digits, and no panel has all of a GWAS's haplotypes.
least_ridge <- 0.003

z_scales <- function(evidence) vapply(evidence, function(one) one$errors$scale, 0)

band_sizes <- function(evidence) vapply(evidence$bands, function(band) length(band$first), 0L)

# For each `chosen` band, its stretch of the columns, as the engine takes them.
block_columns <- function(evidence, shared, more = character(), chosen = TRUE) {
  Map(function(band, rows) {
    own <- lapply(evidence$columns[c("z", "noise", "shortfall", "doubt", more)], `[`, rows)
    unobserved <- which(is.na(own$z))
    own$z[unobserved] <- own$shortfall[unobserved] <- 0
    own$noise[unobserved] <- Inf
    c(list(band = band, shared = shared, people = evidence$people), own)
  }, evidence$bands[chosen], runs_of(band_sizes(evidence))[chosen])
}

# Where scored people lie on the axes of ancestry, which ranking them fairly needs.

# So many variants find the axes well enough that no others need be decoded.
enough_for_axes <- 2000

# The new_peers() of people who are ranked among themselves. The search for their axes can take far
# longer than a score, so in all but small genotypes it waits until it is needed.
cohort_peers <- function(jobs, cohort, small = 5e6) {
  ids <- source_ids(cohort$source)
  if (length(ids) < min_people_for_variance) {
    return(new_peers(ids, matrix(0, length(ids), 0)))
  }
  largest <- jobs[[which.max(vapply(jobs, \(job) length(job$tally$rows$freq), 0))]]
  freq <- evenly(largest$tally$rows$cohort_freq, 1000)
  size <- source_listing(cohort$source)$size
  if (length(ids) * as.double(size) > small || size > source_dim(cohort$source)[2]) {
    variants <- thinned_variants(largest$weights)
    search <- if (is_in_memory(cohort$handle)) {
      new_search(variants, held = cpp_hold(cohort$handle))
    } else {
      new_search(variants, without_cache(cohort$handle))
    }
    return(new_peers(ids, search = search, freq = freq))
  }
  # Columns that no weight names need not hold genotypes.
  rows <- genome_rows(cohort$source)
  axes <- tryCatch(cohort_structure(cohort$source, rows), pgsbayes_error = function(error) {
    cohort_structure(cohort$source, intersect(rows, largest$match$variant))
  })
  new_peers(ids, axes, freq = freq)
}

thinned_variants <- function(weights) {
  columns <- intersect(matched_columns(), names(weights))
  list2DF(lapply(.subset(weights, columns), `[`, evenly(seq_len(nrow(weights)), max_probes)))
}

# A table of `id` and axes. `variants` serve where they are many and far apart, which
# spares decoding a whole VCF.
find_axes <- function(handle, variants) {
  source <- genotype_source(handle, list(variants))
  rows <- genome_rows(source)
  if (!suit_axes(source, rows)) {
    source <- genotype_source(handle)
    rows <- genome_rows(source)
  }
  data.frame(id = source_ids(source), cohort_structure(source, rows))
}

suit_axes <- function(source, rows) {
  length(rows) >= enough_for_axes && !is.null(distant_halves(source, rows))
}

# The places of the `cohort` and of the `panel` on the panel's axes, and who `is_stranger` to it.
# `shared` has the scored variants; if those are few, the rest of the genome is searched for more.
place_in_panel <- function(cohort, panel, shared) {
  sources <- list(cohort = cohort$source, panel = panel$source)
  rows <- intersect(genome_rows(sources$panel), shared$panel)
  if (!suit_axes(sources$panel, rows)) {
    whole <- genotype_source(panel$handle)
    all <- evenly(genome_rows(whole), 1e6)
    if (length(all) > length(rows)) {
      wanted <- source_variants(whole, all)
      source <- genotype_source(cohort$handle, list(wanted))
      more <- shared_variants(wanted, all, source)
      called <- setdiff(more$cohort, uncalled_variants(source, more$cohort))
      if (length(called) > length(rows)) {
        sources <- list(cohort = source, panel = whole)
        shared <- more
        rows <- more$panel[more$cohort %in% called]
      }
    }
  }
  c(
    project_on_structure(sources$cohort, sources$panel, shared, rows),
    list(is_stranger = are_strangers(sources$cohort, sources$panel, shared, rows))
  )
}

# Whether each person is further from the panel's mean than any of its own people, by more than
# inbreeding could explain. The mean squared standardized genotype is 1 within a population, and
# over 1.2 for someone from another continent.
are_strangers <- function(cohort, panel, shared, rows, margin = 0.15) {
  rows <- evenly(rows, 5000)
  freq <- source_moments(panel, rows)$freq
  common <- which(abs(freq - 0.5) < 0.48)
  if (length(common) < 200) {
    return(FALSE)
  }
  weight <- 1 / heterozygosity(freq[common]) / length(common)
  set <- new_weight_set(weight, t(outer(2 * freq[common], 0:2, "-")^2 * weight))
  distances <- function(source, variant, swapped) {
    probe <- new_probe(variant, swapped, freq[common], set)
    tally_jobs(list(probe), new_cohort(NULL, source))[[1]]$sums$main$score
  }
  at <- match(rows[common], shared$panel)
  theirs <- distances(panel, rows[common], logical(length(at)))
  distances(cohort, shared$cohort[at], shared$swapped[at]) > max(theirs) + margin
}

project_on_structure <- function(cohort, panel, shared, rows) {
  people <- scattered(seq_len(source_dim(panel)[1]), max_panel_people)
  axes <- structure_axes(panel, people, rows, most = 10)
  if (ncol(axes) == 0) {
    nowhere <- function(source) matrix(0, source_dim(source)[1], 0)
    return(list(cohort = nowhere(cohort), panel = nowhere(panel)))
  }
  model <- axis_model(load_thinned(panel, people, rows, max_probes), axes)
  places <- stretch_newcomers(project_people(panel, model), model, -people)
  members <- places[people, , drop = FALSE]
  list(
    cohort = project_cohort(cohort, model, shared, source_ids(panel)[people], members),
    panel = places
  )
}

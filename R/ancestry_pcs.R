#' Principal components of ancestry
#'
#' Computes the principal components of a cohort's genotypes, or places the cohort on those of a
#' reference panel. Use them as covariates in [pgs_evaluate()] and to adjust scores in
#' [pgs_standardize()].
#'
#' The analysis uses hard calls at autosomal variants with a minor allele frequency of at least 1%
#' and calls for over 60% of people. Each is standardized as in `plink2 --pca`, and a missing call
#' counts as the mean. Variants are thinned evenly but not pruned for LD, so late components can
#' reflect a single region; `attr(, "structure")` marks those that follow genome-wide structure.
#'
#' People who did not help to make the components are projected onto them. Projection shrinks
#' towards zero, and is corrected by the ratio of the mean remaining eigenvalue to the component's.
#'
#' @param genotypes Anything that [open_genotypes()] takes.
#' @param reference Genotypes of a panel that defines the components, on the variants that it shares
#'   with the cohort. With a panel, the cohort may be one person.
#' @param k The number of components.
#' @param max_variants,max_people The most variants and people that define the components. Larger
#'   sets are thinned evenly, and the other people are projected.
#' @return A data frame with a row for each person: `id`, `PC1`, `PC2` and so on. Each component is
#'   an eigenvector of the relationship matrix times the root of its eigenvalue. The attribute
#'   `eigenvalues` has those, and `reference` has the panel's own components.
#'   [plot()][plot.pgs_pcs] draws two components.
#' @examples
#' set.seed(1)
#' north <- runif(1000, 0.2, 0.8)
#' south <- plogis(qlogis(north) + rnorm(1000, sd = 0.5))
#' freq <- rbind(north, south)[rep(1:2, each = 50), ]
#' genotypes <- matrix(rbinom(length(freq), 2, freq), 100)
#' ancestry_pcs(genotypes, k = 3)
#' @export
ancestry_pcs <- function(genotypes, reference = NULL, k = 10, max_variants = 50000,
                         max_people = 5000) {
  check_given()
  check_count <- function(x, name, least) {
    check_number(x, name, \(x) x >= least && x == round(x), paste("a whole one from", least))
  }
  check_count(k, "k", 1)
  check_count(max_variants, "max_variants", 2)
  check_count(max_people, "max_people", 3)
  if (k > 200) abort("`k` must be at most 200.")
  genotypes <- open_genotypes(genotypes)
  panel <- genotype_source(open_genotypes(reference %||% genotypes))
  variants <- genome_rows(panel)
  if (!is.null(reference)) {
    wanted <- source_variants(panel, variants)
    cohort <- genotype_source(genotypes, list(wanted))
    shared <- shared_variants(wanted, variants, cohort)
    check_enough_shared(length(shared$panel), length(variants), cohort)
    variants <- shared$panel
  }
  people <- scattered(seq_len(source_dim(panel)[1]), max_people)
  if (length(people) < 3) {
    abort("Principal components need at least 3 people. Pass a panel of many as `reference =`.")
  }
  if (length(variants) == 0) abort("Principal components need autosomal variants.")
  calls <- load_thinned(panel, people, variants, max_variants)
  if (!any(calls$usable)) abort("No variant is common and well called enough for components.")
  found <- principal_axes(calls, k, max_steps = 32 + k %/% 2)
  axes <- sweep(found$vectors, 2, apply(found$vectors, 2, \(x) sign(x[which.max(abs(x))])), "*")
  about <- list(
    eigenvalues = found$values / sum(calls$usable), variants = sum(calls$usable),
    structure = colSums(crossprod(structure_axes(panel, people, variants), axes)^2) > 0.5
  )
  own <- new_pcs(source_ids(panel), extend_axes(panel, calls, axes, people), about)
  if (is.null(reference)) {
    return(own)
  }
  model <- axis_model(calls, axes)
  projected <- project_cohort(cohort, model, shared, source_ids(panel)[people], axes)
  structure(new_pcs(source_ids(cohort), projected, about), reference = own)
}

# Variants as rows of the `panel` and of the `cohort`, and whether the two count other alleles.
new_shared_variants <- function(panel, cohort, swapped) {
  list(panel = panel, cohort = cohort, swapped = swapped)
}

# `variants` is the table of the panel's `rows`.
shared_variants <- function(variants, rows, cohort) {
  aligned <- align_variants(variants, cohort, "infer")
  found <- !is.na(aligned$variant)
  new_shared_variants(rows[found], aligned$variant[found], aligned$swapped[found])
}

check_enough_shared <- function(count, offered, cohort) {
  if (count < max(2, 0.01 * min(offered, source_listing(cohort)$size))) {
    abort(
      "`genotypes` and `reference` share only ", count_of(count, "autosomal variant"),
      ". They need the same genome build or the same variant IDs."
    )
  }
}

project_cohort <- function(cohort, model, shared, panel_ids, axes) {
  rows <- match(model$variants, shared$panel)
  swapped <- shared$swapped[rows]
  model$variants <- shared$cohort[rows]
  model$center[swapped] <- 2 - model$center[swapped]
  model$scale[swapped] <- -model$scale[swapped]
  projected <- project_people(cohort, model)
  # A member of the panel has both its ID and its place: IDs alone may be mere row numbers.
  places <- axes[match(source_ids(cohort), panel_ids), , drop = FALSE]
  member <- rowSums((projected - places)^2) < 0.01 * rowSums(places^2)
  stretch_newcomers(projected, model, !member %in% TRUE)
}

new_pcs <- function(ids, axes, about) {
  pcs <- sweep(axes, 2, sqrt(about$eigenvalues), "*")
  colnames(pcs) <- paste0("PC", seq_len(ncol(pcs)))
  pcs <- data.frame(id = ids, pcs)
  attributes(pcs)[c(names(about), "class")] <- c(about, list(c("pgs_pcs", "data.frame")))
  pcs
}

#' @export
print.pgs_pcs <- function(x, ...) {
  if (is.null(attr(x, "eigenvalues"))) {
    return(NextMethod())
  }
  structured <- which(attr(x, "structure"))
  writeLines(strwrap(paste0(
    "Principal components of ", count_of(nrow(x), "person", "people"), " from ",
    count_of(attr(x, "variants"), "variant"),
    if (!is.null(attr(x, "reference"))) ", projected on a reference panel",
    ". Genome-wide structure: ",
    if (length(structured) == 0) "none found" else first_few(paste0("PC", structured), 6), "."
  )))
  print_head(x[seq_len(min(ncol(x), 7))], 6, digits = 2)
  if (ncol(x) > 7) writeLines(paste("... and", count_of(ncol(x) - 7, "more component")))
  invisible(x)
}

# Refuses a joint fit that cannot fit in memory, or whose scores for `people` cannot.
check_fit_memory <- function(study, prior, plan, people) {
  variants <- count_of(sum(study$status == "used"), "variant")
  bytes <- fit_bytes(study, prior, plan, people)
  check_memory(bytes[["fit"]], paste("Fitting", variants))
  check_memory(bytes[["scoring"]], paste("Scoring", count_of(people, "person", "people")))
}

# What the tables take for each variant given, as measured. It allows for R's garbage.
row_bytes <- 250

# The peak of each stage. A draw takes four bytes while it is sampled and two after, and the results
# are held twice while they are joined.
fit_bytes <- function(study, prior, plan, people) {
  ld <- plan$footprint()
  fitted <- min(sum(ld$variants), sum(study$status == "used"))
  closed_form <- is_normal(prior) && !is.null(plan$exact)
  draws <- if (closed_form) exact_draw_count(fitted) else draw_count(fitted)
  tables <- ld$stored * sum(ld$bytes) + row_bytes * length(study$status)
  results <- fitted * (2 * draws + 100)
  batch <- largest_batch(ld$bytes, ld$variants)
  sampling <- ld$building + batch * ((!ld$stored) * sum(ld$bytes) + fitted * (4 * draws + 500))
  c(
    fit = tables + results + max(sampling, results),
    scoring = tables + results + sums_bytes(people, draws)
  )
}

# The share of the variants that the largest batch will hold.
largest_batch <- function(bytes, variants) {
  first <- 1
  largest <- 0
  for (k in seq_along(bytes)) {
    taken <- sum(variants[first:k])
    largest <- max(largest, taken)
    if (is_full(sum(bytes[first:k]), taken, sum(variants[first:length(bytes)]))) first <- k + 1
  }
  largest / sum(variants)
}

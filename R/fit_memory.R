# Refuses a joint fit that cannot fit in memory, or whose scores for `people` cannot. LD that does
# not fit goes to disk, so it is not counted.
check_fit_memory <- function(places, related, people) {
  variants <- length(places[[1]]$row)
  draws <- draw_count(variants)
  results <- variants * sum(!related) * (2 * draws + 100)
  check_memory(
    results + variants * length(places) * evidence_bytes,
    paste("Fitting", count_of(variants, "variant"))
  )
  check_memory(
    results + sums_bytes(people, rep(draws, sum(!related))),
    paste("Scoring", count_of(people, "person", "people"))
  )
}

# What the tables, evidence and chains take for each variant of a study, as measured.
evidence_bytes <- 600

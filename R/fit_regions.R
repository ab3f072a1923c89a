# A region is a chromosome's block in each study. It has, for each of its variants, the `index`
# among the fitted and `log_het`; and for each study its block, with each variant's `row` there and
# its `unit`, the u of an effect of 1.
sampler_regions <- function(evidence, fitted, units, log_het) {
  blocks <- Map(function(one, unit) {
    one$columns$index <- match(one$columns$united, fitted)
    one$columns$unit <- unit / one$columns$scale
    block_columns(one, one$errors$shared, c("ridge", "precision", "ld_score", "index", "unit"))
  }, unname(evidence), units)
  groups <- pair_blocks(blocks, length(fitted))
  regions <- lapply(groups, function(group) {
    index <- group[[1]]$index
    if (length(group) > 1) index <- merge_orders(lapply(group, `[[`, "index"))
    studies <- lapply(group, function(block) {
      block$row <- match(index, block$index, incomparables = NA)
      block$unit <- data.table::fcoalesce(block$unit[block$row], 0)
      block
    })
    list(index = index, log_het = data.table::fcoalesce(log_het[index], 0), studies = studies)
  })
  Filter(function(region) !all(is.na(region$index)), regions)
}

# Groups the blocks of the studies by the variants that they share. A study that has no block for a
# group lends one, with none of its variants in play.
pair_blocks <- function(blocks, variants) {
  if (length(blocks) == 1) {
    return(lapply(blocks[[1]], list))
  }
  group_of <- rep(NA_integer_, variants)
  groups <- list()
  for (s in seq_along(blocks)) {
    for (block in blocks[[s]]) {
      found <- unique(stats::na.omit(group_of[block$index]))
      if (length(found) == 0) {
        found <- length(groups) + 1L
        groups[[found]] <- lapply(blocks, function(own) NULL)
      }
      if (length(found) > 1 || !is.null(groups[[found]][[s]])) {
        abort("The studies' LD is not divided alike. Give each variant's `chr` in ld_reference().")
      }
      group_of[stats::na.omit(block$index)] <- found
      groups[[found]][[s]] <- block
    }
  }
  lapply(groups, function(group) {
    absent <- vapply(group, is.null, NA)
    lent <- group[!absent][[1]]
    lent$index[] <- NA
    replace(group, absent, list(lent))
  })
}

# The variants of several blocks in one order, in which each new one follows its own block's last.
merge_orders <- function(indices) {
  Reduce(function(merged, index) {
    index <- index[!is.na(index)]
    at <- match(index, merged)
    after <- cummax(data.table::fcoalesce(at, 0L))[is.na(at)]
    c(merged, index[is.na(at)])[order(c(seq_along(merged), after))]
  }, indices, integer())
}

# Sample sizes, and what the table says of its trait. `out$groups` holds the `cases` and `controls`,
# each one number or one for each row.

effective_n <- function(cases, controls) 4 / (1 / cases + 1 / controls)

case_share <- function(groups) if (!is.null(groups)) groups$cases / (groups$cases + groups$controls)

read_sample_sizes <- function(out, fields, table, n) {
  if (!is.null(n)) {
    out$n <- rep(if (length(n) == 2) effective_n(n[[1]], n[[2]]) else as.double(n), fields$rows)
    out$groups <- if (length(n) == 2) as.list(n)
    return(invisible())
  }
  size <- function(role) if (fields$has(role)) fields$bounded(role, 0, 1e10)
  total <- size("n")
  if (!fields$has("n_controls")) refuse_excess_cases(fields)
  out$groups <- counted_groups(total, size("n_cases"), size("n_controls")) %||%
    stated_groups(total, stated_counts(table), fields$rows)
  counted <- if (!is.null(out$groups)) effective_n(out$groups$cases, out$groups$controls)
  effective <- size("n_effective") %||%
    if (fields$has("n_effective_half")) 2 * size("n_effective_half")
  out$n <- fill_missing(effective, counted)
  if (all_missing(out$n %||% NA)) out$n <- total
  zeros <- if (!is.null(out$n)) which_outside(out$n, .Machine$double.xmin, Inf)
  if (length(zeros) > 0) out$n[zeros] <- NA
}

refuse_excess_cases <- function(fields) {
  if (isTRUE(mean(fields$peek("n_cases") > fields$peek("n"), na.rm = TRUE) > 0.5)) {
    refuse_columns(
      fields$label, " contradicts itself: ", fields$name("n_cases"), " is larger than ",
      fields$name("n"), ". Give the sample size as `n = c(cases = , controls = )`."
    )
  }
}

counted_groups <- function(total, cases, controls) {
  controls <- controls %||% pmax(total - cases, 0)
  if (any(cases > 0 & controls > 0, na.rm = TRUE)) list(cases = cases, controls = controls)
}

stated_groups <- function(total, counts, rows) {
  if (!is.null(counts)) {
    total <- fill_missing(total, rep(sum(counts), rows))
    list(cases = total * counts[1] / sum(counts), controls = total * counts[2] / sum(counts))
  }
}

# Cases and controls, from the column names of PGC files or the header of a GWAS-VCF.
stated_counts <- function(table) {
  find <- function(pattern, text) {
    as.double(sub(pattern, "\\1", grep(pattern, text, TRUE, value = TRUE), TRUE))
  }
  samples <- grep("^##SAMPLE=", table$comments, value = TRUE)
  if (length(samples) > 1) {
    ids <- sub("^##SAMPLE=<ID=([^,>]*).*", "\\1", samples)
    samples <- samples[paste0("ES_", ids) %in% table$effect_name]
  }
  counts <- c(
    find("^FRQ.A[_ .-]([0-9]+)$", table$names), find("^FRQ.U[_ .-]([0-9]+)$", table$names),
    find(".*TotalCases=([0-9]+).*", samples), find(".*TotalControls=([0-9]+).*", samples)
  )
  if (length(counts) == 2 && all(counts > 0)) counts
}

# SE^2 n 2f(1 - f) is the variance of a quantitative trait. For log odds it is 4 with the effective
# n, and more with the total. Without frequencies the smallest SEs stand for f = 1/2.
implied_variance <- function(out, fields) {
  rows <- fields$sampled
  variance <- out$se[rows]^2 * (out$n[rows] %||% NA)
  freq <- fill_missing(out$freq[rows], out$maf[rows])
  common <- which(freq > 0.01 & freq < 0.99 & variance > 0)
  if (length(common) > 0) {
    value <- stats::median(variance[common] * heterozygosity(freq[common]))
    list(value = value, rows = length(common), exact = TRUE)
  } else {
    variance <- variance[which(variance > 0)]
    list(value = unname(stats::quantile(variance, 0.1)) / 2, rows = length(variance), exact = FALSE)
  }
}

# Holds the sample sizes against the counts and the SEs.
settle_sample_sizes <- function(out, fields, layout, n_given) {
  if (is.null(out$n)) {
    return(invisible())
  }
  if (!n_given && has_half_sizes(out, fields)) {
    out$n <- ifelse(is.na(as_number(fields$raw("n_effective"), fields$decimal, TRUE)), 1, 2) * out$n
    add_note(out, "n: twice ", fields$name("n_effective"), ", which the counts show to be a half")
  }
  times <- if (identical(stated_scale(out, fields, layout), "log_odds")) odd_errors(out, fields)
  if (is.null(times)) {
    return(invisible())
  }
  if (n_given || !isTRUE(out$se_borne_out)) {
    refuse_columns(
      fields$label, " contradicts itself: its standard errors are ", format_number(times, 2),
      " times those of a log odds ratio at its sample size. Name the right SE with ",
      columns_hint("se", "..."), ", give the right `n =`, or pass NA for the sample sizes in ",
      "`columns =`."
    )
  }
  out$n <- out$groups <- NULL
  add_note(out, "sample sizes passed over, as the other columns contradict them")
}

# The SEs over those that log odds have at the sample size, if that is more than poor imputation or
# proxy cases could explain. Few cases make SEs large, so only the counts can show them too large.
odd_errors <- function(out, fields) {
  variance <- implied_variance(out, fields)
  times <- sqrt(variance$value / 4)
  most <- if (variance$exact && !is.null(out$groups)) 4 else Inf
  tells <- variance$rows >= least_witnesses && !any(out$per_sd)
  if (tells && (times < 1 / 3 || times > most)) times
}

# A sum of the cohorts' effective sizes may be well below that of the pooled counts. But half of it
# cannot pass a half, and the SEs tell which it is.
has_half_sizes <- function(out, fields) {
  if (!fields$has("n_effective") || is.null(out$groups)) {
    return(FALSE)
  }
  counted <- effective_n(out$groups$cases[fields$sampled], out$groups$controls[fields$sampled])
  share <- gap_between(fields$peek("n_effective"), counted)$ratio
  variance <- implied_variance(out, fields)
  tells <- variance$exact && !is.null(out$effect_role)
  isTRUE(share < 0.505 && if (tells) variance$value < 4 / sqrt(2) else share > 0.4)
}

new_trait <- function(scale = NA_character_, cases = NA_real_, controls = NA_real_) {
  list(scale = scale, cases = cases, controls = controls)
}

describe_trait <- function(out, fields, layout, hazard_chosen) {
  typical <- function(x) round(stats::median(evenly(as.double(x), 10000), na.rm = TRUE))
  scale <- if (hazard_chosen) "log_hazard" else stated_scale(out, fields, layout)
  scale <- scale %||% scale_by_errors(out, fields)
  new_trait(scale, typical(out$groups$cases), typical(out$groups$controls))
}

# NULL if neither the names nor the tool tell.
stated_scale <- function(out, fields, layout) {
  if (is.null(out$effect_role)) {
    return(NA_character_)
  }
  filled <- Filter(function(role) any(!is.na(fields$peek(role))), c("se", "odds_ratio"))
  names <- vapply(c(out$effect_role, filled), fields$name, "")
  says <- function(words) any(matches(paste0("(^|[^a-z]|log|ln)(", words, ")($|[^a-z])"), names))
  if (says("hr|hazard.?(ratio)?")) {
    "log_hazard"
  } else if (says("rr|risk.?ratio")) {
    NA_character_
  } else if (out$of_ratio || says("or|odds.?(ratio)?")) {
    "log_odds"
  } else {
    layout$dialect$scale
  }
}

# A linear model of cases and controls has far smaller SEs than a logistic one.
scale_by_errors <- function(out, fields) {
  share <- stats::median(evenly(as.double(case_share(out$groups)), 10000), na.rm = TRUE)
  expected <- c(log_odds = 4, linear = (2 * share * (1 - share))^2)
  near <- abs(log(implied_variance(out, fields)$value / expected)) < log(3)
  if (is.na(share)) NA_character_ else names(which(near))[1]
}

# The ways from a table's columns to a standard error. Some state it, and the others are tests,
# which give it only together with the effect.

# `se` takes the effects, a function that gives a role's numbers, and the log p-values.
error_source <- function(roles, se) list(roles = roles, se = se)

# The `centre` and `reach` of the intervals, on the scale of `beta`. Their limits are logs or
# ratios, whichever lie nearer to it in size.
interval_of <- function(beta, get) {
  limits <- list(get("ci_lower"), get("ci_upper"))
  forms <- lapply(list(limits, suppressWarnings(lapply(limits, log))), function(ends) {
    list(centre = (ends[[1]] + ends[[2]]) / 2, reach = abs(ends[[2]] - ends[[1]]) / 2)
  })
  distance <- function(form) {
    stats::median(abs(abs(evenly(form$centre, 1e4)) - abs(evenly(beta, 1e4))), na.rm = TRUE)
  }
  of_ratio <- isTRUE(distance(forms[[2]]) < distance(forms[[1]]))
  forms[[1 + of_ratio]]
}

has_interval <- function(fields) all(fields$has(se_sources$interval$roles))

# Best first.
se_sources <- list(
  se = error_source("se", function(beta, get, log_p) get("se")),
  variance = error_source("variance", \(beta, get, log_p) sqrt(pmax(get("variance"), 0))),
  information = error_source("root_information", \(beta, get, log_p) 1 / get("root_information")),
  interval = error_source(c("ci_lower", "ci_upper"), function(beta, get, log_p) {
    interval_of(beta, get)$reach / stats::qnorm(0.975)
  }),
  z = error_source("z", function(beta, get, log_p) abs(beta / get("z"))),
  chisq = error_source("chisq", function(beta, get, log_p) abs(beta) / sqrt(pmax(get("chisq"), 0))),
  p = error_source("p", function(beta, get, log_p) abs(beta) / z_of_log_p(log_p)),
  ratio_se = error_source("ratio_se", function(beta, get, log_p) get("ratio_se") / exp(beta))
)

p_roles <- c("log_p", "p", "log10_p")

error_roles <- unique(c(unlist(lapply(se_sources, `[[`, "roles"), use.names = FALSE), p_roles))

is_test <- function(source) source %in% c("z", "chisq", "p")

# Those that a table has.
error_sources <- function(fields) {
  sources <- se_sources
  sources$p$roles <- Find(fields$has, p_roles) %||% "p"
  Filter(function(source) all(fields$has(source$roles)), sources)
}

source_name <- function(source, fields) {
  paste(vapply(source$roles, fields$name, ""), collapse = " and ")
}

# Each source's SEs in the sampled rows. A p above 0.5 is too coarsely rounded to give one.
sampled_errors <- function(sources, beta, fields, log_p) {
  Map(function(source, test) {
    se <- source$se(beta, fields$peek, log_p)
    replace(se, which(se <= 0 | se == Inf | test & abs(beta) / se < stats::qnorm(0.75)), NA)
  }, sources, is_test(names(sources)))
}

# |z| for a two-sided p-value. Before R 4.3, qnorm() is rough in the far tail.
z_of_log_p <- function(log_p) {
  z <- suppressWarnings(stats::qnorm(log_p - log(2), lower.tail = FALSE, log.p = TRUE))
  far <- which_outside(z, -Inf, 25)
  far <- far[is.finite(z[far])]
  tail <- log_p[far] - log(2)
  for (step in 1:3) {
    z[far] <- z[far] + (stats::pnorm(-z[far], log.p = TRUE) - tail) / (z[far] + 1 / z[far])
  }
  z
}

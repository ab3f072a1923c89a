# The pieces are pasted, never interpolated, so file names and IDs stay text.
abort <- function(..., class = NULL) {
  stop(errorCondition(paste0(...), class = c(class, "pgsbayes_error")))
}

warn <- function(...) {
  warning(warningCondition(paste0(...), class = "pgsbayes_warning"))
}

inform <- function(...) {
  condition <- simpleMessage(paste0(..., "\n"))
  class(condition) <- c("pgsbayes_message", class(condition))
  message(condition)
}

format_count <- function(n) {
  prettyNum(sprintf("%.0f", n), big.mark = ",", decimal.mark = ".", preserve.width = "none")
}

count_of <- function(n, one, many = paste0(one, "s")) {
  paste(format_count(n), if (n == 1) one else many)
}

format_percent <- function(share) sprintf("%.6g%%", signif(100 * share, 3))

# "a, b, c and 7 more"
first_few <- function(x, shown = 3) {
  rest <- if (length(x) > shown) paste(" and", format_count(length(x) - shown), "more")
  paste0(paste(utils::head(x, shown), collapse = ", "), rest)
}

`%||%` <- function(x, fallback) if (is.null(x)) fallback else x

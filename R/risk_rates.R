# Tables of rates by age, as registries publish them.

oldest_age <- 120

# The `incidence` and `mortality` per person in each year of `age` that the incidence covers.
# Mortality is NA where its table has none.
yearly_rates <- function(incidence, mortality, per) {
  check_number(per, "per", function(x) x > 0 && is.finite(x), "above 0")
  incidence <- rate_table(incidence, "incidence")
  if (is.null(mortality)) {
    if (!"mortality" %in% names(incidence)) {
      abort(
        "A risk by age needs `mortality`, the rates of death from other causes. For the risk if ",
        "nobody died of those, pass `mortality = 0`."
      )
    }
    mortality <- incidence
  }
  disease <- rates_by_year(incidence, "incidence", per)
  deaths <- if (is.numeric(mortality) && isTRUE(mortality == 0)) {
    list(age = disease$age, rate = 0 * disease$rate)
  } else {
    rates_by_year(rate_table(mortality, "mortality"), "mortality", per)
  }
  if (sum(disease$rate[disease$age < 85]) > 3) {
    abort(
      "By `incidence`, nearly everyone gets the disease. Its rates must be yearly and not ",
      "cumulative, and `per` must give the person-years that they refer to, such as 1e5."
    )
  }
  list(
    age = disease$age, incidence = disease$rate,
    mortality = deaths$rate[match(disease$age, deaths$age)]
  )
}

rate_table <- function(x, argument) {
  if (is.character(x) && length(x) == 1 && is_file(x)) x <- read_text_table(x)
  if (!is.data.frame(x) || nrow(x) == 0) {
    abort("`", argument, "` must be a data frame of `age` and `rate`, or the path of such a table.")
  }
  list2DF(stats::setNames(as.list(x), trimws(lower_case(names(x)))))
}

rates_by_year <- function(table, argument, per) {
  age <- table[["age"]] %||% table[matches("^age", names(table))]
  if (is.list(age)) age <- if (length(age) == 1) age[[1]]
  rate <- table[[argument]] %||% table[["rate"]]
  if (is.null(age) || is.null(rate)) {
    abort(
      "`", argument, "` needs a column `age`, and one called `rate` or `", argument, "`. It has ",
      first_few(names(table), 8), "."
    )
  }
  if (!is.numeric(rate) || !all(is.finite(rate) & rate >= 0)) {
    abort("The rates in `", argument, "` must be numbers from 0 up, with none missing.")
  }
  if (any(rate / per > 1.5)) {
    abort(
      "`", argument, "` has a rate of ", format_number(max(rate)), " in ",
      count_of(per, "person-year"), ". Say with `per` how many the rates refer to, such as 1e5."
    )
  }
  bands <- age_bands(age, argument)
  years <- seq(min(bands$start), max(bands$end) - 1)
  list(age = years, rate = rate[bands$row][findInterval(years, bands$start)] / per)
}

# The `row`, `start` and `end` of each band, in order of age. A last band that gives only its start
# is as wide as the one before.
age_bands <- function(age, argument) {
  text <- trimws(lower_case(age))
  numbers <- lapply(regmatches(text, gregexpr("[0-9]+([.][0-9]+)?", text)), as.numeric)
  start <- vapply(numbers, `[`, 0, 1)
  end <- vapply(numbers, `[`, 0, 2) + !matches("<|[)]$", text)
  below <- matches("^(<|under)", text)
  end[below] <- start[below]
  start[below] <- 0
  end[matches("[+>]|over|older|plus", text)] <- oldest_age
  if (!isTRUE(all(start == round(start) & start < oldest_age & !matches("^[-(]", text)))) {
    abort(
      "Each `age` in `", argument, "` must be the whole year at which a band starts, or a label ",
      "such as 40-44 or 85+. It has ", first_few(age, 6), "."
    )
  }
  if (anyDuplicated(start)) {
    abort("`", argument, "` has several rows for one age. Keep those of one sex, place and period.")
  }
  row <- order(start)
  start <- start[row]
  end <- end[row]
  last <- length(row)
  # "40-45" and "45-50" are bands of five years too.
  overlap <- end[-last] - start[-1]
  if (!all(overlap %in% c(NA, 0, 1))) {
    abort("The bands of age in `", argument, "` must follow one another, with no gap or overlap.")
  }
  end[last] <- end[last] - (last > 1 && all(overlap %in% 1))
  if (is.na(end[last])) end[last] <- start[last] + c(rev(diff(start)), 1)[1]
  list(row = row, start = start, end = pmin(c(start[-1], end[last]), oldest_age))
}

# `from` and `to`, for each of the people.
check_ages <- function(from, to, rates, people) {
  ages <- list(from = whole_ages(from, "from", people), to = whole_ages(to, "to", people))
  if (any(to <= from)) abort("`to` must be a later age than `from`.")
  needed <- c(min(from), max(to) - 1)
  span <- paste0(" does not cover the ages `from` ", min(from), " `to` ", max(to), ".")
  if (!all(needed %in% rates$age)) {
    abort("`incidence`", span, " It goes from ", rates$age[1], " to ", max(rates$age) + 1, ".")
  }
  if (anyNA(rates$mortality[rates$age %in% needed])) abort("`mortality`", span)
  ages
}

whole_ages <- function(age, name, people) {
  if (!is.numeric(age) || !length(age) %in% c(1, people) || !isTRUE(all(age == round(age)))) {
    abort("`", name, "` must be an age in whole years: one, or one for each row of `scores`.")
  }
  rep_len(age + 0, people)
}

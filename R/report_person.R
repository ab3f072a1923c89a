# One person's page, in plain language.

# `options` are arguments of pgs_risk().
person_page <- function(fit, title, person, trait, options) {
  if (!is.null(trait)) check_string(trait, "trait")
  facts <- person_facts(fit, person, options)
  facts$trait <- trait %||% if (is.null(facts$risk)) "this trait" else "this disease"
  report_page(title, person_summary(facts), navigation = FALSE, Filter(length, list(
    "What this cannot tell you" = person_limits(facts),
    "Your risk" = if (!is.null(facts$risk)) risk_section(facts),
    "Where your score stands" = rank_section(facts), "How it was worked out" = person_methods(facts)
  )))
}

# The person's `row` of the `scores` and of the `risk`, if one was asked for, and their `rank`.
person_facts <- function(fit, person, options) {
  scores <- scores_of(fit)
  row <- person_row(scores, person)
  unknown <- setdiff(names(options) %||% rep("", length(options)), names(formals(pgs_risk))[-1])
  if (length(unknown) > 0) {
    abort(
      "With `person`, the further arguments are those of pgs_risk(), by name, such as ",
      "`prevalence`. It has none called \"", unknown[1], "\"."
    )
  }
  wants_risk <- length(setdiff(names(options), c("reference", "pcs"))) > 0
  ranks <- tryCatch(
    suppressMessages(pgs_standardize(fit, options[["reference"]], options[["pcs"]])),
    pgsbayes_no_peers = function(refusal) NULL
  )
  list(
    id = id_text(person), row = row, scores = scores, scoring = scoring_of(scores),
    log = score_log(fit), reliability = expected_reliability(scores, ranks)[row],
    failed_checks = sum(!pgs_diagnose(fit)$passed, na.rm = TRUE),
    risk = if (wants_risk) do.call(function(...) pgs_risk(fit, ...), options),
    rank = person_rank(fit, row, trusted_ranks(ranks), options[["reference"]], options[["pcs"]])
  )
}

person_row <- function(scores, person) {
  if (length(person) != 1 || !(is_text(person) || is.numeric(person)) || is.na(person)) {
    abort("`person` must be one ID.")
  }
  row <- match_people(id_text(person), id_text(scores$id), "fit")
  if (is.na(row)) {
    abort("`person` is \"", person, "\", who has no score. The IDs are ", first_few(scores$id), ".")
  }
  if (is.na(scores$score[row])) {
    abort("The score of \"", person, "\" is NA, as too many of their genotypes are missing.")
  }
  row
}

# A `percentile` with its limits at `level`, among `peers`; `assumed` as in new_standing().
new_rank <- function(percentile, level, peers, assumed) {
  list(percentile = percentile, level = level, peers = peers, assumed = assumed)
}

# With nobody to be ranked among, a person is placed in the population that the fit describes.
person_rank <- function(fit, row, ranks, reference, pcs) {
  level <- scoring_of(fit)$level
  if (!is.null(ranks)) {
    about <- attr(ranks, "standardization")
    percentile <- c(ranks$percentile[row], ranks$percentile_lower[row], ranks$percentile_upper[row])
    peers <- describe_peers(if (about$own) "cohort" else "reference", about$pcs, about$reference)
    return(new_rank(percentile, level, peers, FALSE))
  }
  standing <- standing_of(risk_score(fit), reference, pcs, may_use_centre = TRUE)
  at <- lapply(standing[c("deviation", "spread", "error")], `[`, row)
  true_spread <- sqrt(at$spread^2 + at$error^2)
  limits <- (at$deviation + c(-1, 1) * interval_reach(level) * at$error) / true_spread
  new_rank(100 * stats::pnorm(c(at$deviation / at$spread, limits)), level, standing$peers, TRUE)
}

# Nobody is above all of 100 people, or below them all.
whole_percentile <- function(percentile) pmin(pmax(round(percentile), 1), 99)

ordinal <- function(n) {
  paste0(n, if (n %in% 11:13) "th" else c("th", "st", "nd", "rd", rep("th", 6))[n %% 10 + 1])
}

person_summary <- function(facts) {
  percentile <- whole_percentile(facts$rank$percentile)
  figure <- function(values, format) {
    shown <- vapply(values[!is.na(values)], format, "")
    range <- if (anyNA(values)) "range unknown" else paste("could be", shown[2], "to", shown[3])
    list(shown[1], html("small", range))
  }
  headline <- list()
  if (!is.null(facts$risk)) {
    risk <- own_risk(facts)
    headline <- list(
      "Your risk" = figure(c(risk$risk, risk$limits), format_risk),
      "Average risk" = list(format_risk(risk$average), html("small", "of people in general"))
    )
    if (!is.null(risk$period)) names(headline)[1] <- paste("Your risk", risk$period)
  }
  headline[["Your score's percentile"]] <- figure(percentile, ordinal)
  list(
    paragraph(
      "For ", facts$id, ". A polygenic score adds up many small genetic differences that go with ",
      facts$trait, "."
    ),
    report_facts(headline, "headline"),
    report_alert(c(
      "This is an estimate, not a diagnosis. Talk to a doctor before you act on it.",
      if (facts$rank$assumed || isTRUE(attr(facts$risk, "risk")$effects$assumed)) {
        paste(
          "This result takes you to have the same ancestry as the people in the study behind the",
          "score. If you do not, it may be much too high or too low."
        )
      },
      if (facts$failed_checks > 0) {
        paste(
          "The score failed", count_of(facts$failed_checks, "technical check"),
          "and may be less accurate than this page says. Ask whoever made the page."
        )
      }
    ))
  )
}

own_risk <- function(facts) {
  about <- attr(facts$risk, "risk")
  row <- facts$row
  ages <- c(about$horizon$from[row], about$horizon$to[row])
  list(
    risk = facts$risk$risk[row], limits = c(facts$risk$lower[row], facts$risk$upper[row]),
    average = average_risk(about$horizon, row), about = about,
    period = if (length(ages) > 0) paste("from age", ages[1], "to", ages[2])
  )
}

bullets <- function(...) html("ul", lapply(c(...), function(text) html("li", text)))

person_limits <- function(facts) {
  bullets(
    paste0(
      "Genes are only part of it. The score leaves out your family history, your health and your ",
      "way of life, which can matter more."
    ),
    "It does not test for rare variants with large effects, so a low score does not rule them out.",
    if (is.na(facts$reliability)) {
      "It measures only part of your genetic make-up, and does not say how large a part."
    } else {
      paste0(
        "It is a rough measure even of common variants: it picks up about ",
        format_share(facts$reliability), " of the differences that they make among people like you."
      )
    },
    "It is less accurate the more your ancestry differs from that of the people who were studied."
  )
}

risk_section <- function(facts) {
  risk <- own_risk(facts)
  by_age <- !is.null(risk$period)
  crowd <- 10^max(2, min(ceiling(log10(2 / min(risk$risk, risk$average))), 6))
  count <- function(share) if (share * crowd < 0.5) "under 1" else format_count(share * crowd)
  list(
    paragraph(
      "Out of ", format_count(crowd), " people with a score like yours, about ", count(risk$risk),
      " would be expected to ", if (by_age) "get " else "have ", facts$trait,
      if (by_age) paste0(" ", risk$period), ". Out of ", format_count(crowd),
      " people in general, about ", count(risk$average), " would.",
      if (by_age) " Both figures are for people who do not have it yet."
    ),
    if (crowd <= 1000) {
      html(
        "div", class = "crowds", crowd_figure(risk$risk, crowd, "People with a score like yours"),
        crowd_figure(risk$average, crowd, "People in general")
      )
    },
    paragraph(describe_risk_range(risk)),
    if (by_age) {
      curve <- plot_risk_curves(stats::setNames(facts$row, ""), risk$about)
      report_figure(curve, "How your risk builds up with age.", 260)
    }
  )
}

describe_risk_range <- function(risk) {
  if (anyNA(risk$limits)) {
    return("No range can be given for this score, but the true figure may be well above or below.")
  }
  limits <- paste(format_risk(risk$limits), collapse = " and ")
  if (!risk$about$effects$posterior) {
    return(paste0(
      "The study that tested the score puts that risk between ", limits, ". Your own risk may lie ",
      "well outside this range, as it also depends on things that the score does not see."
    ))
  }
  paste0(
    "The effects of your variants are not known exactly. There is a ",
    format_percent(risk$about$level), " chance that the risk they give you lies between ", limits,
    if (prod(risk$limits - risk$average) < 0) ", so it could be above or below the average", "."
  )
}

crowd_figure <- function(risk, crowd, caption) {
  ill <- round(risk * crowd)
  label <- paste0(caption, ": ", ill, " in ", format_count(crowd))
  dots <- paste0(strrep('<i class="ill"></i>', ill), strrep("<i></i>", crowd - ill))
  html(
    "figure",
    html(
      "div", class = paste0("crowd of-", crowd), role = "img", `aria-label` = label,
      htmltools::HTML(dots)
    ),
    html("figcaption", label)
  )
}

rank_section <- function(facts) {
  rank <- facts$rank
  percentile <- whole_percentile(rank$percentile)
  list(
    paragraph(
      "Your score is higher than that of about ", percentile[1], " in 100 people. ",
      if (anyNA(percentile)) {
        "The score comes with no measure of its own error, so your true place may be far from that."
      } else {
        paste0(
          "If the effects of your variants were known exactly, your place could be different: ",
          "there is a ", format_percent(rank$level), " chance that it would lie between ",
          percentile[2], " and ", percentile[3], "."
        )
      },
      " A percentile is a place in a line of people. It is not a chance of anything."
    ),
    report_figure(plot_rank(percentile), "Your place among 100 people, in order of score.", 120)
  )
}

plot_rank <- function(percentile) {
  new_plot(data.frame(place = percentile[1]), ggplot2::aes(.data$place, 0), x = NULL, y = NULL) +
    ggplot2::annotate("rect", xmin = 0, xmax = 100, ymin = -1, ymax = 1, fill = "grey92") +
    list(if (!anyNA(percentile)) {
      ggplot2::annotate(
        "rect", xmin = percentile[2], xmax = percentile[3], ymin = -1, ymax = 1,
        fill = plot_colours[["sky"]], alpha = 0.5
      )
    }) +
    ggplot2::geom_point(colour = plot_colours[["blue"]], size = 5) +
    ggplot2::geom_text(label = "You", y = 1.9, fontface = "bold", colour = plot_colours[["blue"]]) +
    ggplot2::scale_x_continuous(
      breaks = 0:4 * 25, labels = c("Lowest", 25, "Middle", 75, "Highest")
    ) +
    ggplot2::scale_y_continuous(limits = c(-1, 2.6), breaks = NULL) +
    ggplot2::labs(caption = if (!anyNA(percentile)) "Shaded: where your true place could lie.") +
    ggplot2::theme(axis.line = ggplot2::element_blank())
}

person_methods <- function(facts) {
  missing <- facts$scores$n_missing[facts$row]
  about <- attr(facts$risk, "risk")
  paragraph(
    "The score uses ", count_of(sum(facts$log$used), "genetic variant"),
    if (!all(facts$log$used)) paste(" of", format_count(nrow(facts$log))), ". ",
    if (isTRUE(missing > 0)) {
      paste0("Your data lacked ", format_count(missing), " of them, which were taken as average. ")
    },
    "Your score was ranked against ", facts$rank$peers, ".",
    if (!is.null(about)) {
      paste0(
        if (about$effects$peers != facts$rank$peers) {
          paste0(" For your risk, it was compared with ", about$effects$peers, ".")
        },
        " ", about$effects$basis,
        if (!is.null(about$horizon$rates) && any(about$horizon$rates$mortality > 0, na.rm = TRUE)) {
          " The risk allows for the chance of dying of something else first."
        }
      )
    }
  )
}

# The page is built from htmltools' tags, which escape all text, so IDs and file names stay text.
html <- function(.tag, ...) htmltools::tag(.tag, list(...))

paragraph <- function(...) html("p", paste0(...))

report_page <- function(title, summary, sections, navigation = TRUE) {
  anchors <- chartr(" ", "-", lower_case(names(sections)))
  links <- Map(\(name, id) html("a", href = paste0("#", id), name), names(sections), anchors)
  section <- function(name, id) html("section", id = id, html("h2", name), sections[[name]])
  bodies <- Map(section, names(sections), anchors)
  style <- readLines(system.file("report.css", package = "pgsbayes", mustWork = TRUE))
  html("html",
    lang = "en",
    html(
      "head", html("meta", charset = "utf-8"),
      html("meta", name = "viewport", content = "width=device-width, initial-scale=1"),
      html("title", title), html("style", htmltools::HTML(paste(style, collapse = "\n")))
    ),
    html("body", html(
      "header", html("h1", title),
      html("p", class = "note", paste0(package_version_text(), ", ", Sys.Date())),
      summary, if (navigation) html("nav", unname(links))
    ), html("main", unname(bodies)))
  )
}

package_version_text <- function() paste("pgsbayes", utils::packageVersion("pgsbayes"))

write_page <- function(page, path) {
  bytes <- charToRaw(valid_text(paste0("<!DOCTYPE html>\n", htmltools::doRenderTags(page), "\n")))
  suppressWarnings(writeBin(bytes, path)) # whose warning does not name the cause
  if (file.size(path) != length(bytes)) abort("it came out incomplete. Is the disk full?")
}

report_figure <- function(plot, caption, height = 300) {
  force(plot)
  # plotTag() would leave its own file behind after an interrupt.
  file <- tempfile(fileext = ".png")
  on.exit(unlink(file))
  # ggplot2 passes some numbers through text.
  old <- options(OutDec = ".", scipen = 0)
  on.exit(options(old), add = TRUE)
  refuse <- function(why) abort("Cannot draw the report's figures in '", tempdir(), "': ", why)
  image <- tryCatch(
    htmltools::plotTag(
      print(plot), caption,
      width = 620, height = height, pixelratio = 2.5, suppressSize = "xy",
      deviceArgs = list(filename = file)
    ),
    error = function(error) refuse(conditionMessage(error))
  )
  # A device leaves a cut file on a full disk. These are a PNG's last bytes, as base 64 spells them.
  if (!any(endsWith(image$attribs$src, c("RK5CYII=", "SuQmCC", "rkJggg==")))) {
    refuse("one came out incomplete. Is the disk full?")
  }
  html("figure", image, html("figcaption", caption))
}

# `columns` is a named list of text; those in `numeric` are set flush right. Rows are pasted from
# escaped text, because a tag for each cell would take minutes for a biobank.
report_table <- function(columns, numeric = integer(), row_classes = NULL) {
  class <- ifelse(seq_along(columns) %in% numeric, ' class="number"', "")
  cells <- function(tag, values) {
    wrap <- \(x, class) paste0("<", tag, class, ">", htmltools::htmlEscape(x), "</", tag, ">")
    do.call(paste0, unname(Map(wrap, values, class)))
  }
  start <- if (is.null(row_classes)) "<tr>" else paste0('<tr class="', row_classes, '">')
  html("div", class = "table", html(
    "table", html("thead", html("tr", htmltools::HTML(cells("th", names(columns))))),
    html("tbody", htmltools::HTML(paste0(start, cells("td", columns), "</tr>", collapse = "\n")))
  ))
}

report_facts <- function(facts, class = "facts") {
  entry <- function(term, value) html("div", html("dt", term), html("dd", value))
  html("dl", class = class, unname(Map(entry, names(facts), facts)))
}

report_alert <- function(texts) lapply(texts, function(text) html("p", class = "alert", text))

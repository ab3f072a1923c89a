#' Scores from the PGS Catalog and the web
#'
#' [read_scorefile()], and so [pgs_score()], take a PGS Catalog accession or a URL in place of a
#' path. Nothing else in the package uses the network.
#'
#' | `file` | fetches |
#' | --- | --- |
#' | `"PGS001229"` | that score, with its author's positions and the Catalog's on GRCh38 |
#' | `"PGS001229_hmPOS_GRCh37"` | the same, with the Catalog's positions on GRCh37 |
#' | `"https://..."`, `"http://..."`, `"ftp://..."` | that file |
#'
#' A file is fetched once, into `tools::R_user_dir("pgsbayes", "cache")`. Delete that folder to
#' fetch it again, or set the environment variable `R_USER_CACHE_DIR` to move it. Without a network,
#' the error gives the address, so that you can fetch the file elsewhere and pass its path.
#'
#' A download must agree with the MD5 checksum at its address plus `.md5`. The Catalog's files all
#' have one; for another URL, the message says whether it did. `options(pgsbayes.catalog = )` names
#' a mirror of the Catalog's `scores` folder. The header of a score gives its citation and any
#' licence that restricts its use.
#'
#' @name downloads
NULL

catalog_folder <- function() {
  folder <- getOption("pgsbayes.catalog", "https://ftp.ebi.ac.uk/pub/databases/spot/pgs/scores")
  check_string(folder, "options(pgsbayes.catalog)")
  sub("/*$", "/", folder)
}

accession_pattern <- "^(PGS[0-9]{6})(_hmPOS_GRCh3[78])?$"

catalog_address <- function(name) {
  accession <- sub(accession_pattern, "\\1", name)
  if (name == accession) name <- paste0(accession, "_hmPOS_GRCh38")
  paste0(catalog_folder(), accession, "/ScoringFiles/Harmonized/", name, ".txt.gz")
}

# Replaces accessions and URLs by the paths of their copies. A file of the same name comes first.
local_copies <- function(files) {
  if (!is.character(files)) {
    return(files)
  }
  named <- grepl(accession_pattern, files, useBytes = TRUE)
  for (i in which(named | matches("^(https?|ftps?)://", files))) {
    if (utils::file_test("-f", files[i])) next
    files[i] <- cached_copy(if (named[i]) catalog_address(files[i]) else files[i])
  }
  files
}

cached_copy <- function(url) {
  path <- cache_path(url)
  record <- paste0(path, ".md5")
  if (all(file.exists(path, record)) && identical(md5_of(path), checksum_in(record))) {
    return(path)
  }
  fetched <- tempfile()
  on.exit(unlink(fetched))
  problem <- download(url, fetched)
  if (!is.null(problem)) {
    abort(
      "Cannot fetch ", url, " (", problem, "). Check the name, or download that address elsewhere ",
      "and pass the file's path."
    )
  }
  checksum <- md5_of(fetched)
  verified <- check_download(url, fetched, checksum)
  dir.create(dirname(path), recursive = TRUE, showWarnings = FALSE)
  replace_file(path, function(draft) {
    if (!file.copy(fetched, draft) || md5_of(draft) != checksum) abort("there is no room for it.")
  })
  replace_file(record, function(draft) writeLines(checksum, draft))
  inform(
    "Fetched ", url, if (verified) ", whose checksum agrees" else ", which has no checksum",
    ", into '", path, "'."
  )
  path
}

# Two addresses may end in one name, so each has a folder.
cache_path <- function(url) {
  text <- tempfile()
  on.exit(unlink(text))
  writeBin(charToRaw(url), text)
  name <- gsub("[^A-Za-z0-9._-]", "_", sub(".*/", "", sub("[?#].*", "", url)), useBytes = TRUE)
  name <- if (grepl("^[A-Za-z0-9]", name)) substring(name, nchar(name) - 99) else "download"
  file.path(tools::R_user_dir("pgsbayes", "cache"), md5_of(text), name)
}

md5_of <- function(path) unname(tools::md5sum(path))

checksum_in <- function(path) {
  line <- readLines(path, 1, warn = FALSE, skipNul = TRUE)
  line <- grep("^[[:xdigit:]]{32}(\\s|$)", line, value = TRUE, useBytes = TRUE)
  if (length(line) > 0) chartr("ABCDEF", "abcdef", rawToChar(charToRaw(line)[1:32]))
}

# Gives NULL, or what went wrong. R's default of a minute is too short for a large score.
download <- function(url, path) {
  old <- options(timeout = max(3600, getOption("timeout")))
  on.exit(options(old))
  first_problem(utils::download.file(url, path, method = "libcurl", quiet = TRUE, mode = "wb"))
}

# Whether the server has a checksum. One that disagrees is an error.
check_download <- function(url, fetched, checksum) {
  record <- tempfile()
  on.exit(unlink(record))
  address <- sub("^([^?#]*).*", "\\1.md5", url)
  published <- if (is.null(download(address, record))) checksum_in(record)
  if (is.null(published) && startsWith(url, catalog_folder())) {
    abort("Cannot fetch the checksum at ", address, ", so the score was not kept. Try again.")
  }
  if (!is.null(published) && published != checksum) {
    abort("The download of ", url, " does not agree with its checksum. Try again.")
  }
  # A page that asks for a login must not stay in the cache.
  if (is.null(published) && length(grepRaw("^\\s*<", readBin(fetched, raw(), 100))) > 0) {
    abort(url, " gave a web page, not a scoring file. Pass the address of the file itself.")
  }
  !is.null(published)
}

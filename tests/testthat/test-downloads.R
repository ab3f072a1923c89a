# Serves a new folder on 127.0.0.1 as the Catalog, with an empty cache.
local_catalog <- function(frame = parent.frame()) {
  skip_on_cran()
  skip_if_not_installed("webfakes")
  folder <- withr::local_tempdir(.local_envir = frame)
  withr::local_envvar(
    R_USER_CACHE_DIR = withr::local_tempdir(.local_envir = frame), no_proxy = "127.0.0.1",
    .local_envir = frame
  )
  app <- webfakes::new_app()
  app$use(webfakes::mw_static(folder))
  opts <- webfakes::server_opts(remote = TRUE, interfaces = "127.0.0.1")
  server <- webfakes::local_app_process(app, opts = opts, start = TRUE, .local_envir = frame)
  withr::local_options(pgsbayes.catalog = server$url("/scores"), .local_envir = frame)
  publish <- function(path, weight, checksum = tools::md5sum) {
    file <- file.path(folder, path)
    dir.create(dirname(file), recursive = TRUE, showWarnings = FALSE)
    write_scorefile(data.frame(id = "rs1", effect_allele = "A", weight = weight), file)
    if (!is.null(checksum)) writeLines(paste0(checksum(file), "  name"), paste0(file, ".md5"))
    server$url(paste0("/", path))
  }
  list(server = server, folder = folder, publish = publish)
}

harmonised_path <- function(accession, build = "GRCh38") {
  sprintf("scores/%s/ScoringFiles/Harmonized/%s_hmPOS_%s.txt.gz", accession, accession, build)
}

cached_files <- function() {
  list.files(tools::R_user_dir("pgsbayes", "cache"), recursive = TRUE, full.names = TRUE)
}

weight_of <- function(file) quietly(read_scorefile(file))$weight

test_that("an accession has the address that the Catalog's own client uses", {
  withr::local_options(pgsbayes.catalog = NULL)
  expect_equal(
    catalog_address("PGS000001"),
    paste0("https://ftp.ebi.ac.uk/pub/databases/spot/pgs/", harmonised_path("PGS000001"))
  )
})

test_that("a score is fetched once, again if its copy is damaged, and never offline", {
  catalog <- local_catalog()
  catalog$publish(harmonised_path("PGS000001"), 38)
  expect_equal(weight_of("PGS000001"), 38)
  catalog$publish(harmonised_path("PGS000001"), 39)
  expect_equal(weight_of("PGS000001"), 38)
  cat("x", file = grep("gz$", cached_files(), value = TRUE), append = TRUE)
  expect_equal(weight_of("PGS000001"), 39)
  catalog$publish(harmonised_path("PGS000001", "GRCh37"), 37)
  expect_equal(weight_of("PGS000001_hmPOS_GRCh37"), 37)

  first <- catalog$publish("a/score.txt", 1, checksum = NULL)
  expect_message(local_copies(first), "has no checksum")
  expect_equal(c(weight_of(first), weight_of(catalog$publish("b/score.txt", 2))), 1:2)

  address <- catalog$publish(harmonised_path("PGS000002"), 2)
  catalog$server$stop()
  expect_equal(weight_of("PGS000001"), 39)
  expect_refusal(read_scorefile("PGS000002"), paste("Cannot fetch", address))
})

test_that("nothing is kept of a download that cannot be trusted, or fetched unless named", {
  catalog <- local_catalog()
  wrong <- function(file) strrep("0", 32)
  catalog$publish(harmonised_path("PGS000001"), 1, wrong)
  expect_refusal(read_scorefile("PGS000001"), "does not agree with its checksum")
  expect_refusal(read_scorefile(catalog$publish("score.txt", 1, wrong)), "does not agree")
  catalog$publish(harmonised_path("PGS000002"), 1, checksum = NULL)
  expect_refusal(read_scorefile("PGS000002"), "Cannot fetch the checksum")
  expect_refusal(read_scorefile("PGS000003"), "PGS000003_hmPOS_GRCh38.txt.gz")
  writeLines("<html>Sign in</html>", file.path(catalog$folder, "page.txt"))
  expect_refusal(read_scorefile(catalog$server$url("/page.txt")), "web page")

  catalog$publish(harmonised_path("PGS000004"), 4)
  withr::local_dir(withr::local_tempdir())
  for (name in c("PGS000004.txt.gz", "./PGS000004")) {
    expect_refusal(read_scorefile(name), "does not exist")
  }
  write_scorefile(data.frame(id = "rs1", effect_allele = "A", weight = 5), "PGS000004")
  expect_equal(weight_of("PGS000004"), 5)
  expect_equal(cached_files(), character())
})

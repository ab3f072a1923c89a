# A store is a function of a band's `bytes`, and of its `share` of all the variants that the store
# will be given. It gives the band a `file` and an `offset`, unless it is to stay in memory.

# The bytes of LD that a fit holds in memory.
ld_budget <- 2.5e8

# The bytes that live stores hold in `memory` and on `disk`, over every study of a fit.
ld_in_use <- list2env(list(memory = 0, disk = 0))

# For a fit. A band stays in memory if it is within its share of what is left of the budget, so LD
# that is far too large takes none of it. LD that the system could not cache would be read from the
# disk at each use, so it is offered a file for its `genotypes`, from which it is made sooner. Some
# processors make it sooner than they write it. Bands carry the `keeper`, whose end frees their
# place.
scratch_store <- function() {
  allowed <- memory_limit() / 4
  if (ld_in_use$memory + ld_in_use$disk > min(ld_budget, allowed) / 4) gc()
  room <- min(ld_budget, allowed) - ld_in_use$memory
  keeper <- list2env(list(memory = 0, disk = 0, pid = Sys.getpid()), parent = emptyenv())
  reg.finalizer(keeper, release_scratch, onexit = TRUE)
  new_file <- function() {
    file.create(file <- enc2native(tempfile("ld", tempdir(check = TRUE))))
    keeper$files <- c(keeper$files, file)
    file
  }
  function(bytes, share) {
    where <- if (bytes <= room * share) "memory" else "disk"
    keeper[[where]] <- keeper[[where]] + bytes
    ld_in_use[[where]] <- ld_in_use[[where]] + bytes
    is_sooner <- bytes > allowed * share || cpp_counts_bits_quickly()
    on_demand <- where == "disk" && is_sooner && bytes * thread_count() <= allowed
    c(
      list(keeper = keeper), if (where == "disk") list(file = new_file(), offset = 0),
      if (on_demand) list(genotypes = new_file())
    )
  }
}

release_scratch <- function(keeper) {
  for (where in c("memory", "disk")) ld_in_use[[where]] <- ld_in_use[[where]] - keeper[[where]]
  # A forked worker has a copy of the keeper, but the files are its parent's.
  if (keeper$pid == Sys.getpid()) unlink(keeper$files)
}

# For a reference in memory. One that will not fit is refused at its first band.
memory_store <- function() {
  taken <- c(bytes = 0, share = 0)
  function(bytes, share) {
    taken <<- taken + c(bytes, share)
    check_memory(taken[["bytes"]] / min(taken[["share"]], 1), "Without `file =`, this LD reference")
    NULL
  }
}

# Appends to a `file`.
appending_store <- function(file) function(bytes, share) list(file = file, offset = file.size(file))

# A band has its rows' `first` and `end` (see src/ld/band.h), and its raw `values`, or a place in a
# file, or the `map` and a pointer to `restore` its correlations. It also has each row's `loadings`
# on the axes of ancestry, and the `tapered_r2`.
make_band <- function(pointer, map, store, share, shrink = 1, loadings = matrix(0, length(map), 0),
                      tapered_r2 = 0) {
  band <- c(cpp_band_shape(pointer, map), list(loadings = loadings, tapered_r2 = tapered_r2))
  band <- c(band, store(band_bytes(band), share))
  if (!is.null(band$genotypes)) band$restore <- cpp_save_correlations(pointer, band$genotypes)
  if (!is.null(band$restore)) {
    band$map <- map
  } else if (is.null(band$file)) {
    band$values <- cpp_fill_band(pointer, map, shrink, workers("Measuring LD"))
  } else {
    cpp_write_band(pointer, map, shrink, band$file, band$offset, workers("Measuring LD"))
  }
  band
}

band_bytes <- function(band) 2 * sum(as.double(band$end - band$first))

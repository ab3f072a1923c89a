# A store is a function of a band's `bytes`, and of its `share` of all the variants that the store
# will be given. It gives the band a `file` and an `offset`, unless it is to stay in memory.

# The bytes that live stores hold in `memory` and on `disk`, over every study of a fit.
ld_in_use <- list2env(list(memory = 0, disk = 0))

# For a fit. A band stays in memory if it is within its share of what is left of the budget, so LD
# that is far too large takes none of it. Bands carry the `keeper`, whose end frees their place.
scratch_store <- function() {
  budget <- min(2.5e8, memory_limit() / 4)
  if (ld_in_use$memory + ld_in_use$disk > budget / 4) gc()
  room <- budget - ld_in_use$memory
  keeper <- list2env(list(memory = 0, disk = 0, pid = Sys.getpid()), parent = emptyenv())
  reg.finalizer(keeper, release_scratch, onexit = TRUE)
  function(bytes, share) {
    where <- if (bytes <= room * share) "memory" else "disk"
    offset <- keeper$disk
    keeper[[where]] <- keeper[[where]] + bytes
    ld_in_use[[where]] <- ld_in_use[[where]] + bytes
    if (where == "memory") {
      return(list(keeper = keeper))
    }
    if (is.null(keeper$file)) file.create(keeper$file <- tempfile("ld", tempdir(check = TRUE)))
    list(file = keeper$file, offset = offset, keeper = keeper)
  }
}

release_scratch <- function(keeper) {
  for (where in c("memory", "disk")) ld_in_use[[where]] <- ld_in_use[[where]] - keeper[[where]]
  # A forked worker has a copy of the keeper, but the file is its parent's.
  if (keeper$pid == Sys.getpid()) unlink(keeper$file)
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

# A band has its rows' `first` and `end` (see src/ld/band.h), and either its raw `values` or a place
# in a file. It also has each row's `loadings` on the axes of ancestry, and the `tapered_r2`.
make_band <- function(pointer, map, store, share, shrink = 1, loadings = matrix(0, length(map), 0),
                      tapered_r2 = 0) {
  band <- c(cpp_band_shape(pointer, map), list(loadings = loadings, tapered_r2 = tapered_r2))
  band <- c(band, store(band_bytes(band), share))
  if (is.null(band$file)) {
    band$values <- cpp_fill_band(pointer, map, shrink, workers("Measuring LD"))
  } else {
    band$file <- enc2native(band$file)
    cpp_write_band(pointer, map, shrink, band$file, band$offset, workers("Measuring LD"))
  }
  band
}

band_bytes <- function(band) 2 * sum(as.double(band$end - band$first))

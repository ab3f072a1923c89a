# Each layout has a `pattern` that some file in its folder matches, and a function to `open` the
# folder as a new_published().
published_layouts <- function() {
  list(
    list(pattern = "^ldblk_.*_chr[0-9]+[.]hdf5$|^snpinfo_mult_", open = open_prscs),
    list(pattern = "^LD_(with_blocks_)?chr[0-9]+[.]rds$", open = open_ldpred2),
    list(pattern = "^block[0-9]+[.]eigen[.]bin$", open = open_sbayesrc)
  )
}

# The variant columns of a `table` from a `file`, where they have these `names`. It must also have
# these columns of `frequencies`, and of `counts`.
published_variants <- function(table, file, names, frequencies, counts = NULL) {
  lacking <- setdiff(c(names, frequencies, counts), names(table))
  if (length(lacking) > 0) abort("'", file, "' has no column ", first_few(lacking), ".")
  table <- as.data.frame(table)
  require_of <- function(columns, kind, is_valid) {
    for (name in columns[!vapply(table[columns], \(x) is.numeric(x) && all(is_valid(x)), NA)]) {
      abort("'", file, "' may be damaged: its column ", name, " must hold ", kind, ".")
    }
  }
  require_of(frequencies, "frequencies", function(x) is.na(x) | (x >= 0 & x <= 1))
  require_of(counts, "a number in every row", function(x) !is.na(x) & abs(x) < 2^31)
  variants <- stats::setNames(table[names], variant_columns)
  naming_file(file, list2DF(matchable_columns(variants)[variant_columns]))
}

find_in <- function(folders, pattern) list.files(folders, pattern, full.names = TRUE)

# PRS-CS and PRS-CSx -------------------------------------------------------------------------------

# The folder of one population, or the one above that holds several.
open_prscs <- function(folder) {
  check_installed("hdf5r", "read the LD of PRS-CS")
  is_population <- length(find_in(folder, "[.]hdf5$")) > 0
  own <- if (is_population) find_in(folder, "^snpinfo_(1kg|ukbb)_")
  folders <- if (is_population) folder else Filter(dir.exists, find_in(folder, "^ldblk_"))
  panels <- unique(sub("^ldblk_(.*)_chr.*", "\\1", list.files(folders, "^ldblk_.*[.]hdf5$")))
  if (length(panels) != 1) {
    abort("'", folder, "' must hold the unpacked ldblk folders of one panel. Or give one of them.")
  }
  file <- c(own, find_in(c(folder, dirname(folder)), paste0("^snpinfo_mult_", panels)))[1]
  if (is.na(file)) abort("'", folder, "' has no snpinfo file, in it or beside it.")
  table <- read_text_table(file, text = c("SNP", "A1", "A2"))
  suffix <- upper_case(sub(".*_", "", basename(folders)))
  frequency <- if (length(own) > 0) "MAF" else paste0("FRQ_", suffix)
  flip <- if (length(own) == 0) paste0("FLP_", suffix)
  variants <- published_variants(table, file, c("SNP", "CHR", "BP", "A1", "A2"), frequency, flip)
  populations <- lapply(seq_along(folders), function(k) {
    freq <- table[[frequency[k]]]
    sign <- if (is.null(flip)) rep(1, nrow(table)) else table[[flip[k]]]
    new_population(replace(freq, freq == 0, NA), function(rows) {
      name <- paste0("ldblk_", panels, "_chr", variants$chr[rows[1]], ".hdf5")
      hdf5_blocks(file.path(folders[k], name), variants$id, sign)
    })
  })
  new_published(variants, stats::setNames(populations, basename(folders)))
}

# `sign` is -1 for the variants at which the file counts the other allele.
hdf5_blocks <- function(file, ids, sign) {
  with_file <- function(use) {
    opened <- hdf5r::H5File$new(file, mode = "r")
    on.exit(opened$close())
    use(opened)
  }
  read <- function(opened, group, name) {
    data <- opened[[paste0(group, "/", name)]]
    on.exit(data$close())
    if (prod(data$dims) > 0) data$read()
  }
  listed <- naming_file(file, with_file(function(opened) {
    groups <- paste0("blk_", seq_along(names(opened)))
    lapply(stats::setNames(nm = groups), read, opened = opened, name = "snplist")
  }))
  groups <- rep(names(listed), lengths(listed))
  rows <- split(match(unlist(listed), ids), factor(groups, unique(groups)))
  unname(Map(function(group, rows) {
    new_published_block(rows, file, function() {
      x <- as.matrix(with_file(function(opened) read(opened, group, "ldblk")))
      stats::cov2cor(x + t(x)) * tcrossprod(ifelse(sign[rows] %in% -1, -1, 1))
    })
  }, names(rows), rows))
}

# LDpred2 ------------------------------------------------------------------------------------------

open_ldpred2 <- function(folder) {
  check_installed("Matrix", "read the LD of LDpred2")
  pattern <- "^map(_hm3(_plus)?)?[.]rds$"
  file <- c(find_in(folder, pattern), find_in(dirname(folder), pattern))[1]
  if (is.na(file)) abort("'", folder, "' has no map.rds or map_hm3_plus.rds, in it or beside it.")
  map <- naming_file(file, as.data.frame(readRDS(file)))
  variants <- published_variants(map, file, c("rsid", "chr", "pos", "a1", "a0"), "af_UKBB")
  blocks <- function(rows) {
    chr <- variants$chr[rows[1]]
    files <- file.path(folder, paste0(c("LD_with_blocks_chr", "LD_chr"), chr, ".rds"))
    file <- files[which.max(file.exists(files))]
    list(new_published_block(which(variants$chr == chr), file, function() readRDS(file)))
  }
  new_published(variants, list(LDpred2 = new_population(map$af_UKBB, blocks)))
}

# SBayesRC and GCTB --------------------------------------------------------------------------------

open_sbayesrc <- function(folder) {
  file <- file.path(folder, "snp.info")
  table <- naming_file(file, read_text_table(file, text = c("ID", "A1", "A2")))
  variants <- published_variants(
    table, file, c("ID", "Chrom", "PhysPos", "A1", "A2"), "A1Freq", c("N", "Block")
  )
  members <- split(seq_len(nrow(table)), as.integer(table$Block))
  blocks <- function(rows) {
    lapply(as.character(unique(as.integer(table$Block[rows]))), function(block) {
      file <- file.path(folder, paste0("block", block, ".eigen.bin"))
      new_published_block(members[[block]], file, function() read_eigen_block(file))
    })
  }
  population <- new_population(table$A1Freq, blocks, stats::median(table$N))
  new_published(variants, list(SBayesRC = population))
}

# The variance of the components that the file leaves out goes back on the diagonal.
read_eigen_block <- function(file) {
  connection <- file(file, "rb")
  on.exit(close(connection))
  size <- as.double(readBin(connection, "integer", 2, size = 4, endian = "little"))
  if (!isTRUE(all(size > 0) && file.size(file) == 16 + 4 * size[2] * (size[1] + 1))) {
    abort("its size is not what its header says.")
  }
  check_memory(32 * size[1]^2, "One block of this LD reference")
  numbers <- function(count) readBin(connection, "double", count, size = 4, endian = "little")
  values <- numbers(2 + size[2])[-(1:2)]
  vectors <- matrix(numbers(prod(size)), size[1])
  x <- tcrossprod(vectors * rep(sqrt(pmax(values, 0)), each = size[1]))
  is_sound <- all(values != 0, abs(colSums(vectors^2) - 1) < 0.01, diag(x) < 1.01)
  if (!isTRUE(is_sound)) abort("it does not hold correlations.")
  x <- x / tcrossprod(sqrt(pmax(diag(x), 1)))
  diag(x) <- 1
  x
}

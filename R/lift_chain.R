# A chain file as `blocks` without gaps, and the `sizes` of the old build's chromosomes. A block
# takes the positions from `start` to `end` of `chr` to `new_start` and on, by `step`, on `new_chr`.
read_chain <- function(path) {
  check_string(path, "chain")
  lines <- trimws(read_text_lines(path))
  number <- which(nzchar(lines) & !startsWith(lines, "#"))
  fields <- strsplit(lines[number], "[ \t]+", perl = TRUE)
  refuse <- function(faulty, problem, at = seq_along(fields)) {
    if (!any(faulty)) {
      return(invisible())
    }
    abort(
      "'", path, "' is not a whole chain file: line ", number[at[which(faulty)[1]]], " ", problem,
      ". Pass one such as hg19ToHg38.over.chain.gz, or download it again."
    )
  }
  if (length(fields) == 0) abort("'", path, "' is empty. Pass a chain file.")
  width <- lengths(fields)
  words <- unlist(fields)
  offset <- cumsum(width) - width
  word <- function(k, at) words[offset[at] + k]
  whole <- function(k, at) {
    text <- word(k, at)
    refuse(!grepl("^[0-9]{1,10}$", text), "has a size that is not a whole number", at)
    as.double(text)
  }
  is_head <- word(1, seq_along(fields)) == "chain"
  refuse(!is_head[1], "does not begin with 'chain'")
  is_last <- c(is_head[-1], TRUE)
  shaped <- ifelse(is_head, width %in% 12:13 & !is_last, width == ifelse(is_last, 1, 3))
  refuse(!shaped, "has the wrong number of fields, or ends a chain too soon")

  heads <- which(is_head)
  rows <- which(!is_head)
  chain <- cumsum(is_head)[rows]
  size <- whole(1, rows)
  # One build's side of the blocks, from its five fields of the head and its field of gaps.
  side <- function(field, gap_field) {
    strand <- word(field + 2, heads)
    refuse(!strand %in% c("+", "-"), "has a strand that is neither + nor -", heads)
    bases <- whole(field + 1, heads)
    from <- whole(field + 3, heads)
    to <- whole(field + 4, heads)
    refuse(to > bases | bases >= .Machine$integer.max, "runs past its chromosome's end", heads)
    gap <- replace(numeric(length(rows)), !is_last[rows], whole(gap_field, rows[!is_last[rows]]))
    reached <- cumsum(size + gap)
    totals <- reached[is_last[rows]]
    refuse(diff(c(0, totals)) != to - from, "begins a chain whose blocks do not add up", heads)
    before <- reached - size - gap + (to - totals)[chain]
    reversed <- (strand == "-")[chain]
    list(
      name = word(field, heads), bases = bases, reversed = reversed,
      low = ifelse(reversed, bases[chain] - before - size, before) + 1
    )
  }
  old <- side(3, 2)
  new <- side(8, 3)
  for (build in list(old, new)) {
    differs <- build$bases != build$bases[match(build$name, build$name)]
    refuse(differs, "gives a chromosome a second length", heads)
  }
  reversed <- old$reversed != new$reversed
  blocks <- list2DF(list(
    chr = old$name[chain], start = as.integer(old$low), end = as.integer(old$low + size - 1),
    new_chr = as_chromosome(new$name)[chain],
    new_start = as.integer(new$low + reversed * (size - 1)), step = 1L - 2L * reversed
  ))
  list(
    blocks = blocks[size > 0, ], from = chain_build(old), to = chain_build(new),
    sizes = stats::setNames(old$bases, old$name)[!duplicated(old$name)]
  )
}

# The length of chromosome 1 tells the human builds apart.
chain_build <- function(side) {
  lengths <- c(GRCh38 = 248956422, GRCh37 = 249250621, NCBI36 = 247249719, NCBI35 = 245522847)
  names(lengths)[match(side$bases[match("1", plain_chromosome(side$name))], lengths)]
}

# The old build, cut wherever a block starts or ends. From each `edge` to the next lies one `block`,
# or NA for none and 0 for several. `first` counts the edges before each chromosome.
chain_stretches <- function(chain) {
  blocks <- chain$blocks
  chr <- rep(match(blocks$chr, names(chain$sizes)), 2)
  edge <- c(blocks$start, blocks$end + 1L)
  change <- rep(c(1, -1), each = nrow(blocks))
  sorted <- order(chr, edge)
  depth <- cumsum(change[sorted])
  # Where one block is open, the sum of the numbers of the open blocks is its own.
  block <- cumsum((change * seq_len(nrow(blocks)))[sorted])
  list(
    first = c(0L, cumsum(tabulate(chr, length(chain$sizes)))), edge = edge[sorted],
    block = as.integer(ifelse(depth == 1, block, ifelse(depth == 0, NA, 0)))
  )
}

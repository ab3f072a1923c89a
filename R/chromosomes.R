# The spellings themselves are known to src/genotypes/chromosomes.cpp alone.
spell_chromosomes <- function(names) cpp_spell_chromosomes(id_text(names))

as_chromosome <- function(x) convert_distinct(x, function(x) spell_chromosomes(as_text(x))$label)

plain_chromosome <- function(name) spell_chromosomes(name)$name

# Common spellings for two sets of chromosome names. PLINK's 23 to 26 are read as X, Y and MT only
# where neither set shows that they are autosomes, as they are in cattle or dogs.
common_chromosomes <- function(ours, theirs) {
  sets <- lapply(list(ours = ours, theirs = theirs), plain_chromosome)
  human <- function(names) !any(names %in% 27:99) && !all(c("23", "X") %in% names)
  if (!human(sets$ours) || !human(sets$theirs)) {
    return(sets)
  }
  lapply(sets, function(names) spell_chromosomes(names)$key)
}

names_par <- function(names) spell_chromosomes(names)$is_par

# For each of a source's chromosomes, "X", "Y" or "MT", or NA if everyone has two.
haploid_chromosomes <- function(names) {
  kinds <- common_chromosomes(character(), names)$theirs
  replace(kinds, !kinds %in% c("X", "Y", "MT") | names_par(names), NA)
}

# Numbers the chromosomes of `chr`, and those of the source, alike. NA has no counterpart.
chromosome_codes <- function(chr, source) {
  spellings <- distinct_values(chr)
  sets <- common_chromosomes(spellings, cpp_source_chromosomes(source))
  code <- function(names) match(names, sets$theirs, incomparables = NA)
  list(ours = code(sets$ours)[data.table::chmatch(chr, spellings)], theirs = code(sets$theirs))
}

# What a panel, a cohort or a GWAS is like is judged from a sample of its people and of its
# variants, the probes. The files on ancestry build on this one, and those on LD on them.

# Fewer than this say nothing, and more than that add nothing.
min_probes <- 100
max_probes <- 20000

# More people than this add little to axes or to LD, and cost time in proportion.
max_panel_people <- 4000

# A smaller group's frequencies would say little, and too much about its members.
min_group_people <- 20

# A panel measures a variant under this frequency poorly, and many studies leave it out.
is_rare <- function(freq) pmin(freq, 1 - freq) < 0.01

is_well_called <- function(called, people) 2 * called >= people

# The SDs above chance at which a pattern is believed. Noise passes it once in a billion tries.
beyond_chance <- 6

# Variants this many bases apart are taken as unlinked, unless their LD shows otherwise.
longest_ld <- 1e7

# The mean of some squares, in a way that the largest do not move.
typical_variance <- function(squares) stats::median(squares) / stats::qchisq(0.5, 1)

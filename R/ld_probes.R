# What a panel or a GWAS is like is judged from a sample of its variants, the probes.

# Fewer than this say nothing, and more than that add nothing.
min_probes <- 100
max_probes <- 20000

# A panel measures a variant under this frequency poorly, and many studies leave it out.
is_rare <- function(freq) pmin(freq, 1 - freq) < 0.01

# The SDs above chance at which a pattern is believed. Noise passes it once in a billion tries.
beyond_chance <- 6

# Writes the files that the tests generate as inputs for genotypes.cpp, in a folder for each kind.
# Checksums would stop mutations from reaching the parsers, so most come decompressed as well.
corpus <- commandArgs(trailingOnly = TRUE)[1]
helpers <- new.env(parent = asNamespace("pgsbayes"))
for (name in c("setup", "genotypes")) {
  sys.source(sprintf("tests/testthat/helper-%s.R", name), helpers)
}

decompressed <- function(path) {
  connection <- gzfile(path, "rb")
  on.exit(close(connection))
  readBin(connection, "raw", 1e6)
}

write_seed <- function(kind, letter, files) {
  dir.create(file.path(corpus, kind), showWarnings = FALSE, recursive = TRUE)
  bytes <- c(charToRaw(letter), unlist(lapply(files, \(file) c(charToRaw("\n--file--\n"), file))))
  writeBin(bytes, tempfile("seed", file.path(corpus, kind)))
}

write_seeds <- function(main) {
  part <- pgsbayes::open_genotypes(main)$parts[[1]]
  files <- lapply(unname(part$files), helpers$read_bytes)
  if (part$format %in% c("bed", "pgen")) write_seed("plink", substr(part$format, 1, 1), files)
  if (part$format == "bgen") write_seed("bgen", "g", files)
  if (part$format != "vcf") {
    return(invisible())
  }
  write_seed(if (endsWith(main, ".bcf")) "bcf" else "vcf", "v", list(decompressed(main)))
  if (files[[1]][1] == 0x1f) write_seed("compressed", "v", files)
  if (files[[1]][4] != 4) {
    return(invisible())
  }
  for (ending in c(".csi", if (endsWith(main, ".gz")) ".tbi")) {
    helpers$bcftools("index", if (ending == ".tbi") "-t", main)
    write_seed("index", "v", c(files, list(decompressed(paste0(main, ending)))))
  }
}

set.seed(1)
unusual <- helpers$small_vcf(
  "X 1000 a A G . GT:DS 1:0.9 0/1:1e0", "X 3000 b A G,T . GT:GP 2:0,0,1 0/1:0,1,0,0,0,0",
  "X 4000 . A <NON_REF> END=9000 GT:GQ 0:0 0/0:30", "Y 5 c A . . GT 0 0/0/0",
  frame = globalenv()
)
for (people in c(3, 70)) {
  dir <- tempfile()
  dir.create(dir)
  for (main in helpers$write_every_format(dir, people, sites = 6)) write_seeds(main)
}
for (main in c(unusual, helpers$as_bcf(unusual))) write_seeds(main)
write_seeds(helpers$without_compression(helpers$convert(
  helpers$small_vcf("MT 1 a A G . GT 1 0", "1 2 b A G . GT 0|1 .", frame = globalenv()),
  "haploid", ".bgen", "--export", "bgen-1.2", "bits=5"
)))
helpers$run_tool("zstd", "-q", unusual)
write_seed("compressed", "v", list(helpers$read_bytes(paste0(unusual, ".zst"))))

text_seed <- function(kind, letter, ...) {
  write_seed(kind, letter, list(charToRaw(paste0(c(...), "\n", collapse = ""))))
}
text_seed(
  "vcf", "v", helpers$vcf_header("p"), gsub(" ", "\t", c(
    "1 900 . A <*> . . . GT:GQ:LEN 0/0:9:200", "1 2000 a CAT CGT,C . . . GT:AD:DP:GQ 0/0:0,0,0:0:0",
    "X 3000 rs1;rs2 A G . . . GT:HDS 1:0.9"
  ))
)
text_seed(
  "consumer", "c", "# rsid\tchromosome\tposition\tgenotype", "rs1\t1\t1001\tAG", "i2\t1\t1001\t--",
  "rs3\tX\t5000\tD", "rs4\t--\t--\tTT"
)
text_seed("consumer", "c", "rsid chr pos allele1 allele2", "rs1 24 7 A A", "rs2 25 9 0 0")
text_seed("consumer", "c", "RSID,CHROMOSOME,POSITION,RESULT\r", '"rs1","XY","101","CA"\r')

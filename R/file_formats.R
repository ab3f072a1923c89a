#' File formats for summary statistics and weights
#'
#' What [read_sumstats()] and [read_scorefile()] accept, and the rules by which they read it.
#' Columns are recognised by name, in any order, letter case and punctuation, and with a number or
#' a qualifier, as in `[1]CHROM` or `Beta (SD units)`. So a table need not come from one of the
#' tools below. `columns =` overrides any choice.
#'
#' @section GWAS tools:
#' | layout | effect allele | particulars |
#' | --- | --- | --- |
#' | GWAS-SSF | `effect_allele` | 25 is MT; positions are shifted if `FILE-meta.yaml` says 0-based |
#' | older GWAS Catalog | `effect_allele` | the `hm_` columns stand in if the authors' are empty |
#' | GWAS-VCF | `ALT` | `ES`, `SE`, `EZ`, `LP`, `AF`, `SS`, `NC`, `SI`; cases from `##SAMPLE` |
#' | PLINK 1 | `A1` | additive rows only; SE from `STAT` or `CHISQ`; `.qassoc` has no allele |
#' | PLINK 2 | `A1` | the other allele is the omitted one; `UNFINISHED` fits are kept |
#' | REGENIE | `ALLELE1` | `GENPOS` is the position; `TEST_FAIL` marks failed fits |
#' | REGENIE `--htp` | `Alt` | the estimate and SE in `Info`; additive rows only |
#' | SAIGE | `Allele2` | `Tstat` is not a z value |
#' | BOLT-LMM | `ALLELE1` | `BP` is the position |
#' | fastGWA, GCTA `.ma`, MTAG | `A1` | `CONVERGE` marks failed fits |
#' | METAL | `Allele1` | `Weight` is the sample size; `log(P)` is to base 10 |
#' | GWAMA | `reference_allele` | SE from the interval, since `OR_se` is not that of the log |
#' | GEMMA | `allele1` | `n_miss` is not the sample size |
#' | SNPTEST | `alleleB` | the additive test; the frequency comes from the genotype counts |
#' | RVTESTS | `ALT` | SE is 1 / `SQRT_V_STAT` where absent |
#' | EPACTS | ALT in `MARKER_ID` | |
#' | LDSC | `A1` | z and n only; a `FRQ` that never passes 0.5 is a minor allele frequency |
#' | PGC | `A1` | cases and controls from the names `FRQ_A_n` and `FRQ_U_n`; `Neff_half` doubled |
#' | FinnGen | `alt` | `maf` in early releases is the frequency of `alt` |
#' | Neale lab | ALT in `variant` | the frequency comes from `minor_AF` or `AC` |
#' | MVP | `ea` | SE from `ci`; `r2` is the imputation quality |
#' | Pan-UKB | `alt` | choose an ancestry; older files' p-values are natural logs |
#' | LDpred | `REF` | |
#' | GTEx | ALT in `variant_id` | `slope` is the effect |
#' | Hail | the second of `alleles` | |
#'
#' Linear models of a binary trait (BOLT-LMM, Neale lab) give effects, and so scores, on the 0/1
#' scale. The result's `trait` attribute says `"linear"`.
#'
#' @section The effect allele:
#' The first rule that applies decides, and the message names it.
#'
#' 1. `columns = c(effect_allele = )`.
#' 2. A name that says so: `effect_allele`, `EA`, `tested_allele`, `coded_allele`; or
#'    `risk_allele`, where there is no allele 1 or ALT.
#' 3. An effect that is named after an allele, such as `OR_A1` or `beta_A2`.
#' 4. The tool's own rule, above.
#' 5. A reference allele beside an "other" allele.
#' 6. Convention: allele 1, allele B, ALT or the minor allele. Matching then stops if the
#'    frequencies run against those of the genotypes.
#'
#' The reader stops, and shows the `columns =` to pass, where the header cannot tell:
#'
#' * It begins `SNP CHR BP A1 A2`, with nothing else to go by. MungeSumstats means `A2` by this.
#' * Convention points to one allele, and a frequency or risk allele column to another.
#' * The alleles appear only inside an ID such as `1:123:A:G`.
#' * There are several traits or ancestries. After `columns = c(beta = "beta_EUR")`, the SE,
#'   frequency, p-value and flags with the same suffix or prefix follow.
#'
#' Bases are put in upper case, and the codes 1 to 4 become A, C, G and T. Other labels, such as 1/2
#' or D/d, stay as they are. Positions, and a missing other allele, are taken from IDs that hold
#' them. An rsID is preferred to other IDs, which fill its gaps. One cell may hold a position
#' (`chr1:1,234`), an interval (`1.1-1.3`), or two values under a header such as `EA/NEA`,
#' `Beta (SE)` or `OR (95% CI)`.
#'
#' @section Effects, errors and sample sizes:
#' * Odds and hazard ratios become logs.
#' * A missing SE comes from a 95% interval, z, chi-square or two-sided p-value, in that order, by
#'   the normal distribution. P-values are read as logs, so `1e-500` is exact.
#' * A direction of `+` or `-` and a p-value give z.
#' * With only z and n, `se` is 1 / sqrt(2f(1 - f)(n + z^2)) and `beta` is z times `se`, in standard
#'   deviations of the trait. Without a frequency f, rows are marked `per_sd`, and the frequencies
#'   of the genotypes convert them later.
#' * `n` is the file's effective sample size, else 4 / (1 / cases + 1 / controls), else its total.
#' * A frequency that is named after the other allele is reversed. Those of cases and controls are
#'   pooled. A "MAF" that often passes 0.5 is the frequency of the effect allele.
#' * Rare and low-confidence variants are read. [read_sumstats()] lists the rows that are not.
#'
#' @section A table that contradicts itself:
#' The columns are held against one another before any row is left out, in files and data frames
#' alike. The message says what was changed, and an error names the `columns =` that settles it.
#'
#' * Ratios under `beta` or `weight`, and logs under `OR`, are converted if the other columns show
#'   it. If only the values do, that is an error.
#' * The ratio's own SE under `SE`, or the log's under `OR_se`, is converted if the tests show it.
#' * Where the SE, interval, z and p differ by more than genomic control could explain, an SE that
#'   another column bears out wins. If there is none, that is an error.
#' * An effect, ratio, interval, z or direction with the opposite sign to the others is an error.
#' * So are -log10 p-values under `P`, and plain ones under `LOG10P`.
#' * An SE that was rounded to 0 comes from the tests.
#' * A sample size that the SEs of log odds rule out is an error, or is passed over if the tests
#'   bear out the SEs. An effective size that the counts and SEs show to be a half is doubled.
#'
#' The smallest p-values may be written as 0, as `<0.0001` or as a floor. If such a row has no SE,
#' it gets one from its frequency and sample size, on the scale of the other rows. Where that cannot
#' be done, and these rows hold over 5% of the signal, the table is refused. So is one whose largest
#' effects have no test at all, or that loses an autosome or a quarter of its signal to faults.
#'
#' @section Scoring files:
#' | layout | particulars |
#' | --- | --- |
#' | PGS Catalog 1 and 2 | `effect_weight`, else the log of `OR` or `HR`; `dosage_0_weight` to 2 |
#' | harmonised | both sets of positions are kept; `hm_rsID` and `hm_inferOtherAllele` fill gaps |
#' | combined | a score for each `accession`; `effect_type` marks dominant and recessive weights |
#' | PLINK `--score` | an ID, an allele and one or more weights, with or without a header |
#' | PRS-CS | chromosome, ID, position, effect allele, other allele and weight, with no header |
#' | LDAK | the columns after `Centre`, less the samplings; `Centre` gives the frequency |
#' | GCTB, SBayesRC | `A1Effect` or `BETA` |
#' | LDpred2, COJO | a column such as `beta_auto` or `bJ`, in place of the GWAS's effect |
#' | others | a column such as `weight` or `beta` |
#'
#' Weights that look like ratios become logs if `weight_type` is OR or HR, and stay if it says beta
#' or log. A weight that is not a number is an error. A file that lacks over 1% of the rows that its
#' header counts is read, but [pgs_score()] takes it only with a lower `min_overlap`, unless it is
#' one chromosome other than the first.
#'
#' @section Text:
#' Files are UTF-8 or UTF-16 text, plain or in gzip, bgzip, zstd, bzip2, xz or zip. A compressed
#' file is unpacked into R's temporary folder, which `TMPDIR` sets. Save a workbook as CSV. These
#' all give the same result, in any locale:
#'
#' * tabs, commas, semicolons, bars or runs of spaces, which may differ between header and rows;
#' * decimal commas, thousands separators in positions and counts, and percentages;
#' * Windows and old Mac line ends, a byte-order mark, quotes, padding and R's row numbers;
#' * blank rows, `#` comments, a title above the header, and a header that is repeated below.
#'
#' Missing values are empty fields, `.`, `NA`, `#NA`, `N/A`, `NaN`, `NULL` and the like.
#'
#' A truncated or corrupt archive, a ragged row, an empty file and an HTML page are errors. So is a
#' column of which over 5% is not numbers, or over half is out of range, and a plain file that shows
#' a cut in its last row.
#'
#' @name file_formats
#' @aliases dialects
NULL

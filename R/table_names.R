# A column's role is found from its key: its name in lower case, with only letters and digits.
# Each role lists patterns for the whole key, best first.

one_of <- function(...) paste0("(", paste(c(...), collapse = "|"), ")")

# Alleles as headers label them. Which of them is the effect allele is settled later.
allele_words <- c(
  effect_allele = one_of(
    "(effect|eff|effective|tested|test|coded|code|assessed|counted)all(ele)?",
    "ea", "a1effectallele", "effectallelea1", "alleleeffect", "effectalleleea"
  ),
  other_allele = one_of(
    "(other|oth|non?(effect|eff|tested|coded|risk)|dec|baseline|neutral)all(ele)?",
    "nea", "oa", "nonea", "omitted", "ax", "alleleother", "otherallelea2"
  ),
  risk = "(risk|inc|increasing)all(ele)?",
  a1 = "((a|al|all|allele|nt)1|refa)", a2 = "(a|al|all|allele|nt)2", a0 = "(a|allele)0",
  allele_a = "allelea", allele_b = "alleleb",
  ref = "ref(erence)?(allele)?", alt = "(alt(ernate|ernative)?(allele)?|alt1)",
  minor = "minor(allele)?", major = "major(allele)?", allele = "allele"
)

freq_word <- "(af|fr|frq|freq|frequency|allelefreq(uency)?)"
beta_word <- "(beta|effect|effects|eff|effsize|effectsize)"
ratio_word <- "(or|oddsratio|hr|hazardratio)"
se_word <- "(se|stderr|stderror|standarderror|sderr)"
p_word <- "p(v|val|value)?"
build_word <- "((b|hg|grch|build)(18|19|36|37|38))+"
case_word <- "(cases?|cas)"
control_word <- "(controls?|ctrls?|con)"
count_word <- "(n|num|total|ntotal|totaln)"

either_order <- function(a, b) one_of(paste0(a, b), paste0(b, a))

tied_roles <- function(prefix, word) {
  patterns <- lapply(allele_words, either_order, word)
  stats::setNames(patterns, paste0(prefix, names(allele_words)))
}

limit_pattern <- function(word, letter) {
  stem <- paste0(one_of(ratio_word, "beta", "effect"), "?")
  one_of(
    paste0(stem, "(95|ci|95ci|ci95|conf)?", word, "(95|ci|95ci|ci95|limit|bound)?", stem),
    paste0(stem, either_order(letter, "(95|ci|95ci|ci95|cl|cl95)"))
  )
}

column_roles <- c(
  list(
    id = c(
      "rsids?", "rs(number|num|no|name)?", "(snp|dbsnp)(rs|rsid)", "snp(id|name|s)?", "dbsnp(id)?",
      "marker(name|id)?", "variant(id|name)?", "(var|s)?id", "predictor", "name", "hmrsid",
      "cptid|uniqid|chrpos(id|refalt|a1a2)|snptestid|legendid|alternateids"
    ),
    chr = c(
      "chr(om|omosome)?(name|id|num|number)?", either_order("chr(om|c|omosome)?", build_word)
    ),
    pos = c(
      "(chr)?bp|basepair(location|position)?|(pos|position)bp|bppos(ition)?",
      "pos|position|(chr|chrom|chromosome|phys|physical|snp|genomic)pos(ition)?|ps",
      either_order("(pos|position|bp)", build_word), "(pos|position|bp)(19|37|38)",
      "beg|begin|genpos"
    ),
    alt_chr = "altchr|hmchr(om)?", alt_pos = "altpos|hmpos", alt_reversed = "altreversed"
  ),
  as.list(allele_words),
  list(
    beta = c(
      "regeniebeta", "beta|betahat",
      "b|es|effect|effects|effectsize|effsize|estimate|effectestimate|effectbeta",
      paste0("(log|ln)", one_of(ratio_word, "odds")), ".*frequentistadd.*beta1(add.*)?",
      "est|slope|coef(ficient)?"
    ),
    odds_ratio = c(ratio_word, "rr|riskratio"),
    se = c(
      "regeniese", se_word,
      either_order(se_word, one_of(beta_word, "b", "(log|ln)(or|hr|odds|oddsratio)")),
      ".*frequentistadd.*se1(add.*)?", "se(d?gc|a[12]|alt)",
      either_order(se_word, "(est|estimate|slope|coef(ficient)?)")
    ),
    ratio_se = either_order(se_word, ratio_word), root_information = "sqrtvstat",
    variance = "varbeta|betavar",
    ci_lower = limit_pattern("(low|lower|lo)", "l"),
    ci_upper = limit_pattern("(up|upper|hi|high)", "u"),
    z = c("z(score|stat|statistic|val|value)?|ez", "t(orz)?(stat|statistic|value)"),
    chisq = "chisq|chi2|chisquared?", direction = "(effect)?(direction|dir|sign)",
    p = c(
      p_word, "pboltlmminf|pwald|pvaluenospa|.*frequentistadd.*pvalue",
      "pboltlmm|plrt|pscore|plinreg|pvalueassociation|pdgc|pgc|scorepval|pvalnominal"
    ),
    log10_p = paste0("(neg|minus|m|n)?log(10)?", p_word, "|lp|", p_word, "(neg|minus)?log10"),
    log_p = "naturallogp",
    n = c(
      "n|ss|obsct|nobs|samplesize|n(um)?samples?|(total|tot)(n|samplesize)|ntot(al)?|nsum",
      "ncompletesamples|ninformative|nanaly[sz]ed|nmiss|ns|alltotal|nind|nindividuals"
    ),
    n_effective = "neff(ective)?|effectiven|effn|effectivesamplesize",
    n_effective_half = "neffhalf|neffdiv2",
    n_cases = c(either_order(count_word, case_word), "nca|nc|cases|casect"),
    n_controls = c(either_order(count_word, control_word), "nco|controls|ctrlct"),
    freq = c(
      "eaf|caf|allelefrequencyeffect|eafreq|eafukb|eafhrc|eafhapmapceu|freqtestedalleleinhrs",
      either_order("(effect|eff|coded|tested)", freq_word),
      paste0("(all|pooled|meta|allmeta)?", freq_word)
    ),
    maf = c("(all|imp)?maf", either_order("minor(allele)?", freq_word)),
    freq_cases = c(either_order("(e?af|frq|freq)", case_word), "frqa[0-9]{2,}|fa|fcas|a1casefreq"),
    freq_controls = c(
      either_order("(e?af|frq|freq)", control_word), "frqu[0-9]*|fu|fcon|a1ctrlfreq"
    ),
    count_aa = "allaa", count_ab = "allab", count_bb = "allbb",
    info = c(
      "info(score)?|imp(utation)?(info|quality|score|r2|rsq)|si", "(mach|minimac|d)r2|rsq|r2hat"
    ),
    test = c("test", "model"),
    error = "errcode", extra = "extra", converged = "converge|isspaconverge",
    low_confidence = "lowconfidence(variant)?", provisional_ref = "provisionalref",
    trait = "trait|phenotype|pheno", per_sd = "persd",
    weight = c("effectweight", "weights?|wt|w|posteriormean|postmean|ldpred(inf)?beta|score"),
    post_sd = "postsd", marginal = "marginal", description = "variantdescription",
    inferred_allele = "hminferotherallele", weight_type = "weighttype",
    effect_type = "effecttype|inheritance(model)?|geneticmodel|mode(ofinheritance)?",
    score_name = "accession|(pgs|prs|score)(id|name)",
    is_dominant = "isdominant", is_recessive = "isrecessive", is_haplotype = "ishaplotype",
    is_diplotype = "isdiplotype", is_interaction = "isinteraction",
    dosage_0_weight = "dosage0weight", dosage_1_weight = "dosage1weight",
    dosage_2_weight = "dosage2weight"
  ),
  tied_roles("freq_", freq_word), tied_roles("beta_", beta_word), tied_roles("ratio_", ratio_word)
)
column_roles$freq_a1 <- c(column_roles$freq_a1, "(af|frq|freq)1(hapmap)?|eafa1|freqallele1.*")
column_roles$freq_a2 <- c(column_roles$freq_a2, "(af|frq|freq)2")
column_roles$freq_risk <- c(column_roles$freq_risk, "raf", either_order("risk", freq_word))
column_roles$freq_alt <- c(column_roles$freq_alt, "aaf|altfreqs|pooledaltaf")

# One pattern for them all, with a group for each.
role_groups <- paste0("(", gsub("(", "(?:", unlist(column_roles), fixed = TRUE), ")")
role_pattern <- paste0("^(?:", paste(role_groups, collapse = "|"), ")$")
pattern_roles <- rep(names(column_roles), lengths(column_roles))

# Three names would lose their meaning with their punctuation.
special_keys <- c(n_miss = "nmissing", log_p = "naturallogp", "rs#" = "rsid")

column_key <- function(names) {
  names <- without_number(lower_case(trimws(valid_text(names))))
  # Any other letter beyond ASCII must not leave the rest to spell a known name.
  names <- gsub("(?![a-z])\\p{L}", "q", gsub("\u03b2", "beta", names), perl = TRUE)
  # read.table() turns #CHROM into X.CHROM.
  keys <- gsub("^x[.]|[^a-z0-9]", "", names, perl = TRUE)
  special <- names %in% names(special_keys)
  replace(keys, special, special_keys[names[special]])
}

# bcftools numbers its columns as [1]CHROM, and people as 1. SNP.
without_number <- function(names) {
  sub("^#? *(\\[\\d+\\]|\\d{1,2}[.:)] *)(?=[A-Za-z])", "", names, perl = TRUE)
}

# A name such as "P (corrected)" has the role of its first part, if no other column has a claim to
# that and the brackets do not make it another quantity. Of "A2 (effect)" the brackets decide.
unqualified_keys <- function(names, keys) {
  role_of_key <- function(keys) pattern_roles[match_keys(keys)]
  role <- role_of_key(keys)
  # Its key would make "A2 (effect)" the effect of A2.
  role[grepl("^beta_", role) & matches("[([] *effect", names)] <- NA
  open <- which(is.na(role) & nzchar(keys) & without_brackets(names) != names)
  bare <- column_key(without_brackets(names[open]))
  note <- sub("^.+?[(\\[]", "", valid_text(names[open]), perl = TRUE)
  another <- "het|stud|cohort|case|control|other|non|fdr|miss|adj|cm\\b|[mk]b\\b|%|log.?10|-log"
  bare[matches(another, note) | grepl(paste0("^", freq_word, "$"), bare)] <- ""
  sides <- c("effect_allele", "other_allele")
  is_label <- role_of(without_brackets(names[open])) %in% setdiff(names(allele_words), sides)
  said <- sub("(allele)?$", "allele", column_key(note))
  bare[is_label] <- ifelse(role_of_key(said) %in% sides, said, "")[is_label]
  claim <- role_of_key(bare)
  alone <- !is.na(claim) & !claim %in% c(role, claim[duplicated(claim)])
  replace(keys, open[alone], bare[alone])
}

without_brackets <- function(names) sub("(?<=.)[(\\[].*", "", valid_text(names), perl = TRUE)

# The first pattern that each key matches, so that a lower number is a better name.
match_keys <- function(keys) {
  if (length(keys) == 0) {
    return(integer())
  }
  # Compiling it to machine code would take far longer than a header's few matches.
  old <- options(PCRE_use_JIT = FALSE)
  on.exit(options(old))
  distinct <- unique(keys)
  found <- regexpr(role_pattern, distinct, perl = TRUE)
  replace(max.col(attr(found, "capture.start"), "first"), found < 0, NA)[match(keys, distinct)]
}

role_of <- function(names) pattern_roles[match_keys(column_key(names))]

# A tool is known by keys that its header always has. `effect` is the role of its effect allele,
# `roles` gives the keys that it uses in a way of its own, with NA for those to pass over, and
# `scale` is that of its effects.
dialect <- function(name, keys, effect = NULL, roles = NULL, scale = NULL) {
  list(name = name, keys = paste0("^(", keys, ")$"), effect = effect, roles = roles, scale = scale)
}

# For a quantitative trait, REGENIE's --htp counts everyone as a case.
htp_roles <- c(numcases = "n", numcontrols = NA)

dialects <- list(
  dialect("GWAS-VCF", c("filter", "alt", "es.*|ez.*"), "alt"),
  dialect("PLINK 2", c("a1", "obsct", "tstat|torfstat"), "a1", scale = "linear"),
  dialect("PLINK 2", c("a1", "obsct", "zstat|zorfstat|firth"), "a1", scale = "log_odds"),
  dialect("PLINK 2", c("a1", "obsct"), "a1"),
  dialect("GEMMA", c("allele1", "allele0", "ps"), "a1", c(nmiss = NA, nmis = NA), "linear"),
  dialect("PLINK 1", c("a1", "nmiss", "stat"), "a1", c(stat = "z")),
  dialect("PLINK 1", c("a1", "fa", "fu"), "a1"),
  dialect("PLINK 1", c("a1", "pr", "q", "i"), "a1", c(n = NA)),
  dialect("MTAG", c("a1", "mtagbeta"), "a1"),
  dialect("REGENIE", c("allele1", "allele0", "log10p"), "a1"),
  dialect("BOLT-LMM", c("allele1", "allele0", "pboltlmm.*|plinreg"), "a1", scale = "linear"),
  dialect("REGENIE", c("alt", "lcieffect", "numcases", "regeniebeta"), "alt", scale = "log_odds"),
  dialect("REGENIE", c("alt", "lcieffect", "numcases", "regeniese"), "alt", htp_roles, "linear"),
  dialect("REGENIE", c("alt", "lcieffect", "numcases"), "alt"),
  dialect("SAIGE", c("allele2", "a[cf]allele2|pvaluena|isspa.*|tstat"), "a2", c(tstat = NA)),
  dialect("fastGWA", c("a1", "a2", "af1", "pnospa"), "a1", scale = "log_odds"),
  dialect("fastGWA", c("a1", "a2", "af1"), "a1"),
  dialect("METAL", c("allele1", "allele2", "direction|markername|zscore"), "a1", c(weight = "n")),
  dialect("GWAMA", c("referenceallele", "otherallele", "rsnumber"), "ref"),
  dialect(
    "SNPTEST", c("alleleb", ".*frequentist.*"), "allele_b",
    c(allor = NA, allorlower = NA, allorupper = NA)
  ),
  dialect("RVTESTS", c("alt", "ninformative"), "alt"),
  dialect("EPACTS", c("markerid", "ns", "callrate"), "alt"),
  dialect("PGC", c("a1", "frqu[0-9]+|ngt|fcon"), "a1"),
  dialect("FinnGen", c("alt", "sebeta", "nearestgenes|rsids"), "alt", c(maf = "freq_alt")),
  dialect("Neale lab", c("variant", "minorallele", "ncompletesamples"), "alt", NULL, "linear"),
  dialect("Neale lab", c("variant", "ac", "ytx"), "alt", c(ac = "allele_count"), "linear"),
  dialect("MVP", c("ea", "numsamples", "r2", "qpval"), roles = c(r2 = "info")),
  dialect("GTEx", c("variantid", "slope", "pvalnominal"), "alt", scale = "linear"),
  dialect("Pan-UKB", c("alt", "lowconfidence(afr|amr|csa|eas|eur|mid)"), "alt"),
  dialect("LDpred", c("snpid", "ref", "alt", "reffrq"), "ref"),
  dialect("GCTB", c("name", "a1frq", "a1effect"), "a1", c(id = NA)),
  dialect("SBayesRC", c("a1", "pip", "betalast"), "a1"),
  dialect("LDAK", c("predictor", "a1", "cent(re|er)"), "a1", c(centre = "mean_dosage"))
)

find_dialect <- function(keys) {
  lacks <- function(pattern) !any(grepl(pattern, keys, perl = TRUE))
  Find(function(dialect) is.null(Find(lacks, dialect$keys)), dialects)
}

# Their effects are posterior means.
is_fitted <- function(dialect) isTRUE(dialect$name %in% c("GCTB", "SBayesRC", "LDAK"))

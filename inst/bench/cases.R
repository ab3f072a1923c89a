# The cases of all.R, by group. Labels give the larger size, as people x variants. The smaller has
# a tenth of whichever is multiplied by `k`.

plink_score <- peer(
  "plink2", plink2(arguments), "plink2", arguments <- score_arguments(weights, path)
)

matrix_product <- peer("`%*%`", dosages %*% weights$weight[match(colnames(dosages), weights$id)])

cases <- list()

cases$score <- list(
  case(
    weights <- weights_for(path <- random_cohort(50000, 2e5 * k)),
    ".bed, 50,000 x 200,000" = pgs_score(weights, path),
    "... with intervals" = pgs_score(cbind(weights, post_sd = 0.1), path),
    "... on the AVX2 kernel" = c(pgsbayes:::cpp_limit_simd(1), pgs_score(weights, path)),
    "... on the portable kernel" = c(pgsbayes:::cpp_limit_simd(0), pgs_score(weights, path)),
    peer = plink_score, before = set_cached(path)
  )
)

cases$shapes <- list(
  case(
    weights <- weights_for(path <- random_cohort(500, 1e6 * k)),
    "500 x 1 million" = pgs_score(weights, path),
    peer = plink_score
  ),
  case(
    weights <- weights_for(path <- random_cohort(5e5 * k, 5000)),
    "500,000 x 5,000" = pgs_score(weights, path),
    "... with intervals" = pgs_score(cbind(weights, post_sd = 0.1), path),
    peer = plink_score, before = set_cached(path)
  ),
  case(
    weights <- weights_for(path <- random_cohort(50000, 2e5 * k), 300),
    "300 weights, out of 50,000 x 200,000" = pgs_score(weights, path),
    peer = plink_score
  ),
  case(
    weights <- weights_for(path <- random_cohort(5e5 * k, 5000), 10),
    "10 weights, out of 500,000 x 5,000" = pgs_score(weights, path),
    peer = plink_score
  ),
  case(
    weights <- weights_for(path <- random_cohort(1, 1e6 * k)),
    "1 x 1 million" = pgs_score(weights, path),
    peer = plink_score
  )
)

cases$untuned <- list(
  case(
    {
      weights <- weights_for(path <- random_cohort(20000, 1e5 * k))
      shuffled <- weights[sample(nrow(weights)), ]
      scorefile <- tempfile()
      write_scorefile(weights, scorefile)
      files <- by_chromosome(path)
    },
    "20,000 x 100,000" = pgs_score(weights, path),
    "... unsorted weights" = pgs_score(shuffled, path),
    "... weights from a scoring file" = pgs_score(scorefile, path),
    "... a file for each chromosome" = pgs_score(weights, files),
    peer = plink_score, before = set_cached(path)
  ),
  case(
    weights <- weights_for(path <- random_cohort(20000, 1e5 * k)),
    "... cold cache" = pgs_score(weights, path),
    peer = plink_score, before = set_cached(path, FALSE)
  ),
  case(
    weights <- weights_for(path <- random_cohort(20000, 1e5 * k, missing = 0.2)),
    "... 20% missing calls" = pgs_score(weights, path),
    peer = plink_score, before = set_cached(path)
  ),
  case(
    weights <- weights_for(path <- random_cohort(20000, 1e5 * k, missing = 0, most = 0.005)),
    "... rare variants, .bed" = pgs_score(weights, path),
    peer = plink_score, before = set_cached(path)
  ),
  case(
    weights <- weights_for(path <- as_pgen(random_cohort(20000, 1e5 * k, 0, most = 0.005))),
    "... rare variants, .pgen" = pgs_score(weights, path),
    peer = plink_score, before = set_cached(path)
  ),
  case(
    {
      weights <- weights_for(path <- random_cohort(20000, 1e5 * k))
      kept <- paste0("p", sort(sample(20000, 15000)))
      writeLines(paste(kept, kept), keep_file <- tempfile())
    },
    "... three quarters of the people" = pgs_score(weights, open_genotypes(path, people = kept)),
    peer = peer(
      "plink2", plink2(arguments, "--keep", keep_file), "plink2",
      arguments <- score_arguments(weights, path)
    ),
    before = set_cached(path)
  )
)

cases$many <- list(
  case(
    weights <- many_weights(weights_for(path <- random_cohort(50000, 2e5 * k)), 16),
    "16 scores, 50,000 x 200,000" = pgs_score(weights, path),
    peer = plink_score, before = set_cached(path)
  ),
  case(
    weights <- many_weights(weights_for(path <- random_cohort(50000, 2e5 * k)), 100),
    "100 scores, 50,000 x 200,000" = pgs_score(weights, path),
    peer = plink_score, before = set_cached(path)
  ),
  case(
    weights <- many_weights(weights_for(path <- dosage_cohort("uniform", 20000, 40000 * k)), 100),
    "100 scores, dosages with 12% missing, 20,000 x 40,000" =
      pgs_score(weights, path, ambiguous = "keep"),
    peer = plink_score, before = set_cached(path)
  ),
  case(
    weights <- many_weights(weights_for(path <- dosage_cohort("realistic", 20000, 40000 * k)), 100),
    "... complete dosages" = pgs_score(weights, path),
    peer = plink_score, before = set_cached(path)
  )
)

# A case for each kind of dosage_cohort() and each of the `chosen` formats, with 20,000 people.
each_format <- function(chosen, variants, make) {
  pairs <- expand.grid(name = chosen, kind = c("realistic", "uniform"), stringsAsFactors = FALSE)
  unname(Map(function(name, kind) {
    setup <- bquote({
      format <- formats[[.(name)]]
      path <- in_format(pgen <- dosage_cohort(.(kind), 20000, .(variants) * k), format)
    })
    made <- eval(make(setup))
    names(made$ours) <- paste0(name, ", ", kind, " cohort")
    made
  }, pairs$name, pairs$kind))
}

cases$formats <- each_format(names(formats), 10000, function(setup) {
  bquote(case(
    {
      .(setup)
      weights <- weights_for(pgen)
    },
    pgs_score(weights, path, ambiguous = "keep"),
    peer = peer(
      "plink2", plink2(arguments), "plink2",
      arguments <- score_arguments(weights, path, format$reading)
    ),
    before = set_cached(path)
  ))
})

# Joint intervals. A fit of a tenth of the variants has four times the draws.
cases$dosages <- each_format(c(".pgen, dosages", "BGEN, zlib, 8 bits"), 20000, function(setup) {
  bquote(case(
    {
      .(setup)
      joint <- joint_weights_for(pgen)
      plain <- data.frame(unclass(joint)[c("id", "effect_allele", "other_allele", "weight")])
    },
    pgs_score(joint, path, ambiguous = "keep"),
    peer = peer("our plain score", pgs_score(plain, path, ambiguous = "keep")),
    before = set_cached(path)
  ))
})

cases$persons <- list(
  case(
    files <- person_files(1000 * k, 20000),
    "A VCF for each of 1,000 people, 20,000 weights" =
      pgs_score(files$weights, open_genotypes(files$paths, absent = "reference")),
    peer = peer(
      "bcftools merge, plink2", merge_people(files$paths, merged) && plink2(arguments),
      c("bcftools", "plink2"),
      arguments <- score_arguments(files$weights, merged <- tempfile(fileext = ".bcf"), "--bcf")
    )
  )
)

cases$clump <- lapply(c(1e-4, 0.05, 1), function(p) {
  made <- eval(bquote(case(
    path <- clumping_panel(2000, 1e6 * k),
    pgs_threshold(with_ending(path, ".tsv"), .(p), path),
    peer = peer("plink1.9 --clump", plink_clump(path, .(p)), "plink1.9"), before = set_cached(path)
  )))
  names(made$ours) <- paste("Clumping 2,000 x 1 million, p <", format(p, scientific = FALSE))
  made
})

cases$catalog <- list(
  case(
    {
      sizes <- round(10^seq(1, log10(1e5 * k), length.out = 300))
      all <- weights_for(path <- random_cohort(20000, 1e5 * k))
      weights <- many_weights(all, 300, sizes)
      padded <- lapply(weights, function(set) {
        replace(all, "weight", list(replace(0 * all$weight, match(set$id, all$id), set$weight)))
      })
    },
    "300 scores of 10 to 100,000 weights, 20,000 x 100,000" = pgs_score(weights, path),
    "... with zeros for their other variants" = pgs_score(padded, path),
    peer = plink_score, before = set_cached(path)
  )
)

cases$memory <- list(
  case(
    weights <- matrix_weights(dosages <- random_matrix(10000, 10000 * k)),
    "Double matrix, 10,000 x 10,000" = pgs_score(weights, dosages),
    peer = matrix_product
  ),
  case(
    weights <- matrix_weights(dosages <- random_matrix(500, 2e5 * k)),
    "Double matrix, 500 x 200,000" = pgs_score(weights, dosages),
    peer = matrix_product
  ),
  case(
    weights <- matrix_weights(dosages <- random_matrix(2e5 * k, 500)),
    "Double matrix, 200,000 x 500" = pgs_score(weights, dosages),
    peer = matrix_product
  ),
  case(
    weights <- matrix_weights(dosages <- random_matrix(10000, 10000 * k, "integer")),
    "Integer matrix, 10,000 x 10,000" = pgs_score(weights, dosages),
    peer = matrix_product
  ),
  case(
    weights <- matrix_weights(dosages <- as.data.frame(random_matrix(10000, 10000 * k))),
    "Data frame, 10,000 x 10,000" = pgs_score(weights, dosages),
    peer = peer("`%*%`", as.matrix(dosages) %*% weights$weight[match(names(dosages), weights$id)])
  ),
  case(
    weights <- matrix_weights(dosages <- random_matrix(1, 10 * k)),
    "Matrix, 1 x 10" = pgs_score(weights, dosages)
  )
)

cases$weights <- list(
  case(
    {
      beta <- rnorm(1e7 * k, sd = 0.05)
      se <- runif(1e7 * k, 0.01, 0.1)
    },
    "`pgs_posterior()`, 10 million" = pgs_posterior(beta, se, 0.05),
    peer = peer("vectorised R", {
      kappa <- 0.05^2 / (0.05^2 + se^2)
      weight <- kappa * beta
      sd <- sqrt(kappa) * se
      reach <- qnorm(0.975) * sd
      data.frame(kappa, weight, sd, weight - reach, weight + reach, pnorm(weight / sd))
    })
  ),
  case(
    gwas <- random_gwas(1e6 * k),
    "`pgs_weights()`, normal prior, 1 million" = pgs_weights(gwas),
    peer = peer("vectorised R", {
      deviance <- \(tau) -sum(dnorm(gwas$beta, 0, sqrt(tau^2 + gwas$se^2), log = TRUE))
      kappa <- 1 / (1 + (gwas$se / optimize(deviance, c(0, 1), tol = 1e-6)$minimum)^2)
      cbind(gwas, weight = kappa * gwas$beta, post_sd = sqrt(kappa) * gwas$se)
    })
  ),
  case(
    path <- gwas_file(1e6 * k),
    "... from a file" = pgs_weights(path)
  ),
  case(
    gwas <- random_gwas(1e6 * k),
    "`pgs_threshold()`, 1 million" = pgs_threshold(gwas, 1e-4),
    peer = peer("vectorised R", gwas[2 * pnorm(-abs(gwas$beta / gwas$se)) < 1e-4, ])
  )
)

# Each side also prints its squared error, as a share of that of the raw estimates.
cases$mixture <- list(
  case(
    {
      gwas <- random_gwas(1e6 * k)
      show_error <- function(name, weight) {
        error <- sum((weight - gwas$effect)^2) / sum((gwas$beta - gwas$effect)^2)
        cat(name, "on", nrow(gwas), "variants: error", signif(error, 5), "\n", file = stderr())
      }
    },
    "`prior_mixture()`, 1 million" =
      show_error("pgsbayes", pgs_weights(gwas, prior_mixture())$weight),
    peer = peer(
      "ashr", show_error("ashr", ashr::get_pm(ashr::ash(gwas$beta, gwas$se, "normal"))), "ashr",
      loadNamespace("ashr")
    )
  )
)

cases$match <- list(
  case(
    {
      gwas <- random_gwas(5e6 * k)[c("chr", "pos", "effect_allele", "other_allele", "beta")]
      typed <- gwas[seq(1, nrow(gwas), 10), 1:4]
      swapped <- seq(1, nrow(typed), 2)
      typed[swapped, 3:4] <- typed[swapped, 4:3]
      genotypes <- open_genotypes(matrix(0, 1, nrow(typed)), variants = typed)
    },
    "`match_alleles()`, 5 million rows to 500,000" = match_alleles(gwas, genotypes),
    peer = peer("`snp_match()`", bigsnpr::snp_match(gwas, typed), c("bigsnpr", "dplyr"), {
      lapply(c("bigsnpr", "dplyr"), loadNamespace)
      names(gwas)[3:4] <- names(typed)[3:4] <- c("a1", "a0")
    })
  )
)

cases$lift <- list(
  case(
    {
      gwas <- random_gwas(1e7 * k)
      gwas$pos <- sample(17e6:45e6, nrow(gwas), replace = TRUE)
      chain <- random_chain()
    },
    "`lift_over()`, 10 million" = lift_over(gwas, chain)
  )
)

cases$tables <- list(
  case(
    path <- gwas_file(1e6 * k),
    "`read_sumstats()`, plain text, 1 million" = read_sumstats(path),
    peer = peer("`fread()`", data.table::fread(path))
  ),
  case(
    path <- kept_table("weights", 1e6 * k, random_weights),
    "`read_scorefile()`, 1 million" = read_scorefile(path),
    peer = peer("`fread()`", data.table::fread(path))
  ),
  case(
    weights <- random_weights(1e6 * k),
    "`write_scorefile()`, 1 million" = write_scorefile(weights, tempfile()),
    peer = peer("`fwrite()`", data.table::fwrite(weights, tempfile(), sep = "\t"))
  ),
  case(
    path <- random_cohort(500, 1e6 * k),
    "`open_genotypes()`, 500 x 1 million" = open_genotypes(path),
    peer = peer("`fread()` of the .bim", data.table::fread(with_ending(path, ".bim")))
  ),
  case(
    weights <- pgs_weights(random_gwas(1e6 * k)),
    "`variant_log()`, 1 million" = variant_log(weights),
    "`pgs_diagnose()`, 1 million" = pgs_diagnose(weights)
  )
)

cases$people <- list(
  case(
    people <- random_people(5e5 * k),
    "`pgs_standardize()`, 500,000" = pgs_standardize(people[1:3])
  ),
  case(
    people <- random_people(5e5 * k),
    "`pgs_evaluate()`, a trait, 500,000" =
      pgs_evaluate(people[1:3], people[-(2:3)], "trait", "age"),
    peer = peer("two `lm()`", lapply(c(trait ~ age, trait ~ age + score), lm, people))
  ),
  case(
    people <- random_people(5e5 * k),
    "`pgs_evaluate()`, a disease, 500,000" =
      pgs_evaluate(people[1:3], people[-(2:3)], "ill", "age"),
    peer = peer("two `glm()`", lapply(c(ill ~ age, ill ~ age + score), glm, binomial, people))
  ),
  case(
    {
      path <- random_cohort(5e5 * k, 5000)
      scores <- pgs_score(cbind(weights_for(path, 100), post_sd = 0.1), path)
      loadNamespace("ggplot2")
    },
    "`pgs_report()`, 500,000" = pgs_report(scores, tempfile(fileext = ".html"))
  )
)

# joint.R compares the fit with LDpred2-auto, in accuracy too.
cases$linked <- list(
  case(
    study <- linked_study(50000 * k),
    "`ld_reference()`, 2,000 x 50,000" = ld_reference(study$bed),
    "`pgs()`, LD, fit and scores" = pgs(study$gwas, study$bed)
  ),
  case(
    study <- linked_study(50000 * k),
    "`ancestry_pcs()`, 2,000 x 50,000" = ancestry_pcs(study$bed),
    peer = peer("plink2 --pca", needs = "plink2", plink2(
      "--bfile", with_ending(study$bed, ""), "--maf", 0.01, "--pca", 10, "--out", tempfile()
    ))
  )
)

template:
  bootstrap: 5

articles:
  - title: Using the package
    navbar: ~
    contents: [pgsbayes, ancestries, risk, cluster, articles/speed]
  - title: The ideas
    navbar: The ideas
    contents: [posterior-mean-weights, infinitesimal-prior, ld]

reference:
  - title: The whole job
    contents: [pgs, pgs_model, example_study, size_limits]
  - title: Read and write
    contents:
      [read_sumstats, read_scorefile, downloads, write_scorefile, ancestry_weights, file_formats, open_genotypes]
  - title: Match
    contents: [match_alleles, lift_over, variant_log]
  - title: Fit weights
    contents:
      [pgs_posterior, pgs_weights, prior_normal, prior_mixture, annotation_files, ld_reference,
       pgs_threshold]
  - title: Score
    contents: [pgs_score, pgs_standardize, pgs_risk, ancestry_pcs]
  - title: Check and explain
    contents: [pgs_diagnose, pgs_evaluate, pgs_report, starts_with("plot.")]

test_that("a missing argument is refused by name", {
  expect_refusal(pgs_posterior(0.1, 0.1), "`tau` is needed")
  expect_refusal(pgs_score(data.frame()), "`genotypes` is needed")
  expect_refusal((function(p) pgs_threshold(data.frame(), p))(), "`p` is needed")
  expect_refusal(pgs_report(file = "x.html"), "`fit` is needed")
})

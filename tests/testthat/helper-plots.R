# The data of one layer, once the whole plot has been drawn without complaint.
drawn <- function(figure, layer = 1) {
  withr::local_pdf(NULL)
  testthat::expect_silent(print(figure))
  ggplot2::layer_data(figure, layer)
}

drawn <- function(plot) {
  withr::local_pdf(NULL)
  testthat::expect_s3_class(ggplot2::ggplotGrob(plot), "gtable")
  for (layer in plot$layers) testthat::expect_s3_class(layer$stat, "StatIdentity")
  plot
}

test_that("a plot shows the toolkit's numbers, takes additions and is saved", {
  plot <- autoplot(studied(), responses = "slump") + ggplot2::labs(title = "Mine")
  points <- ggplot2::layer_data(plot, 3)
  expect_equal(points$x, lab$slump)
  expect_equal(points$y, unname(fitted(studied(), "slump")))
  expect_identical(plot$labels$title, "Mine")
  path <- ggplot2::ggsave(withr::local_tempfile(fileext = ".pdf"), plot, width = 3, height = 3)
  expect_gt(file.size(path), 1000)
  bars <- ggplot2::layer_data(autoplot(studied(), "shap-importance", "slump"))
  expect_equal(bars$x, mw_explain(studied(), "slump")$importance$importance)
})

test_that("every kind is drawn without a warning, and with no statistic of ggplot2's", {
  kinds <- c(
    "residuals", "fold-errors", "shap-beeswarm", "shap-dependence", "partial-dependence", "response-surfaces"
  )
  for (kind in kinds) expect_no_warning(drawn(autoplot(studied(), kind, "slump")))
  expect_no_warning(drawn(autoplot(mw_explain(studied(), "slump"), "dependence", factors = "binder", colour = "water")))
  confirmed <- mw_confirm(logged(), data.frame(water = 3, binder = "z", life = 3:4))
  front <- mw_pareto(mtcars, c(mpg = "max", hp = "max", wt = "min"))
  for (result in list(mw_correlations(rock), mw_pca(rock), front, confirmed)) expect_no_warning(drawn(autoplot(result)))
  expect_identical(autoplot(studied(), "front-tradeoffs")$data, studied()$designs)
})

test_that("synthetic data are labelled", {
  for (kind in c("predicted-measured", "shap-beeswarm", "partial-dependence")) {
    expect_match(autoplot(logged(), kind)$labels$caption, "Synthetic")
  }
})

test_that("plot() draws the ggplot, or else the toolkit's figure, which refuses additions", {
  withr::local_pdf(NULL)
  expect_s3_class(plot(logged(), name = "residuals"), "ggplot")
  expect_s3_class(figure <- plot(mw_explain(logged()), "waterfall", row = 2), "mw_figure")
  expect_mistake(autoplot(logged(), "residual"), "residuals")
  skip_if(getRversion() < "4.3", "Before 4.3, R cannot choose between two methods for +.")
  expect_mistake(figure + ggplot2::labs(title = "Mine"), "autoplot()")
})

test_that("a category's panel is marked with its levels, beside a number's", {
  plot <- autoplot(studied(), "shap-dependence", "slump", factors = c("water", "binder"))
  marks <- lapply(ggplot2::ggplot_build(plot)$layout$panel_params, function(panel) {
    panel$x$get_labels()[!is.na(panel$x$get_breaks())]
  })
  expect_identical(marks, list(c("2", "4"), c("z", "a")))
})

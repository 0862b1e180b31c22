scores <- data.frame(Model = c("*SVR* `r 1 + 1`", "<b>ANN</b>"), RMSE = c(1.25, -0.5))

test_that("a table has its caption, units and true minus signs, also after saveRDS", {
  needs_python()
  table <- unserialize(serialize(mw_table(scores, "Scores.", number = 2, units = c(RMSE = "MPa")), NULL))
  expect_match(format(table), "Table 2. Scores.*RMSE \\(MPa\\).*\u22120.5")
  expect_match(readLines(mw_save(table, tempfile(fileext = ".tex"))), "toprule", all = FALSE)
  expect_mistake(mw_table(scores, best = c(RSME = "min")), "Did you mean \"RMSE\"")
  expect_mistake(mw_table(scores, captoin = "Scores."), "captoin")
})

test_that("a result that has lost columns is tabled as any data frame", {
  needs_python()
  expect_match(format(mw_table(mw_correlations(cars))), "Pearson r")
  expect_no_match(format(mw_table(mw_correlations(cars)[c("x", "r")])), "Pearson r")
})

test_that("every result has a table and a figure", {
  withr::local_pdf(NULL)
  front <- mw_pareto(mtcars, c(mpg = "max", hp = "max"))
  for (result in list(mw_correlations(rock), mw_pca(rock), front, mw_explain(studied(), "slump"))) {
    expect_s3_class(mw_table(result), "mw_table")
    expect_s3_class(plot(result), "mw_figure")
  }
  expect_match(format(mw_table(studied(), "scores")), "RMSE")
  expect_match(mw_figure(studied())$caption, "measured")
  expect_mistake(mw_table(studied()), "\"scores\"")
  expect_mistake(plot(mw_explain(studied()), "force", rows = 1), "Did you mean \"row\"")
})

test_that("knitr gets a native table in each format, with the user's text as text", {
  needs_python()
  skip_if_not_installed("rmarkdown")
  skip_if_not(rmarkdown::pandoc_available(), "pandoc is not installed.")
  source <- file.path(withr::local_tempdir(), "page.Rmd")
  writeLines(c("---", "title: A page", "---", "```{r, echo = FALSE}", "mw_table(scores)", "```"), source)
  rendered <- function(format) rmarkdown::render(source, format, quiet = TRUE)
  text_of <- function(path) paste(readLines(path, warn = FALSE), collapse = "\n")

  expect_match(text_of(rendered(rmarkdown::html_fragment())), "<table.*[*]SVR[*].*&lt;b&gt;ANN")
  word <- utils::unzip(rendered("word_document"), "word/document.xml", exdir = dirname(source))
  expect_match(text_of(word), "<w:tbl>.*[*]SVR[*].*&lt;b&gt;ANN")
  expect_match(text_of(rendered("latex_document")), "usepackage\\{booktabs\\}.*toprule")
})

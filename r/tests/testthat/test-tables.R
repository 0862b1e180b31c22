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
  needs_python()
  withr::local_pdf(NULL)
  front <- mw_pareto(mtcars, c(mpg = "max", hp = "max"))
  for (result in list(mw_correlations(rock), mw_pca(rock), front, mw_explain(studied(), "slump"))) {
    expect_s3_class(mw_table(result), "mw_table")
    expect_s3_class(mw_figure(result), "mw_figure")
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

test_that("tables printed in a loop are native and in order, and findings are prose", {
  results <- studied()
  skip_if_not_installed("rmarkdown")
  skip_if_not(rmarkdown::pandoc_available(), "pandoc is not installed.")
  source <- file.path(withr::local_tempdir(), "page.Rmd")
  loop <- "for (i in 1:2) { cat('before', i, '\\n'); print(mw_table(scores[i, ], paste('Caption', i))) }"
  chunk <- function(code, options = "") c(paste0("```{r, echo = FALSE, message = FALSE", options, "}"), code, "```")
  chunks <- c(chunk(loop), chunk(loop, ", results = 'asis'"), chunk("summary(results)"))
  writeLines(c("---", "title: A page", "---", chunks), source)
  text_of <- function(path) paste(readLines(path, warn = FALSE, encoding = "UTF-8"), collapse = "\n")

  html <- text_of(rmarkdown::render(source, rmarkdown::html_fragment(), quiet = TRUE))
  expect_length(gregexpr("<table", html)[[1]], 5) # The findings have the recipe as a table.
  expect_match(html, "## before 1.*Caption 1.*## before 2.*Caption 2.*<p>.*<li>")
  expect_no_match(html, "\u2500|<h[12]")
  word <- rmarkdown::render(source, "word_document", quiet = TRUE)
  expect_length(gregexpr("<w:tbl>", text_of(utils::unzip(word, "word/document.xml", exdir = dirname(word))))[[1]], 5)
})

test_that("R's own summaries become tables, with small p-values as such", {
  needs_python()
  fit <- lm(mpg ~ wt + qsec, mtcars)
  expect_match(format(mw_table(anova(fit), decimals = 1)), "wt .* 847[.]7 .*<\\s0[.]001.*Response: mpg")
  for (x in list(fit, summary(fit))) expect_match(format(mw_table(x)), "wt +\u22125[.]0.*<\\s0[.]001.*n = 32")
  expect_match(format(mw_table(lm(mpg ~ disp + I(disp^2), mtcars))), "disp\\^2\\) +(0[.]000126|1[.]26)")
  expect_match(format(mw_table(coef(summary(fit)))), "<\\s0[.]001")
  expect_match(format(mw_table(glm(am ~ wt, binomial, mtcars))), "logit scale")
  by_tension <- aov(breaks ~ tension, warpbreaks)
  expect_match(format(mw_table(by_tension)), "tension +2 .*0[.]002")
  expect_match(format(mw_table(TukeyHSD(by_tension))), "Adjusted p.*H-L +\u221214[.]7")
  expect_match(format(mw_table(aov(yield ~ N + Error(block), npk))), "Error: block.*Error: Within")
  expect_match(format(mw_table(t.test(extra ~ group, sleep))), "Welch.*0[.]079")
  expect_match(format(mw_table(table(warpbreaks[2:3]))), "wool +L +M +H")
  expect_mistake(mw_table("runs.csv"), "class character")
})

test_that("the explorer is part of an HTML page, or a page of its own", {
  explorer <- mw_explorer(logged())
  expect_match(readLines(mw_save(explorer, tempfile(fileext = ".html"))), "class=\"mw-explorer\"", all = FALSE)
  skip_if_not_installed("rmarkdown")
  skip_if_not(rmarkdown::pandoc_available(), "pandoc is not installed.")
  source <- file.path(withr::local_tempdir(), "page.Rmd")
  writeLines(c("---", "title: A page", "---", "```{r, echo = FALSE}", "explorer", "```"), source)
  page <- readLines(rmarkdown::render(source, rmarkdown::html_fragment(), quiet = TRUE), encoding = "UTF-8")
  fragment <- strsplit(explorer$html, "\n")[[1]]
  scripts <- fragment[match("</style>", fragment):(length(fragment) - 1)] # pandoc shortens the style.
  expect_identical(setdiff(scripts, page), character())
})

test_that("a study's keys for figures and the report hold, and mw_save() goes over them", {
  needs_python()
  looks <- list(figures = list(width_mm = 90, dpi = 100), report = list(main = "summary"))
  results <- do.call(quick, c(list(slump ~ water, lab, only = "describe"), looks))
  figure <- mw_figure(results, "pearson-map")
  pixels <- function(...) ncol(png::readPNG(mw_save(figure, tempfile(fileext = ".png"), ...)))
  expect_equal(pixels(), 90 / 25.4 * 100, tolerance = 0.05)
  expect_equal(pixels(dpi = 200), 90 / 25.4 * 200, tolerance = 0.05)
  expect_mistake(mw_save(mw_table(cars), tempfile(), dpi = 200), "figures only")
})

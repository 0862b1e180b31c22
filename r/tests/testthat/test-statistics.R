test_that("the summary and the correlations are R's own", {
  needs_python()
  summary <- mw_describe(airquality)
  expect_equal(summary$sd, unname(vapply(airquality, sd, 0, na.rm = TRUE)))
  expect_identical(class(as.data.frame(summary)), "data.frame")
  pair <- mw_correlations(airquality[1:2], "pearson")
  test <- cor.test(airquality$Ozone, airquality$Solar.R)
  expect_equal(c(pair$r, pair$p, pair$low, pair$high), unname(c(test$estimate, test$p.value, test$conf.int)))
})

test_that("a group is a column's name or a label for each row", {
  needs_python()
  by_name <- mw_correlations(ChickWeight[1:3], group = "Chick")
  expect_identical(by_name$groups, rep(50L, 3))
  expect_equal(mw_correlations(ChickWeight[1:2], group = ChickWeight$Chick), by_name)
})

test_that("principal components are prcomp's, and scores keep the row names", {
  needs_python()
  pca <- mw_pca(USArrests)
  reference <- prcomp(USArrests, scale. = TRUE)
  expect_equal(as.data.frame(pca)$eigenvalue, reference$sdev^2)
  expect_equal(abs(as.matrix(pca$scores)), abs(reference$x))
  expect_equal(mw_pca(correlation = cor(USArrests))$components, pca$components)
  expect_output(print(pca), "4 standardised variables")
})

test_that("metrics match a hand calculation, pair rows by position and columns by name", {
  needs_python()
  scores <- mw_metrics(c(a = 1, b = 2, c = 3, d = 4), c(1L, 2L, 3L, 6L))
  expect_equal(unlist(scores[c("r2", "rmse", "mape", "bias")]), c(r2 = 0.2, rmse = 1, mape = 12.5, bias = 0.5))
  expect_identical(mw_metrics(2, 3)$mae, 1)
  expect_identical(mw_metrics(cars[11:20, ], data.frame(dist = cars$dist[11:20], speed = 0))$mae[2], 0)
  expect_mistake(mw_metrics(c(1, NA), 1:2), "row 2")
  expect_mistake(mw_metrics(factor(1:2), 1:2), "its class is factor")
})

test_that("a front keeps the table's own rows and classes, and obeys limits and targets", {
  needs_python()
  runs <- data.frame(gain = c(1, 3, 2, 5), cost = c(1, 2, 3, 9), day = as.Date("2026-01-01") + 0:3)
  front <- as.data.frame(mw_pareto(runs, c(gain = "max", cost = "min")))
  expect_setequal(row.names(front), c("1", "2", "4"))
  expect_identical(front$day, runs[row.names(front), "day"])
  screened <- mw_pareto(runs, list(gain = "max", cost = "min"), limits = list(cost = c(max = 5), gain = c(2, NA)))
  expect_identical(screened$front$gain, 3)
  expect_output(print(screened), "1 of 4 rows")
  expect_setequal(mw_pareto(runs, c(gain = 3, cost = "min"))$front$gain, c(1, 3))
  expect_mistake(mw_pareto(runs, "max"), "needs a name")
  expect_mistake(mw_pareto(runs, c(gain = "max"), limits = list(cost = 5)), "c(min = 15)")
})

test_that("an audit finds an MAE above its RMSE", {
  needs_python()
  findings <- mw_audit(data.frame(Model = c("SVR", "ANN"), RMSE = c("1.20", "0.90"), MAE = c("0.95", "1.10")))
  expect_match(findings$place[findings$verdict == "disagrees"], "ANN")
  expect_match(format(mw_table(findings)), "ANN")
})

test_that("a file is read with its own names, and gets a study file that runs", {
  needs_python()
  path <- file.path(withr::local_tempdir(), "runs.csv")
  write.csv2(lab[-4], path, row.names = FALSE)
  expect_equal(mw_read(path)[c("fly ash", "slump")], lab[c("fly ash", "slump")])
  expect_message(study <- mw_init(path, "slump"), "study.toml")
  expect_identical(quick(study, only = "describe")$info$responses, "slump")
  expect_mistake(mw_read("absent.csv"), "absent.csv")
})

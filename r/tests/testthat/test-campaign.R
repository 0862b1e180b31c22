bounds <- list(Cement = c(min = 250, max = 400), Water = c(min = 150, max = 210))

test_that("a factorial plan has every corner, and its power is that of an F test", {
  needs_python()
  expect_message(runs <- mw_plan(runs = 8, kind = "factorial", centre = 0, factors = bounds, responses = "y"), "8 runs")
  expect_identical(c(table(runs$Cement, runs$Water)), rep(2L, 4))
  expect_true(all(is.na(runs$y)))
  df <- glance(runs)$residual_df
  expect_equal(tidy(runs)$power[1], pf(qf(0.95, 1, df), 1, df, ncp = 8, lower.tail = FALSE))
  expect_match(format(mw_table(unserialize(serialize(runs, NULL)), "power")), "Cement")
  expect_s3_class(autoplot(runs), "ggplot")
  expect_mistake(glance(runs[1:3, ]), "whole of a plan")
  expect_mistake(mw_plan(kind = "factoral", factors = bounds, responses = "y"), "factorial")
})

test_that("a study with no table yet gets its sheet", {
  needs_python()
  folder <- withr::local_tempdir()
  expect_message(study <- mw_init(factors = names(bounds), responses = "y", folder = folder), "study.toml")
  runs <- mw_plan(study, 12, factors = bounds, out = file.path(folder, "runs.csv"), progress = FALSE)
  expect_equal(mw_read(file.path(folder, "runs.csv"))$Water, runs$Water)
})

test_that("a suggestion goes where the response rises, and candidates keep their rows' names", {
  needs_python()
  pool <- data.frame(water = c(0, 2.5, 7), day = as.Date("2026-01-01") + 0:2)
  suggested <- function(...) {
    mw_suggest(slump ~ water, lab[1:10, ], goals = list(slump = "max"), n = 1, progress = FALSE, ...)
  }
  expect_identical(suggested(candidates = pool)[names(pool)], `row.names<-`(pool[3, ], "3"))
  free <- suggested(factors = list(water = c(min = 1, max = 6, step = 0.5)))
  expect_identical(free$water, 6)
  expect_equal(free$`slump predicted`, 18, tolerance = 0.05)
  expect_true(is.na(free$slump))
})

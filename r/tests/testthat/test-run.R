test_that("a formula names the responses and factors, and a dot leaves out what numbers the rows", {
  needs_python()
  data <- cbind(No = 1:40, lab[-4], flow = lab$slump^2)
  expect_identical(roles(slump ~ water, data), list(factors = "water", responses = "slump"))
  expect_identical(roles(data, cbind(flow, slump) ~ . - binder)$factors, c("water", "fly ash"))
  expect_identical(roles(slump ~ . - (flow + binder), data, group = "binder")$factors, c("water", "fly ash"))
  described <- roles(slump ~ . - flow, data, factors = list(water = list(unit = "kg")))
  expect_identical(described$factors, c("water", "fly ash", "binder"))
  mixed <- roles(data, responses = "slump", factors = list("binder", water = list(levels = 3)))
  expect_identical(mixed$factors, c("binder", "water"))
})

test_that("a formula is never evaluated, and its mistakes are named", {
  needs_python()
  expect_mistake(quick(stop("run") ~ water, lab), "stop(\"run\")")
  expect_mistake(quick(slump ~ water * binder, lab), "interactions")
  expect_mistake(quick(~water, lab), "on the left")
  expect_mistake(quick(slump ~ watr, lab), "water")
  expect_mistake(quick(slump ~ . - watr, lab), "removes \"watr\"")
  expect_mistake(quick(slump ~ water, lab, factors = list(binder = list())), "\"binder\"")
  expect_mistake(quick(slump ~ water, lab, goals = list(slmp = "max")), "Did you mean \"slump\"")
  expect_mistake(quick(slump ~ water, lab, sed = 1), "seed")
})

test_that("5 is a whole number, 2.5 is not, and one name is a list of one", {
  results <- studied()
  expect_identical(sort(unique(results$predictions$fold)), 1:5)
  expect_true("linear" %in% results$metrics$model)
  expect_mistake(quick(slump ~ water, lab, compare = list(folds = 2.5)), "folds")
  expect_mistake(quick(slump ~ water, lab, jobs = 1.5), "whole number")
})

test_that("every table is a plain data frame of plain columns, and the hash is text", {
  results <- studied()
  frames <- unclass(results)[names(results) != "info"]
  expect_identical(unique(unname(lapply(frames, class))), list("data.frame"))
  expect_true(all(unlist(lapply(frames, lapply, function(column) is.atomic(column) && is.null(dim(column))))))
  expect_match(results$info$data_hash, "^[0-9a-f]{64}$")
  expect_identical(levels(results$data$binder), c("z", "a"))
  expect_identical(as.data.frame(results), results$metrics)
  expect_mistake(results$metric, "metrics")
  expect_output(print(results), "auto")
  expect_output(print(summary(results)), "slump")
})

test_that("progress comes as messages", {
  needs_python()
  expect_message(mw_run(slump ~ binder, lab, only = "describe", seed = 7), "Describing")
})

test_that("predictions follow the known function, and keep the new rows' names and classes", {
  new <- data.frame(
    water = c(2, 50), `fly ash` = 10, binder = "a", day = as.Date("2026-01-01") + 0:1,
    row.names = c("near", "far"), check.names = FALSE
  )
  predicted <- predict(studied(), new)
  expect_equal(predicted["near", strength], 32, tolerance = 0.01)
  expect_identical(predicted$extrapolated, c(FALSE, TRUE))
  expect_identical(predicted[names(new)], new)
  expect_mistake(predict(studied(), new[-1]), "\"water\"")
  expect_mistake(predict(studied(), new, interval = "none"), "interval")
})

test_that("a filled lab sheet is compared with the predictions", {
  sheet <- mw_lab_sheet(studied())
  sheet$slump <- 3 * sheet$water + 1
  confirmed <- mw_confirm(studied(), sheet)
  expect_equal(confirmed$error, rep(-1, nrow(confirmed)), tolerance = 0.2)
  expect_match(format(mw_table(confirmed)), "confirmation")
  expect_equal(mw_confirm(studied(), sheet, scores = TRUE)$bias, -1, tolerance = 0.2)
})

test_that("predict takes the options for reading a file", {
  path <- withr::local_tempfile(fileext = ".csv")
  utils::write.csv2(lab, path, row.names = FALSE, fileEncoding = "UTF-8")
  from_file <- predict(studied(), path, decimal = ",", encoding = "utf-8")
  expect_equal(rev(from_file)[2], rev(predict(studied(), lab))[2], ignore_attr = TRUE)
  expect_error(predict(studied(), path, sheet = "Runs"), "no sheet")
})

test_that("results work after saveRDS, and after their folder is gone", {
  again <- unserialize(serialize(studied(), NULL))
  expect_identical(predict(again, lab), predict(studied(), lab))
  expect_identical(mw_explain(again), mw_explain(studied()))

  folder <- tempfile()
  written <- quick(slump ~ water, lab, only = "describe", out = folder, formats = "none")
  loaded <- unserialize(serialize(mw_load(folder), NULL))
  unlink(folder, recursive = TRUE)
  expect_identical(loaded$summary, written$summary)
  expect_identical(summary(loaded), summary(written))
})

test_that("the findings cite no table or figure that is not there", {
  expect_no_match(summary(studied()), "(Table|Figure)\\sS?[0-9]|[(][)]")
})

test_that("block, where and a material's columns reach a study through a formula", {
  needs_python()
  data <- cbind(lab[-4], day = rep(c("Mon", "Tue"), 20), site = rep(c("A", "A", "A", "B"), 10))
  for (formula in c(slump ~ water + binder, slump ~ . - site - `fly ash`)) {
    results <- quick(formula, data, block = "day", where = "site == 'A'", only = "describe")
    expect_identical(results$info$factors, c("water", "binder"))
    expect_identical(nrow(results$data), 30L)
  }
  sieved <- cbind(lab[c("water", "slump")], p200 = rep(c(7.2, 4.1, 5.6, 9.3), each = 10))
  sieved$p4 <- rep(c(40.5, 52.3, 47.1, 38.8), each = 10)
  material <- list(grading = list(columns = c("p200", "p4")))
  expect_identical(roles(slump ~ water + grading, sieved, factors = material)$factors, c("water", "grading"))
  expect_setequal(roles(slump ~ ., sieved, factors = material)$factors, c("water", "grading"))
  guessed <- roles(slump ~ ., sieved)$factors
  expect_length(guessed, 2)
  expect_identical(roles(slump ~ water + ., sieved, goals = list(water = "min"))$factors, guessed)
  expect_setequal(roles(slump ~ p4 + ., sieved)$factors, c("water", "p200", "p4"))
})

test_that("a study file takes several tables", {
  needs_python()
  withr::local_dir(withr::local_tempdir())
  write.csv(lab[1:25, -4], "a.csv", row.names = FALSE)
  write.csv(lab[26:40, -4], "b.csv", row.names = FALSE)
  writeLines(c("data = 'a.csv'", "factors = ['water']", "responses = ['slump']"), "study.toml")
  results <- quick("study.toml", c("a.csv", "b.csv"), only = "describe", accept = list(slump = 3))
  expect_identical(nrow(results$data), 40L)
})

test_that("predictions show formulas and changes, and a confirmation the limits that were met", {
  new <- data.frame(water = c(2, 4, 5), binder = "z")[2:3, ]
  predicted <- predict(logged(), new, relative_to = "3")
  expect_identical(predicted$cost, c(8, 10))
  expect_equal(predicted$`life change`, c(exp(1.6) - exp(2), 0), tolerance = 0.05)
  expect_identical(predict(logged(), list(water = 4, binder = "z"))$life, predicted$life[1])
  expect_identical(mw_confirm(logged(), data.frame(water = 3, binder = "z", life = c(2.9, 3.1, 3.4)))$n_met, 2L)
})

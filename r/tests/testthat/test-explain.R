corners <- expand.grid(a = c(-1, 1), b = c(-1, 1), c = c(-1, 1), KEEP.OUT.ATTRS = FALSE)
product <- function(X) X$a * X$b + 2 * X$c

test_that("a product and a sum get their hand values, by name", {
  needs_python()
  explanation <- mw_explain(product, corners)
  expect_equal(explanation$values[, "c"], 2 * corners$c)
  expect_equal(explanation$interactions[, "a", "b"], corners$a * corners$b / 2)
  expect_equal(explanation$interactions[, "a", "c"], rep(0, 8))
  expect_equal(summary(explanation)$interactions$strength[1], 1)
  long <- as.data.frame(explanation)
  expect_equal(long$shap[long$factor == "c"], 2 * long$value[long$factor == "c"])
  expect_output(print(explanation), "exact")
})

test_that("an additive model's values are predict()'s terms", {
  needs_python()
  fit <- lm(breaks ~ wool + tension, warpbreaks)
  expect_equal(mw_explain(fit, warpbreaks[2:3])$values, predict(fit, type = "terms"), ignore_attr = TRUE)
})

test_that("the model gets its own classes, missing values and further arguments", {
  needs_python()
  X <- data.frame(day = as.Date("2026-01-01") + 0:3, grade = ordered(c(2, 1, 2, 1)), n = c(1L, NA, 3L, 4L))
  model <- function(X, scale) {
    stopifnot(inherits(X$day, "Date"), is.ordered(X$grade), is.integer(X$n))
    scale * (as.numeric(format(X$day, "%d")) * (X$grade > 1) + is.na(X$n))
  }
  explanation <- mw_explain(model, X, scale = 10)
  expect_equal(explanation$baseline + rowSums(explanation$values), model(X, 10))
})

test_that("one row, one factor, a matrix and a background in another order work", {
  needs_python()
  one <- mw_explain(product, corners[8, ], background = corners[3:1])
  expect_equal(one$values, cbind(a = 0.5, b = 0.5, c = 2))
  expect_identical(dim(mw_explain(function(X) X$a, corners[1])$interactions), c(8L, 1L, 1L))
  expect_equal(mw_explain(function(X) X %*% 1:3, as.matrix(corners))$values[8, ], c(a = 1, b = 2, c = 3))
})

test_that("as many responses as factors are kept apart by name", {
  needs_python()
  each <- mw_explain(function(X) cbind(third = X$c, first = X$a, second = X$b), corners)
  leading <- vapply(each, function(own) own$importance$factor[1], "")
  expect_identical(leading, c(third = "c", first = "a", second = "b"))
  expect_s3_class(each[2:3], "mw_explanations")
})

test_that("the model's own error arrives unchanged, and other mistakes are named", {
  needs_python()
  expect_error(mw_explain(function(X) stop(errorCondition("no", class = "own")), corners), "^no$", class = "own")
  expect_mistake(mw_explain(function(X) factor(X$a), corners), "must predict numbers")
  expect_mistake(mw_explain(function(X) X$a + NA, corners), "NaN")
  expect_mistake(mw_explain(function(X) 1, corners), "one prediction a row")
  expect_mistake(mw_explain(product, corners, corners[1:2]), "lacks c")
  expect_mistake(mw_explain(product, corners[0, ]), "need rows")
  expect_mistake(mw_explain(product, corners, bg_X = corners), "`background`")
  expect_mistake(mw_explain(product, corners, seed = 1.5), "`seed`")
})

test_that("R's random state is left alone", {
  needs_python()
  withr::local_seed(1)
  before <- .Random.seed
  mw_explain(function(X) X$depth, quakes[1:3])
  expect_identical(.Random.seed, before)
})

test_that("a study's explanation puts the levels of a step on opposite sides", {
  explanation <- mw_explain(studied(), strength)
  sides <- tapply(explanation$values[, "binder"], explanation$data$binder, mean)
  expect_equal(c(sides), c(z = -2, a = 2), tolerance = 0.05)
  expect_named(mw_explain(studied(), models = "linear"), paste0(c(strength, "slump"), ", linear"))
  expect_identical(mw_explain(studied(), "slump", models = "gp")$response, "slump, gp") # The run did not explain it.
})

test_that("shapviz gets every cell, and agrees on importances and strengths", {
  needs_python()
  skip_if_not_installed("shapviz")
  explanation <- mw_explain(studied(), strength)
  shap <- shapviz::shapviz(explanation)
  expect_identical(shapviz::get_shap_interactions(shap), explanation$interactions)
  expect_identical(shapviz::get_feature_values(shap), explanation$data)
  expect_equal(unname(shapviz::sv_importance(shap, "no")), explanation$importance$importance)
  ours <- summary(explanation)$interactions
  expect_equal(shapviz::sv_interaction(shap, "no")[cbind(ours$factor, ours$partner)], ours$strength)
  expect_s3_class(several <- shapviz::shapviz(studied()), "mshapviz")
  expect_named(several, c(strength, "slump"))
})

test_that("a factor named shap does not replace the SHAP values in a plot", {
  needs_python()
  skip_if_not_installed("shapviz")
  shap <- shapviz::shapviz(mw_explain(function(X) 5 * X$a, data.frame(a = c(-1, 1), shap = 8:9)))
  expect_equal(shapviz::sv_dependence(shap, "a", color_var = "shap_")$data$shap, c(-5, 5))
})

test_that("a model's formula picks the factors and names the response", {
  needs_python()
  cars <- cbind(id = row.names(mtcars), mtcars[c("mpg", "wt", "hp")])
  for (fit in list(lm(mpg ~ wt + hp, cars), lm(mpg ~ . - id, cars))) {
    explanation <- mw_explain(fit, cars)
    expect_equal(explanation$values, predict(fit, type = "terms"), ignore_attr = TRUE)
    expect_identical(explanation$response, "mpg")
  }
  expect_named(mw_explain(lm(mpg ~ wt, cars), cars[1, ], cars["wt"])$data, "wt")
  expect_identical(mw_explain(lm(log(mpg) ~ wt, cars), cars)$response, "log(mpg)")
  expect_named(mw_explain(glm(carb ~ wt, poisson, mtcars, offset = log(gear)), mtcars)$data, c("wt", "gear"))
})

test_that("a glm's values say which scale they are on", {
  needs_python()
  fit <- glm(am ~ wt, binomial, mtcars)
  expect_output(print(odds <- mw_explain(fit, mtcars)), "am, logit scale.*log-odds")
  expect_equal(odds$baseline + odds$values[, "wt"], unname(predict(fit)))
  expect_identical(mw_explain(fit, mtcars, type = "response")$scale, "none")
  expect_identical(mw_explain(update(fit, family = binomial("probit")), mtcars)$response, "probit(am)")
  doubled <- mw_explain(fit, mtcars, predict_function = function(object, X) 2 * predict(object, X))
  expect_identical(doubled$response, "prediction")
})

test_that("a study's scale and its synthetic data show wherever its SHAP values do", {
  explanation <- mw_explain(logged())
  expect_equal(exp(explanation$baseline + rowSums(explanation$values)), unname(fitted(logged(), held_out = FALSE)))
  expect_output(print(explanation), "life, log scale.*Synthetic")
  expect_match(format(mw_table(explanation)), "Synthetic.*life \\(h\\), log scale", ignore.case = TRUE)
  expect_identical(levels(autoplot(explanation)$data$panel), "life (h), log scale")
  skip_if_not_installed("shapviz")
  expect_message(shap <- shapviz::shapviz(logged()), "log scale")
  expect_identical(attr(shap, "scale"), "log")
})

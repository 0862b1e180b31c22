test_that("held-out residuals give the reported RMSE, and add up to the measurements", {
  results <- studied()
  expect_equal(fitted(results) + residuals(results), as.matrix(lab[4:5]), ignore_attr = TRUE)
  expect_equal(unname(sqrt(colMeans(residuals(results)^2))), glance(results)$rmse)
  expect_identical(glance(results)$response, c(strength, "slump"))
  expect_identical(tidy(results), results$metrics)
  expect_mistake(fitted(results, "slmp"), "Did you mean \"slump\"")
})

test_that("a polynomial's coefficients and fitted values are lm()'s", {
  surface <- lm(log(life) ~ water * binder + I(water^2), growth)
  ours <- coef(logged())
  expect_identical(attr(ours, "scale"), "log")
  expect_setequal(names(ours), names(coef(surface)))
  expect_equal(ours[names(coef(surface))], coef(surface))
  expect_equal(fitted(logged(), held_out = FALSE), exp(fitted(surface)))
  expect_named(coef(studied(), model = "linear"), c(strength, "slump"))
  expect_mistake(coef(studied(), model = "gp"), "no coefficients")
})

test_that("the formula is the study's", {
  expect_identical(deparse1(formula(logged())), "life ~ water + binder")
  expect_identical(all.vars(formula(studied())), c(strength, "slump", names(lab)[1:3]))
})

test_that("augment() adds to the study's rows or to new ones", {
  own <- augment(studied())
  expect_equal(own$.fitted + own$.resid, c(lab[[strength]], lab$slump))
  expect_equal(own$water, rep(lab$water, 2))
  new <- augment(studied(), lab[3:4, 1:3], "slump")
  expect_identical(new$.upper, predict(studied(), lab[3:4, 1:3])$`slump high`)
})

test_that("rows with no prediction keep their place", {
  needs_python()
  gappy <- within(lab[c("water", "slump")], slump[2] <- water[5] <- NA)
  results <- quick(slump ~ water, gappy, only = "compare", compare = list(models = "linear"))
  expect_identical(which(is.na(residuals(results))), c(`2` = 2L, `5` = 5L))
})

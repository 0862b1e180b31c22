test_that("Tukey's pairs are TukeyHSD's, and the letters follow from them", {
  needs_python()
  ours <- mw_tukey(warpbreaks, "breaks", by = "tension")
  theirs <- TukeyHSD(aov(breaks ~ tension, warpbreaks))$tension
  expect_equal(as.matrix(tidy(ours)[3:6]), theirs, ignore_attr = TRUE, tolerance = 1e-5)
  expect_identical(ours$means$letters, c("a", "b", "b"))
  expect_output(print(ours), "test at 0.05")
  expect_match(format(mw_table(ours)), "L +18 +36[.]4")
  expect_match(format(mw_table(ours, "pairs", number = 2)), "Table 2.*0[.]001")
  expect_identical(ggplot2::layer_data(autoplot(ours), 3)$label, ours$means$letters)
})

test_that("an equation evaluates in R to lm()'s fitted values", {
  surface <- lm(log(life) ~ water * binder + I(water^2), growth)
  equation <- mw_equation(logged())
  expect_equal(eval(str2lang(as.character(equation)), growth), unname(exp(fitted(surface))), tolerance = 1e-5)
  expect_equal(glance(equation)$r2, summary(surface)$r.squared)
  expect_identical(attr(coef(equation), "scale"), "log")
  expect_lt(length(coef(mw_equation(logged(), reduce = TRUE))), length(coef(equation)))
  expect_match(format(mw_table(equation)), "Synthetic.*Constant", ignore.case = TRUE)
  expect_match(format(mw_table(equation, "anova")), "water . binder")
  expect_mistake(mw_equation(studied()), "Name one response")
})

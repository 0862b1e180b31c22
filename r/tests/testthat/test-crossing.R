there_and_back <- function(x) {
  crossing <- reticulate::import("mixwright.for_r.convert", convert = FALSE)
  from_python(reticulate::py_to_r(crossing$to_r(crossing$from_r(to_python(x)))))
}

awkward <- data.frame(
  number = c(1.5, NA, -Inf), count = 1:3, large = c(2^40, 1, 2), text = c("NA", NA, strength),
  yes = c(TRUE, FALSE, TRUE), maybe = c(TRUE, NA, FALSE), coded = factor(c(10, 2, NA), c(10, 2, 7)),
  grade = ordered(c("low", "high", "low"), c("low", "high")), empty = NA_character_
)
names(awkward)[1:2] <- c(strength, ".frame")

test_that("every kind of column comes back as it went, with three rows, one or none", {
  needs_python()
  expect_identical(there_and_back(awkward), awkward)
  expect_identical(there_and_back(awkward[3:2, ]), awkward[3:2, ])
  expect_identical(there_and_back(awkward[1, ]), awkward[1, ])
  expect_identical(dim(there_and_back(awkward[0, ])), c(0L, 9L))
  expect_identical(there_and_back(mtcars), mtcars)
})

test_that("a missing number comes back as NA and not NaN, and NumPy does not warn of it", {
  needs_python()
  expect_no_warning(summary <- mw_describe(data.frame(a = c(1L, NA), b = c(2, NA))))
  expect_identical(summary$missing, c(1L, 1L))
  expect_false(any(is.nan(summary$sd)))
})

test_that("an integer too large for R comes back as a double", {
  needs_python()
  expect_identical(there_and_back(list(n = 2^40)), list(n = 2^40))
})

test_that("Latin-1 names and tibbles cross", {
  needs_python()
  skip_if_not_installed("tibble")
  data <- stats::setNames(tibble::tibble(1:3), iconv("dur\u00e9e", "UTF-8", "latin1"))
  expect_identical(mw_describe(data)$variable, "dur\u00e9e")
})

test_that("Chinese names cross in a session whose encoding lacks them", {
  needs_python()
  withr::local_locale(c(LC_CTYPE = "C"))
  goals <- stats::setNames(list("max", "max"), c(strength, "slump"))
  expect_identical(mw_pareto(lab, goals)$goals, goals)
})

test_that("what is no table is refused by name", {
  needs_python()
  expect_mistake(mw_describe("runs.csv"), "mw_read()")
  expect_mistake(mw_describe(data.frame(a = I(list(1, 2:3)))), "\"a\" holds a list")
  expect_mistake(mw_describe(data.frame(a = 1, a = 2, check.names = FALSE)), "one column named \"a\"")
})

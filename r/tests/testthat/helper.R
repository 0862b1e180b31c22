needs_python <- function() testthat::skip_if_not(mw_available(), "The Python toolkit is not installed.")

expect_mistake <- function(code, text) testthat::expect_error(code, text, fixed = TRUE, class = "mixwright_error")

strength <- "\u5f3a\u5ea6"

# A full factorial with a step of 4 for the binder, whose levels are not in alphabetical order.
lab <- expand.grid(water = 1:5, `fly ash` = c(0, 10, 20, 30), binder = factor(c("z", "a"), c("z", "a")))
lab[[strength]] <- 30 - 2 * lab$water + lab$`fly ash` / 5 + 4 * (lab$binder == "a") + sin(1:40) / 10
lab$slump <- 3 * lab$water + cos(1:40) / 10

quick <- function(...) mw_run(..., effort = "quick", progress = FALSE)

roles <- function(...) quick(..., only = "describe")$info[c("factors", "responses")]

studied <- local({
  kept <- new.env()
  function() {
    needs_python()
    if (is.null(kept$results)) {
      kept$results <- quick(
        lab,
        responses = c(strength, "slump"), goals = stats::setNames(list("max", "max"), c(strength, "slump")),
        compare = list(folds = 5, models = c("linear", "gp")), explain = list(models = "linear")
      )
    }
    kept$results
  }
})

# What a new R session prints, errors included.
in_new_session <- function(code, env = character()) {
  script <- withr::local_tempfile(lines = c("library(mixwright)", deparse(substitute(code))))
  withr::local_envvar(c(R_TESTS = "", R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep), env))
  rscript <- file.path(R.home("bin"), "Rscript")
  suppressWarnings(system2(rscript, shQuote(script), stdout = TRUE, stderr = TRUE, timeout = 200))
}

# Growth that multiplies, as a synthetic study with a least-squares surface on the log scale.
growth <- transform(lab[1:3], life = exp(0.4 * water + 0.05 * water * (binder == "a") + cos(1:40) / 20))

logged <- local({
  kept <- new.env()
  function() {
    needs_python()
    if (is.null(kept$results)) {
      kept$results <- quick(
        life ~ water + binder, growth,
        synthetic = TRUE, responses = list(life = list(unit = "h", transform = "log", range = c(0, Inf), min = 3)),
        formulas = list(cost = list(formula = "2 * water")), compare = list(models = "quadratic", use = "quadratic")
      )
    }
    kept$results
  }
})

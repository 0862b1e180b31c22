#' Which Levels Differ
#'
#' Tukey's test between the levels of a column, with the letters that journals print beside the means.
#'
#' @param data A data frame.
#' @param response The name of the measured column.
#' @param by The name of the column of levels. With several, their combinations are compared.
#' @param group Columns that name a run. Its rows then count once, as their mean.
#' @param block A column of days or batches, whose differences are taken out.
#' @param confidence Of the intervals, and of the letters.
#' @return A list of two data frames. `means` has `level`, `n`, `mean`, `sd` and `letters`; levels that share a letter
#'   cannot be told apart. `pairs` has `first`, `second`, `difference`, `low`, `high` and `p`. It has `print`,
#'   `autoplot` and `tidy` methods, and `mw_table(x)` and `mw_table(x, "pairs")` give its tables.
#' @examplesIf mw_available()
#' mw_table(mw_tukey(warpbreaks, "breaks", by = "tension"))
#' @export
mw_tukey <- function(data, response, by, group = NULL, block = NULL, confidence = 0.95) {
  asked <- list(response = response, by = several(by), group = several(group), block = block, confidence = confidence)
  structure(c(toolkit("verbs.tukey", c(list(frame = as_table(data, "data")), asked)), asked), class = "mw_tukey")
}

tukey_note <- function(x) {
  blocks <- if (length(x$block)) paste0(" Means allow for ", x$block, ".")
  paste0("Levels that share a letter cannot be told apart (Tukey's test at ", format(1 - x$confidence), ").", blocks)
}

#' @export
print.mw_tukey <- function(x, digits = 4, ...) {
  say(x$response, " by ", toString(x$by), ". ", tukey_note(x))
  print(x$means, digits = digits, row.names = FALSE, ...)
  invisible(x)
}

#' @export
tidy.mw_tukey <- function(x, what = "pairs", ...) part_of(x, what)

#' @export
mw_table.mw_tukey <- function(x, name = "means", caption = NULL, note = NULL, ...) {
  if (chosen_of(name, c("means", "pairs"), "table")[1] == "pairs") {
    frame <- stats::setNames(x$pairs, c("First", "Second", "Difference", "Low", "High", "p"))
    own <- paste0("Differences are first less second, with Tukey's ", 100 * x$confidence, "% intervals and p-values.")
  } else {
    frame <- stats::setNames(x$means, c("Level", "n", "Mean", "SD", "Letters"))
    own <- tukey_note(x)
  }
  mw_table(frame, c(caption, paste0(x$response, " by ", toString(x$by), "."))[1], c(note, own)[1], ...)
}

#' The Response Surface as an Equation
#'
#' The least-squares polynomial of a response in the factors' own units, with its analysis of variance. It need not be
#' the model that predicts, and takes no account of what is physically possible.
#'
#' @param results The results of [mw_run()], or the path of their folder.
#' @param response Its name, which may be left out where there is one.
#' @param reduce `TRUE` to drop terms with p above 0.05, or the p-value that a term needs to stay.
#' @param transform `"none"`, `"log"` or `"logit"`. By default, the scale on which the run modelled the response.
#' @return A list with the `formula` as text, its `transform`, and the data frames `coefficients`, `anova` and `fit`,
#'   which `tidy()`, `anova()` and `glance()` also give. `coef()` is on the scale of `transform`. `mw_table(x)` and
#'   `mw_table(x, "anova")` give its tables.
#' @examplesIf mw_available()
#' results <- mw_run(stack.loss ~ ., stackloss, effort = "quick", only = "compare")
#' mw_equation(results, reduce = TRUE)
#' @importFrom stats anova
#' @export
mw_equation <- function(results, response = NULL, reduce = FALSE, transform = NULL) {
  results <- as_results(results)
  if (is.null(response)) response <- results$info$responses
  if (length(response) != 1) fail("Name one response: ", toString(results$info$responses), ".")
  given <- list(results = results, response = response, reduce = reduce, transform = transform)
  structure(toolkit("fits.equation", given), class = "mw_equation")
}

#' @export
as.character.mw_equation <- function(x, ...) x$formula

#' @export
print.mw_equation <- function(x, ...) {
  say(x$response, " = ", x$formula)
  invisible(x)
}

#' @export
coef.mw_equation <- function(object, ...) {
  scale <- if (object$transform != "none") object$transform
  structure(object$coefficients$coefficient, names = object$coefficients$term, scale = scale)
}

#' @export
anova.mw_equation <- function(object, ...) object$anova

#' @export
tidy.mw_equation <- function(x, ...) x$coefficients

#' @export
glance.mw_equation <- function(x, ...) x$fit

#' @export
mw_table.mw_equation <- function(x, name = "coefficients", ...) frozen_table(x$tables, name, ...)

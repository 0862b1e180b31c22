# The verbs that need no study.

# A data frame that mw_table() and mw_figure() know, for as long as it has these columns, and a plan its rows.
result_frame <- function(frame, kind, ...) {
  attr(frame, "made") <- list(kind = kind, columns = names(frame), ...)
  class(frame) <- c("mw_frame", "data.frame")
  frame
}

kind_of <- function(x) {
  made <- attr(x, "made")
  if (nrow(x) && identical(made$columns, names(x)) && all(made$rows == nrow(x))) made$kind else "frame"
}

#' @export
as.data.frame.mw_frame <- function(x, ...) {
  structure(x, made = NULL, class = "data.frame")
}

#' Statistics of a Table
#'
#' Summary statistics, correlations and principal components of the numeric columns.
#'
#' @param data A data frame or a matrix.
#' @param methods The coefficients to compute.
#' @param group Names of columns, or a label for each row. P-values and intervals then allow for the likeness of rows
#'   within a group.
#' @param categories Whether each level of a category joins in as a 0/1 column.
#' @param correlation A correlation matrix, in place of `data`.
#' @return `mw_describe()` gives a data frame of `variable`, `n`, `missing`, `mean`, `sd`, `min`, `q1`, `median`,
#'   `q3` and `max`.
#'
#' `mw_correlations()` gives one of `x`, `y`, `method`, `r`, `p`, `n`, the 95% interval `low` and `high`, `p_holm`
#'   and `groups`. A pair uses the rows that have both values.
#'
#' `mw_pca()` gives a list of the data frames `components`, `loadings` and `scores`, from the standardised complete
#'   rows. It has `print`, `summary`, `plot` and `as.data.frame` methods.
#' @examplesIf mw_available()
#' mw_describe(rock)
#' mw_correlations(rock, "spearman")
#' summary(mw_pca(rock))
#' @export
mw_describe <- function(data) {
  result_frame(toolkit("verbs.describe", list(frame = as_table(data, "data"))), "summary")
}

#' @rdname mw_describe
#' @export
mw_correlations <- function(data, methods = c("pearson", "spearman", "kendall"), group = NULL, categories = FALSE) {
  data <- as_table(data, "data")
  group <- if (!is.null(group)) several(as.character(group))
  given <- list(frame = data, methods = several(methods), group = group, categories = categories)
  result_frame(toolkit("verbs.correlations", given), "correlations")
}

#' Score Predictions
#'
#' The accuracy of your own predictions.
#'
#' @param measured,predicted Two numeric vectors, or two tables with a column for each response. Rows are paired by
#'   position and columns by name. A missing value is an error.
#' @return A data frame of `n`, `r2` (1 - SSE/SST), `rmse`, `mae`, `mape` (in per cent of the measured value), `bias`
#'   (predicted - measured), and `p50`, `p90`, `p95` and `max` of the absolute error.
#' @examplesIf mw_available()
#' mw_metrics(cars$dist, fitted(lm(dist ~ speed, cars)))
#' @export
mw_metrics <- function(measured, predicted) {
  given <- list(measured = as_scored(measured, "measured"), predicted = as_scored(predicted, "predicted"))
  toolkit("verbs.metrics", given)
}

# Rows are paired by position, as everywhere in R. Columns go by name only where they have names.
as_scored <- function(x, argument) {
  if (is.numeric(x) && is.null(colnames(x))) {
    return(as_numbers(x))
  }
  if (length(dim(x)) != 2) fail("`", argument, "` must hold numbers, but its class is ", class(x)[1], ".")
  `row.names<-`(as.data.frame(x), NULL)
}

#' @rdname mw_describe
#' @export
mw_pca <- function(data = NULL, correlation = NULL) {
  given <- list(
    frame = if (!is.null(data)) as_table(data, "data"),
    correlation = if (!is.null(correlation)) as_table(correlation, "correlation")
  )
  structure(toolkit("verbs.pca", given), class = "mw_pca")
}

#' @export
print.mw_pca <- function(x, digits = 3, ...) {
  cat("Principal components of", nrow(x$components), "standardised variables\n")
  print(x$components, digits = digits, row.names = FALSE, ...)
  invisible(x)
}

#' @export
summary.mw_pca <- function(object, ...) mw_table(object, ...)

#' @export
as.data.frame.mw_pca <- function(x, ..., what = "components") part_of(x, what)

#' The Pareto Front of a Table
#'
#' The rows that no other row beats on every goal.
#'
#' @param data A data frame.
#' @param goals A named list or vector of `"max"`, `"min"` or a target number.
#' @param limits A named list such as `list(slump = c(min = 15), cost = c(10, 20))`, which screens the front once it
#'   is found.
#' @param weights Named numbers that favour goals in the choice of the balanced row.
#' @param by Columns whose levels are counted as scenarios.
#' @param size The most rows to keep.
#' @param baseline Named values to compare the chosen rows with.
#' @return A list with the data frames `front` (the table's own rows, with `role` and `ideal_distance`), `counts`,
#'   `ranges`, `tradeoffs` and `changes`, and the numbers `hypervolume` and `spacing`. It has `print`, `summary`,
#'   `plot` and `as.data.frame` methods.
#' @examplesIf mw_available()
#' mw_pareto(mtcars, list(mpg = "max", hp = "max"), limits = list(wt = c(max = 3.5)))
#' @export
mw_pareto <- function(data, goals, limits = NULL, weights = NULL, by = NULL, size = NULL, baseline = NULL) {
  data <- as_table(data, "data")
  found <- toolkit("verbs.pareto", list(
    frame = data, goals = as_goals(goals), by = several(by), size = size,
    limits = as_named(limits, "limits", "list(Slump = c(min = 15))"),
    weights = as_named(weights, "weights", "c(Strength = 2)"),
    baseline = as_named(baseline, "baseline", "c(Strength = 40)")
  ))
  found$front <- with_own_values(found$front, data, c("role", "ideal_distance"))
  structure(found, class = "mw_pareto")
}

#' @export
print.mw_pareto <- function(x, digits = 4, ...) {
  goals <- paste0(names(x$goals), " (", x$goals, ")", collapse = ", ")
  cat("Pareto front for ", goals, ": ", nrow(x$front), " of ", sum(x$counts$evaluated), " rows\n", sep = "")
  if (x$incomplete) cat("Rows left out for a missing value:", x$incomplete, "\n")
  print(utils::head(x$front, 10), digits = digits, ...)
  if (nrow(x$front) > 10) cat("as.data.frame() gives the rest.\n")
  invisible(x)
}

#' @export
summary.mw_pareto <- function(object, ...) object$ranges

#' @export
as.data.frame.mw_pareto <- function(x, ..., what = "front") part_of(x, what)

#' Check Printed Tables
#'
#' Checks the tables of a paper, each alone and against the others.
#'
#' @param ... Data frames, or paths of CSV or Excel files. Each number stands for all that round to it, so give
#'   numbers as text to keep their trailing zeros.
#' @param encoding,decimal As for [mw_read()].
#' @return A data frame of `check`, `place`, `printed`, `recomputed`, `verdict` (`"agrees"`, `"disagrees"` or
#'   `"cannot tell"`) and `note`.
#' @examplesIf mw_available()
#' mw_audit(data.frame(Model = c("SVR", "ANN"), RMSE = c("1.20", "0.90"), MAE = c("0.95", "1.10")))
#' @export
mw_audit <- function(..., encoding = NULL, decimal = NULL) {
  tables <- lapply(list(...), as_table_or_path, "...")
  result_frame(toolkit("verbs.audit", list(tables = several(tables), encoding = encoding, decimal = decimal)), "audit")
}

part_of <- function(x, what) {
  frames <- names(Filter(is.data.frame, unclass(x)))
  if (!isTRUE(what %in% frames)) fail("There is no table \"", what, "\". Choose from: ", toString(frames), ".")
  x[[what]]
}

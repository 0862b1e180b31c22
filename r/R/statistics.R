# The verbs that need no study.

# A data frame that mw_table() and mw_figure() know, for as long as it has these columns.
result_frame <- function(frame, kind, ...) {
  attr(frame, "made") <- list(kind = kind, columns = names(frame), ...)
  class(frame) <- c("mw_frame", "data.frame")
  frame
}

kind_of <- function(x) {
  made <- attr(x, "made")
  if (nrow(x) && identical(made$columns, names(x))) made$kind else "frame"
}

as.data.frame.mw_frame <- function(x, ...) {
  structure(x, made = NULL, class = "data.frame")
}

mw_describe <- function(data) {
  result_frame(toolkit("verbs.describe", list(frame = as_table(data, "data"))), "summary")
}

mw_correlations <- function(data, methods = c("pearson", "spearman", "kendall"), group = NULL, categories = FALSE) {
  data <- as_table(data, "data")
  group <- if (!is.null(group)) several(as.character(group))
  given <- list(frame = data, methods = several(methods), group = group, categories = categories)
  result_frame(toolkit("verbs.correlations", given), "correlations")
}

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

mw_pca <- function(data = NULL, correlation = NULL) {
  given <- list(
    frame = if (!is.null(data)) as_table(data, "data"),
    correlation = if (!is.null(correlation)) as_table(correlation, "correlation")
  )
  structure(toolkit("verbs.pca", given), class = "mw_pca")
}

print.mw_pca <- function(x, digits = 3, ...) {
  cat("Principal components of", nrow(x$components), "standardised variables\n")
  print(x$components, digits = digits, row.names = FALSE, ...)
  invisible(x)
}

summary.mw_pca <- function(object, ...) mw_table(object, ...)

as.data.frame.mw_pca <- function(x, ..., what = "components") part_of(x, what)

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

print.mw_pareto <- function(x, digits = 4, ...) {
  goals <- paste0(names(x$goals), " (", x$goals, ")", collapse = ", ")
  cat("Pareto front for ", goals, ": ", nrow(x$front), " of ", sum(x$counts$evaluated), " rows\n", sep = "")
  if (x$incomplete) cat("Rows left out for a missing value:", x$incomplete, "\n")
  print(utils::head(x$front, 10), digits = digits, ...)
  if (nrow(x$front) > 10) cat("as.data.frame() gives the rest.\n")
  invisible(x)
}

summary.mw_pareto <- function(object, ...) object$ranges

as.data.frame.mw_pareto <- function(x, ..., what = "front") part_of(x, what)

mw_audit <- function(..., encoding = NULL, decimal = NULL) {
  tables <- lapply(list(...), as_table_or_path, "...")
  result_frame(toolkit("verbs.audit", list(tables = several(tables), encoding = encoding, decimal = decimal)), "audit")
}

part_of <- function(x, what) {
  frames <- names(Filter(is.data.frame, unclass(x)))
  if (!isTRUE(what %in% frames)) fail("There is no table \"", what, "\". Choose from: ", toString(frames), ".")
  x[[what]]
}

# The results of a study.

#' Use the Results of a Study
#'
#' Findings, tables and predictions from [mw_run()], and the check of its recipes in the lab.
#'
#' @param x,object The results of [mw_run()] or [mw_load()].
#' @param results The same, or the path of their folder.
#' @param digits Significant digits.
#' @param ... For `print`, passed to that of a data frame.
#' @param what The name of a table.
#' @param newdata A data frame, a named list or a file with every factor.
#' @param relative_to The name of one row of `newdata`, from which each row's `change` is given.
#' @param model Another of the compared models, such as `"quadratic"`.
#' @param measured A data frame or a file with the factors as made and the responses as measured.
#' @param denominator What a relative error divides by: `"measured"` or `"predicted"`.
#' @param scores `TRUE` for a row of scores for each response, over all of the recipes.
#' @param sheet,encoding,decimal,missing,hidden How a file is read, as for [mw_read()].
#' @return `summary()` gives the report's findings, which knit as prose. `predict()` gives the rows of `newdata`, then
#'   each response with its `low` and `high`, `extrapolated`, and the study's formulas. `mw_lab_sheet()` gives the
#'   chosen recipes with empty responses. `mw_confirm()` gives a row for each recipe and response, with the prediction,
#'   the measured mean, the error, and in `n_met` how many of the `n` batches met the response's limits.
#' @seealso [mw_generics] for `fitted()`, `tidy()` and their like, and [mw_plots].
#' @examplesIf mw_available()
#' results <- mw_run(stack.loss ~ ., stackloss, goals = list(stack.loss = "min"), effort = "quick")
#' summary(results)
#' predict(results, data.frame(Air.Flow = 60, Water.Temp = 20, Acid.Conc. = 85))
#'
#' sheet <- mw_lab_sheet(results)[1:3, ]
#' sheet$stack.loss <- c(7, 8, 8) # Made up for this example.
#' mw_table(mw_confirm(results, sheet))
#' @name mw_results
NULL

#' @rdname mw_run
#' @export
mw_load <- function(folder) {
  new_results(toolkit("studies.load", list(folder = as_path(folder, "folder"))))
}

new_results <- function(reply) {
  state <- list2env(reply[c("handle", "snapshot")], parent = emptyenv())
  structure(reply$parts, state = state, class = "mw_results")
}

# saveRDS() keeps the snapshot but not the Python object, which is then rebuilt from it, once.
handle_of <- function(state) {
  if (reticulate::py_is_null_xptr(state$handle)) {
    state$handle <- toolkit("studies.restore", list(snapshot = state$snapshot))
  }
  state$handle
}

as_results <- function(x) {
  if (is.character(x)) x <- mw_load(x)
  if (!inherits(x, "mw_results")) fail("Expected the results of mw_run() or their folder, not a ", class(x)[1], ".")
  x
}

# Partial matching would answer `results$design` with some other table, and a misspelling with NULL.
#' @export
`$.mw_results` <- function(x, name) {
  if (name == "info") x[["info"]] else part_of(x, name)
}

#' @rdname mw_results
#' @export
print.mw_results <- function(x, digits = 3, ...) {
  info <- x$info
  say("mixwright results for ", nrow(x$data), if (info$synthetic) " synthetic", " rows: ", toString(info$stages))
  say("Factors: ", toString(info$factors))
  say("Responses: ", toString(info$responses))
  for (note in c(info$notes, info$skipped)) say(note)
  if (NROW(scores <- x[["metrics"]])) {
    cat("\nOn rows that the models were not fitted to:\n")
    print(scores[c("response", "model", "r2", "rmse", "mae")], digits = digits, row.names = FALSE, ...)
  }
  cat("\nsummary() gives the findings, and names() the tables.\n")
  invisible(x)
}

say <- function(...) writeLines(strwrap(paste0(...), exdent = 2))

#' @rdname mw_results
#' @export
summary.mw_results <- function(object, ...) {
  findings <- toolkit("studies.findings", list(results = object))
  tables <- lapply(names(findings$tables), function(name) frozen_table(findings$tables, name))
  structure(findings$text, markdown = findings$markdown, tables = tables, class = "mw_findings")
}

#' @export
print.mw_findings <- function(x, ...) print_native(x, as.vector(x))

#' @rdname mw_results
#' @export
as.data.frame.mw_results <- function(x, ..., what = "metrics") part_of(x, what)

#' @rdname mw_results
#' @export
predict.mw_results <- function(object, newdata, model = NULL, ..., relative_to = NULL,
                               sheet = NULL, encoding = NULL, decimal = NULL, missing = character(), hidden = NULL) {
  no_more(...)
  if (base::missing(newdata)) fail("Give `newdata`. For the study's own rows, use fitted().")
  if (is.list(newdata)) newdata <- as.data.frame(newdata, check.names = FALSE)
  rows <- newdata <- as_table_or_path(newdata, "newdata")
  # The toolkit takes only words for the names of rows.
  if (is.character(relative_to) && relative_to[1] %in% row.names(rows)) row.names(rows) <- row.names(rows)
  given <- list(results = object, new = rows, model = model, relative_to = relative_to)
  predicted <- toolkit("studies.predict", c(given, reading(sheet, encoding, decimal, missing, hidden)))
  outcomes <- unlist(object$info[c("responses", "formulas")])
  computed <- c("extrapolated", outer(outcomes, c("", " low", " high", " change"), paste0))
  if (is.data.frame(newdata)) with_own_values(predicted, newdata, computed) else predicted
}

#' @rdname mw_results
#' @export
mw_lab_sheet <- function(results) {
  toolkit("studies.lab_sheet", list(results = as_results(results)))
}

#' @rdname mw_results
#' @export
mw_confirm <- function(results, measured, denominator = "measured",
                       sheet = NULL, encoding = NULL, decimal = NULL, missing = character(), hidden = NULL,
                       scores = FALSE) {
  results <- as_results(results)
  given <- list(results = results, measured = as_table_or_path(measured, "measured"), denominator = denominator)
  given$scores <- scores
  confirmed <- toolkit("studies.confirm", c(given, reading(sheet, encoding, decimal, missing, hidden)))
  if (scores) confirmed else result_frame(confirmed, "confirmation", results = results)
}

# A generic's dots would swallow a misspelt argument.
no_more <- function(...) {
  if (...length()) fail("Unused argument: ", toString(c(...names(), "one without a name")[1]), ".")
}

#' Run a Study
#'
#' Describes a table, compares models by cross-validation, explains them, and, where there is a goal, searches for
#' recipes. `mw_load()` opens a results folder, whether R, Python or the command line wrote it.
#'
#' @details
#' A formula takes column names joined by `+` and `-`. A dot stands for every column that has no other role and does
#' not merely number the rows. Transformations and interactions are refused.
#'
#' Results survive `saveRDS()` and knitr's cache. They carry a copy of the fitted models, from which the Python
#' object is rebuilt when it is first needed.
#'
#' @param study A formula such as `cbind(slump, strength) ~ .`, the path of a study file, or a data frame whose
#'   `responses` are named in `...`.
#' @param data The formula's data frame. The two may change places, for a pipe. A factor or a character column is a
#'   category. With a study file, one or more files to take the place of its own, relative to it.
#' @param ... Keys of a study file, with a list for each table: `effort = "quick"`, `block = "Day"`, `where = "Age =
#'   28"`, `responses = list(yield = list(range = c(0, 100)))`, `design = list(chance = 0.9)`, `figures = list(size =
#'   9)`. They go over those of a file.
#' @param goals A named list of `"max"`, `"min"` or a target number, for responses, factors or formulas.
#' @param out A folder for the results, tables, figures and report. By default there is none.
#' @param only Some of `"describe"`, `"compare"`, `"classical"`, `"explain"`, `"design"` and `"campaign"`.
#' @param formats Of the report in `out`: some of `"html"`, `"docx"` and `"pdf"`, which need Quarto, or `"none"`.
#' @param jobs The number of cores, or `NULL` for all. The numbers do not depend on it.
#' @param cluster The address of a Dask scheduler.
#' @param progress Whether to give a message at each stage.
#' @param folder A results folder.
#' @return A list of class `mw_results`. It has a plain data frame for each table of a results folder (`metrics`,
#'   `predictions`, `shap`, `designs` and more), the study's `data`, and `info` on how the run was made. See
#'   [mw_results()] for its methods.
#' @examplesIf mw_available()
#' results <- mw_run(stack.loss ~ ., stackloss, goals = list(stack.loss = "min"), effort = "quick")
#' results
#' head(results$designs)
#' @export
mw_run <- function(study, data = NULL, ..., goals = NULL, out = NULL, only = NULL, formats = "html",
                   jobs = 1, cluster = NULL, progress = TRUE) {
  given <- as_study(study, data, list(...), goals)
  new_results(toolkit("studies.run", c(given, list(
    where = workers(jobs, cluster, progress),
    what = list(out = optional_path(out, "out"), only = only, formats = formats),
    say = function(text) message(text)
  ))))
}

as_study <- function(study, data, settings, goals) {
  settings <- as_named(settings, "...", "effort = \"quick\"")
  if (is.data.frame(study) && inherits(data, "formula")) {
    given <- from_formula(data, study, settings) # From a pipe.
  } else if (inherits(study, "formula")) {
    given <- from_formula(study, as_table(data, "data"), settings)
  } else if (is.null(data) || is.character(study) && is.character(data)) {
    given <- list(source = as_table_or_path(study, "study"))
    settings$data <- if (!is.null(data)) path.expand(unname(data))
  } else {
    fail("`data` is a data frame for a formula, or the names of files for a study file.")
  }
  list(source = given$source, asked = list(settings = settings, formula = given$formula, goals = as_goals(goals)))
}

workers <- function(jobs, cluster, progress) {
  if (!isTRUE(jobs == 1)) stop_workers_at_exit()
  list(jobs = jobs, cluster = cluster, progress = progress)
}

stop_workers_at_exit <- function() {
  if (is.null(the$call)) start_toolkit()
  if (is.null(the$finishing)) reg.finalizer(the, function(state) toolkit("studies.finish", list()), onexit = TRUE)
  the$finishing <- TRUE
}

# The formula is read, never evaluated.
from_formula <- function(formula, data, settings) {
  if (length(formula) != 3) fail("The formula needs its responses on the left, as in cbind(slump, strength) ~ .")
  left <- formula[[2]]
  responses <- vapply(if (is_call_of(left, "cbind")) as.list(left)[-1] else list(left), column_name, "")
  signs <- signed_names(formula[[3]], 1)
  added <- names(signs)[signs > 0]
  removed <- names(signs)[signs < 0]
  if (length(absent <- setdiff(removed, names(data)))) {
    fail("The formula removes \"", absent[1], "\", but the columns are: ", toString(names(data)), ".")
  }
  tested <- Filter(function(name) any(grepl(name, unlist(settings[["where"]]), fixed = TRUE)), names(data))
  roles <- unlist(settings[c("group", "block", "descriptors")])
  used <- c(responses, tested, roles, names(settings[["descriptors"]]))
  dot <- "." %in% added
  factors <- setdiff(added, c(".", removed))
  # With a name that is not there, the toolkit sees every column, and can suggest the nearest.
  kept <- if (dot || !all(c(factors, responses) %in% names(data))) setdiff(names(data), removed) else factors
  keep <- names(data) %in% c(kept, used)
  list(
    source = stats::setNames(as.data.frame(data)[keep], names(data)[keep]), # Subsetting renames duplicates.
    formula = list(responses = several(responses), factors = several(factors), removed = several(removed), dot = dot)
  )
}

# 1 for each name that the right side adds, and -1 for each that it removes.
signed_names <- function(term, sign) {
  if (is_call_of(term, "(")) {
    return(signed_names(term[[2]], sign))
  }
  if (is_call_of(term, c("+", "-")) && length(term) == 3) {
    return(c(signed_names(term[[2]], sign), signed_names(term[[3]], if (is_call_of(term, "-")) -sign else sign)))
  }
  stats::setNames(sign, column_name(term))
}

is_call_of <- function(term, names) is.call(term) && is.name(term[[1]]) && as.character(term[[1]]) %in% names

column_name <- function(term) {
  if (!is.name(term)) {
    fail(
      "The formula takes column names joined by + and -, but it has ", deparse1(term), ". ",
      "The models find curvature and interactions themselves. For a transformation, add a column to the data."
    )
  }
  as.character(term)
}

# A table is its plain text and a recipe, from which the toolkit writes any other format on demand.

#' Tables for a Paper
#'
#' A table with three rules, aligned decimals and a note. In knitr and Quarto documents it prints as a native table
#' of HTML, Word, LaTeX or Typst.
#'
#' @param x Any data frame, or any result of this package.
#' @param name One of the report's tables, such as `"scores"`. Without it, the error lists them.
#' @param ... `caption`, `note` and `number`, which every method takes.
#' @param caption,note Plain text.
#' @param number The table's number, such as `2` or `"S5"`.
#' @param units,decimals Named by column. One unnamed number sets the decimals of all.
#' @param best `"max"` or `"min"`, named by column: the best value is set in bold.
#' @param group The column that groups the rows.
#' @return An object of class `mw_table`. See [mw_save()].
#' @examplesIf mw_available()
#' mw_table(mw_correlations(rock), number = 1)
#' mw_table(head(mtcars[1:4]), "Six cars.", units = c(disp = "cu. in."), best = c(mpg = "max"))
#' @export
mw_table <- function(x, ...) UseMethod("mw_table")

new_table <- function(kind, given, caption = NULL, note = NULL, number = NULL, ...) {
  no_more(...)
  wording <- Filter(Negate(is.null), list(caption = caption, note = note, number = number))
  recipe <- list(kind = kind, given = given, wording = wording)
  structure(list(text = toolkit("views.table_text", list(recipe = recipe)), recipe = recipe), class = "mw_table")
}

#' @rdname mw_table
#' @export
mw_table.default <- function(x, caption = NULL, note = NULL, number = NULL, ...,
                             units = NULL, decimals = NULL, best = NULL, group = NULL) {
  given <- list(
    frame = as_table(x, "x"), decimals = decimals, group = group,
    units = as_named(units, "units", "c(Slump = \"cm\")"), best = as_named(best, "best", "c(RMSE = \"min\")")
  )
  new_table("frame", given, caption, note, number, ...)
}

#' @export
mw_table.mw_frame <- function(x, ...) {
  frame <- as.data.frame(x)
  switch(kind_of(x),
    summary = new_table("summary", list(summary = frame), ...),
    correlations = new_table("correlations", list(pairs = frame), ...),
    audit = new_table("audit", list(findings = frame), ...),
    confirmation = new_table("confirmation", list(results = attr(x, "made")$results, frame = frame), ...),
    mw_table(frame, ...)
  )
}

#' @rdname mw_table
#' @export
mw_table.mw_results <- function(x, name = NULL, ...) new_table("results", list(results = x, name = name), ...)

#' @export
mw_table.mw_pca <- function(x, ...) new_table("pca", x[c("components", "loadings")], ...)

#' @export
mw_table.mw_pareto <- function(x, ...) new_table("pareto", x[c("front", "goals")], ...)

#' @export
mw_table.mw_shap <- function(x, caption = "Mean absolute SHAP value of each factor.", ...) {
  frame <- stats::setNames(importance_of(x), c("Response", "Factor", "Mean |SHAP value|", "Share"))
  mw_table(frame, caption, group = "Response", ...)
}

#' @export
format.mw_table <- function(x, ...) x$text

#' @export
print.mw_table <- function(x, ...) {
  writeLines(x$text)
  invisible(x)
}

#' @rawNamespace S3method(knitr::knit_print, mw_table, knit_print_table)
knit_print_table <- function(x, ...) {
  target <- pandoc_target()
  # A document's tables each need an anchor of their own.
  the$tables <- sum(the$tables, 1)
  block <- toolkit("views.table_text", list(recipe = x$recipe, target = target, name = paste0("mw-", the$tables)))
  # LaTeX would number an empty caption, beside the one that Quarto adds from tbl-cap.
  block <- sub("\\\\caption\\{\\}\\\\label\\{[^}]*\\}", "", block)
  needs <- if (target == "latex") lapply(c("booktabs", "graphicx", "longtable"), rmarkdown::latex_dependency)
  knitr::asis_output(paste0("\n\n", block, "\n\n"), meta = needs)
}

pandoc_target <- function() {
  to <- c(knitr::pandoc_to(), "markdown")[1]
  if (to %in% c("docx", "typst")) {
    return(to)
  }
  if (to %in% c("latex", "beamer", "pdf")) {
    return("latex")
  }
  if (knitr::is_html_output(to, excludes = c("markdown", "gfm"))) "html" else "markdown"
}

#' @rdname mw_figure
#' @export
mw_save <- function(x, path) {
  if (!inherits(x, c("mw_table", "mw_figure"))) fail("mw_save() takes what mw_table() or mw_figure() returns.")
  verb <- if (inherits(x, "mw_table")) "views.save_table" else "views.save_figure"
  toolkit(verb, list(recipe = x$recipe, path = as_path(path, "path")))
  invisible(path)
}

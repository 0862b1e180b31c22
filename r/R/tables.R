# A table is its plain text and a recipe, from which the toolkit writes any other format on demand.

#' Tables for a Paper
#'
#' A table with three rules, aligned decimals and a note. In knitr and Quarto documents it prints as a native table
#' of HTML, Word, LaTeX or Typst, also from `print()` in a loop.
#'
#' @param x A data frame or matrix, any result of this package, or one of R's own: a fitted model or its summary, an
#'   analysis of variance, `TukeyHSD()`, a test such as `t.test()`, or a `table()`.
#' @param name One of the report's tables, such as `"scores"`, or of a plan's. Without it, the error lists them.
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
#' mw_table(anova(lm(mpg ~ wt + hp, mtcars)))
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
  shown <- tabled(x)
  frame <- shown$frame
  given <- list(
    frame = frame, decimals = decimals, group = c(group, shown$group)[1],
    units = as_named(units, "units", "c(Slump = \"cm\")"), best = as_named(best, "best", "c(RMSE = \"min\")"),
    styles = r_styles(names(frame))
  )
  new_table("frame", given, c(caption, shown$caption)[1], c(note, shown$note)[1], number, ...)
}

#' @export
mw_table.mw_frame <- function(x, ...) {
  frame <- as.data.frame(x)
  switch(kind_of(x),
    summary = new_table("summary", list(summary = frame), ...),
    correlations = new_table("correlations", list(pairs = frame), ...),
    plan = plan_table(frame, attr(x, "made"), ...),
    audit = new_table("audit", list(findings = frame), ...),
    confirmation = new_table("confirmation", list(results = attr(x, "made")$results, frame = frame), ...),
    mw_table(frame, ...)
  )
}

plan_table <- function(runs, made, name = "runs", ...) {
  if (identical(name, "runs")) {
    return(mw_table(runs, ...))
  }
  frozen_table(made$tables, name, ...)
}

# One of several tables that the toolkit handed over whole.
frozen_table <- function(tables, name, ...) new_table("frozen", list(tables = tables, name = name), ...)

#' @rdname mw_table
#' @export
mw_table.mw_results <- function(x, name = NULL, ...) new_table("results", list(results = x, name = name), ...)

#' @export
mw_table.mw_pca <- function(x, ...) new_table("pca", x[c("components", "loadings")], ...)

#' @export
mw_table.mw_pareto <- function(x, ...) new_table("pareto", x[c("front", "goals")], ...)

#' @export
mw_table.mw_shap <- function(x, caption = "Mean absolute SHAP value of each factor.", ...) {
  each <- lapply(each_of(x), function(own) {
    ranked <- own$importance
    data.frame(own$headings[[own$response]], unlist(own$headings[ranked$factor], use.names = FALSE), ranked[-1])
  })
  frame <- do.call(rbind, lapply(each, stats::setNames, c("Response", "Factor", "Mean |SHAP value|", "Share")))
  given <- list(frame = frame, group = "Response", styles = list(), synthetic = each_of(x)[[1]]$synthetic)
  new_table("frame", given, caption, ...)
}

#' @export
format.mw_table <- function(x, ...) x$text

#' @export
print.mw_table <- function(x, ...) print_native(x, x$text)

#' @rdname mw_figure
#' @export
mw_save <- function(x, path, font = NULL, size = NULL, width_mm = NULL, dpi = NULL) {
  savers <- c(mw_table = "views.save_table", mw_figure = "views.save_figure", mw_explorer = "views.save_explorer")
  if (!inherits(x, names(savers))) {
    fail("mw_save() takes what mw_table(), mw_figure() or mw_explorer() returns. For a ggplot, use ggsave().")
  }
  look <- Filter(Negate(is.null), list(font = font, size = size, width_mm = width_mm, dpi = dpi))
  if (length(look) && !inherits(x, "mw_figure")) fail("`", names(look)[1], "` is for figures only.")
  toolkit(savers[[class(x)[1]]], c(list(recipe = x$recipe, path = as_path(path, "path")), look))
  invisible(path)
}

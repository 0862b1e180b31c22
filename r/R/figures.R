# A figure is its caption and a recipe. The toolkit draws it, so that it is the same as in a report.

#' Figures for a Paper
#'
#' The toolkit's figure of a result. `plot(x, ...)` shows it on the current device as an image, and `mw_save()`
#' writes a figure or a table to a file.
#'
#' @param x A result of [mw_run()], [mw_explain()], [mw_correlations()], [mw_pca()], [mw_pareto()] or [mw_confirm()].
#'   For `mw_save()`, a figure or a table.
#' @param name One of the report's figures. With `NULL`, the error lists them.
#' @param kind `"importance"`, `"beeswarm"`, `"dependence"`, `"interaction_summary"`, `"interaction_dependence"`,
#'   `"waterfall"` or `"force"`.
#' @param ... For an explanation, `top`, `factors`, `colour`, `pairs` or `row`, as the kind allows. For correlations,
#'   `method`.
#' @param path Its suffix sets the format: pdf, svg, png or tiff (300 dpi) for a figure, and docx, xlsx, tex, html,
#'   md or txt for a table.
#' @return `mw_figure()` gives an object with a `caption`, which is drawn when printed. `mw_save()` gives `path`,
#'   invisibly.
#' @examplesIf mw_available()
#' pairs <- mw_correlations(rock)
#' plot(pairs)
#' mw_save(mw_figure(pairs), tempfile(fileext = ".pdf"))
#' @export
mw_figure <- function(x, ...) UseMethod("mw_figure")

new_figure <- function(kind, given, ...) {
  no_more(...)
  recipe <- list(kind = kind, given = given)
  caption <- toolkit("views.figure_caption", list(recipe = recipe))
  structure(list(caption = caption, recipe = recipe), class = "mw_figure")
}

#' @rdname mw_figure
#' @export
mw_figure.mw_results <- function(x, name = "predicted-measured", ...) {
  new_figure("results", list(results = x, name = name), ...)
}

#' @rdname mw_figure
#' @export
mw_figure.mw_shap <- function(x, kind = "beeswarm", ...) {
  new_figure("explanation", list(parts = parts_of(x), kind = kind, options = as_named(list(...), "...", "top = 5")))
}

#' @export
mw_figure.mw_pca <- function(x, ...) new_figure("pca", x[c("components", "loadings")], ...)

#' @export
mw_figure.mw_pareto <- function(x, ...) new_figure("pareto", x[c("front", "goals", "tradeoffs")], ...)

#' @export
mw_figure.mw_frame <- function(x, method = x$method[1], ...) {
  switch(kind_of(x),
    correlations = new_figure("correlations", list(pairs = x, method = method), ...),
    confirmation = new_figure("confirmation", list(results = attr(x, "made")$results, frame = x), ...),
    fail("This table has no figure. Those of mw_correlations() and mw_confirm() have one, with all their columns.")
  )
}

#' @export
print.mw_figure <- function(x, ...) {
  path <- tempfile(fileext = ".png")
  on.exit(unlink(path))
  image <- png::readPNG(mw_save(x, path), native = TRUE)
  grid::grid.newpage()
  grid::grid.raster(image)
  invisible(x)
}

# The plot() method of every result.
#' @rawNamespace S3method(plot, mw_frame, plot_result)
#' @rawNamespace S3method(plot, mw_pareto, plot_result)
#' @rawNamespace S3method(plot, mw_pca, plot_result)
#' @rawNamespace S3method(plot, mw_results, plot_result)
#' @rawNamespace S3method(plot, mw_shap, plot_result)
plot_result <- function(x, y, ...) {
  print(if (missing(y)) mw_figure(x, ...) else mw_figure(x, y, ...))
}

# As a file, the figure keeps its 300 dpi whatever the chunk's device.
#' @rawNamespace S3method(knitr::knit_print, mw_figure, knit_print_figure)
knit_print_figure <- function(x, ...) {
  the$figures <- sum(the$figures, 1)
  path <- mw_save(x, knitr::fig_path(".png", number = paste0("mw", the$figures)))
  knitr::knit_print(knitr::include_graphics(path, dpi = 300), ...)
}

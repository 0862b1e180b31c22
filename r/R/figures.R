# A figure is its caption and a recipe. The toolkit draws it, so that it is the same as in a report.

#' Figures for a Paper
#'
#' `mw_figure()` gives a finished figure, as in the report. For one to adjust, use [autoplot()][mw_plots].
#' `mw_save()` writes a figure, a table or the explorer to a file.
#'
#' @param x A result of [mw_run()], [mw_explain()], [mw_correlations()], [mw_pca()], [mw_pareto()] or [mw_confirm()].
#'   For `mw_save()`, a figure, a table or the explorer.
#' @param name One of the report's figures. With `NULL`, the error lists them.
#' @param kind `"importance"`, `"beeswarm"`, `"dependence"`, `"interaction_summary"`, `"interaction_dependence"`,
#'   `"waterfall"` or `"force"`.
#' @param ... For an explanation, `top`, `factors`, `colour`, `pairs` or `row`, as the kind allows. For correlations,
#'   `method`.
#' @param path Its suffix sets the format: pdf, svg, png or tiff for a figure, and docx, xlsx, tex, html,
#'   md or txt for a table.
#' @param font,size,width_mm,dpi A figure's font, the size of its text in points, its width and its resolution. They
#'   go over the study's `figures`.
#' @return `mw_figure()` gives an object with a `caption`, which is drawn when printed. `mw_save()` gives `path`,
#'   invisibly.
#' @examplesIf mw_available()
#' pairs <- mw_correlations(rock)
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

# Otherwise ggplot2's own method would answer, with NULL.
#' @export
`+.mw_figure` <- function(e1, e2) fail("The figure of mw_figure() is finished. For a ggplot to add to, use autoplot().")

#' @rawNamespace if (getRversion() >= "4.3") S3method(chooseOpsMethod, mw_figure, choose_figure_method)
choose_figure_method <- function(x, y, mx, my, cl, reverse) TRUE

# As a file, the figure keeps its 300 dpi whatever the chunk's device.
#' @rawNamespace S3method(knitr::knit_print, mw_figure, knit_print_figure)
knit_print_figure <- function(x, ...) {
  the$figures <- sum(the$figures, 1)
  path <- mw_save(x, knitr::fig_path(".png", number = paste0("mw", the$figures)), dpi = 300)
  knitr::knit_print(knitr::include_graphics(path, dpi = 300), ...)
}

#' Explore Recipes in a Page
#'
#' Sliders for the factors, with each response's prediction and interval. It is for colleagues who have no R: it runs
#' in any browser, and asks nothing of the network.
#'
#' @param results The results of [mw_run()], or the path of their folder.
#' @param model Another of the compared models.
#' @return An object that opens in the viewer when printed, and is part of the page in an HTML document of R Markdown
#'   or Quarto. `mw_save(x, "explorer.html")` writes it as a page of its own. It holds the study's runs and models.
#' @examplesIf mw_available()
#' results <- mw_run(stack.loss ~ ., stackloss, effort = "quick", only = "compare")
#' mw_save(mw_explorer(results), tempfile(fileext = ".html"))
#' @export
mw_explorer <- function(results, model = NULL) {
  recipe <- list(results = as_results(results), model = model)
  structure(list(html = toolkit("views.explorer_block", list(recipe = recipe)), recipe = recipe), class = "mw_explorer")
}

#' @export
print.mw_explorer <- function(x, ...) {
  if (!interactive() || isTRUE(getOption("knitr.in.progress"))) {
    return(print_native(x, "The explorer, for an HTML document or for mw_save(x, \"explorer.html\")."))
  }
  getOption("viewer", utils::browseURL)(mw_save(x, tempfile(fileext = ".html")))
  invisible(x)
}

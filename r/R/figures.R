# A figure is its caption and a recipe. The toolkit draws it, so that it is the same as in a report.

mw_figure <- function(x, ...) UseMethod("mw_figure")

new_figure <- function(kind, given, ...) {
  no_more(...)
  recipe <- list(kind = kind, given = given)
  caption <- toolkit("views.figure_caption", list(recipe = recipe))
  structure(list(caption = caption, recipe = recipe), class = "mw_figure")
}

mw_figure.mw_results <- function(x, name = "predicted-measured", ...) {
  new_figure("results", list(results = x, name = name), ...)
}

mw_figure.mw_shap <- function(x, kind = "beeswarm", ...) {
  new_figure("explanation", list(parts = parts_of(x), kind = kind, options = as_named(list(...), "...", "top = 5")))
}

mw_figure.mw_pca <- function(x, ...) new_figure("pca", x[c("components", "loadings")], ...)

mw_figure.mw_pareto <- function(x, ...) new_figure("pareto", x[c("front", "goals", "tradeoffs")], ...)

mw_figure.mw_frame <- function(x, method = x$method[1], ...) {
  switch(kind_of(x),
    correlations = new_figure("correlations", list(pairs = x, method = method), ...),
    confirmation = new_figure("confirmation", list(results = attr(x, "made")$results, frame = x), ...),
    fail("This table has no figure. Those of mw_correlations() and mw_confirm() have one, with all their columns.")
  )
}

print.mw_figure <- function(x, ...) {
  path <- tempfile(fileext = ".png")
  on.exit(unlink(path))
  image <- png::readPNG(mw_save(x, path), native = TRUE)
  grid::grid.newpage()
  grid::grid.raster(image)
  invisible(x)
}

# The plot() method of every result.
plot_result <- function(x, y, ...) {
  print(if (missing(y)) mw_figure(x, ...) else mw_figure(x, y, ...))
}

# As a file, the figure keeps its 300 dpi whatever the chunk's device.
knit_print_figure <- function(x, ...) {
  the$figures <- sum(the$figures, 1)
  path <- mw_save(x, knitr::fig_path(".png", number = paste0("mw", the$figures)))
  knitr::knit_print(knitr::include_graphics(path, dpi = 300), ...)
}

# The R side of the bridge. session.py calls these functions with plain vectors and lists.

# rpy2 would print an error as well as raise it.
attempt <- function(f, arguments) {
  tryCatch(
    list(FALSE, do.call(f, arguments, quote = TRUE)),
    error = function(error) list(TRUE, conditionMessage(error))
  )
}

write_rds <- function(object, path) saveRDS(object, path)

has_shapviz <- function() requireNamespace("shapviz", quietly = TRUE)

as_column <- function(column) {
  if (!is.list(column)) {
    return(replace(column, is.nan(column), NA))
  }
  factor(column$codes, seq_along(column$levels) - 1, column$levels, ordered = column$ordered)
}

shapviz_arguments <- function(names, rows, columns, values, interactions, baseline, scale) {
  size <- c(length(rows), length(names))
  data <- list2DF(stats::setNames(lapply(columns, as_column), names))
  row.names(data) <- make.unique(rows)
  list(
    object = array(values, size, list(NULL, names)),
    X = data,
    baseline = baseline,
    S_inter = array(interactions, size[c(1, 2, 2)], list(NULL, names, names)),
    scale = scale
  )
}

as_shapviz <- function(arguments) {
  if (is.matrix(arguments[["object"]])) {
    return(structure(do.call(shapviz::shapviz, arguments), scale = arguments$scale))
  }
  shapviz::mshapviz(lapply(arguments, as_shapviz))
}

# A swarm's colours run from low to high, which unordered categories have not. These come out grey.
uncoloured <- function(object) {
  unordered <- vapply(object$X, function(column) is.factor(column) && !is.ordered(column), NA)
  object$X[unordered] <- list(NA_real_)
  object
}

# shapviz 0.10.1 gives each pair two bars.
interaction_bar <- function(object, max_display = 10, ...) {
  plot <- shapviz::sv_interaction(object, kind = "bar", max_display = Inf, ...)
  first <- as.integer(plot$data$Var1)
  second <- as.integer(plot$data$Var2)
  once <- !duplicated(cbind(pmin(first, second), pmax(first, second)))
  plot$data <- utils::head(plot$data[once, ], max_display)
  plot
}

# One `color_var` comes as a list, in which NULL stands for no colour.
dependence <- function(object, v, color_var, ...) {
  if (length(v) == 1 && length(color_var) == 1) color_var <- color_var[[1]]
  shapviz::sv_dependence(object, v, color_var, ...)
}

# Each factor has a narrow strip, so its name is wrapped and its axis has few numbers.
interaction <- function(object, max_display = 5, ...) {
  plot <- shapviz::sv_interaction(uncoloured(object), max_display = max_display, ...)
  wrapped <- ggplot2::label_wrap_gen(14)
  plot +
    ggplot2::facet_grid(Variable1 ~ Variable2, switch = "y", labeller = wrapped) +
    ggplot2::scale_x_continuous(n.breaks = 4, guide = ggplot2::guide_axis(check.overlap = TRUE))
}

drawer <- function(kind) {
  switch(kind,
    importance = shapviz::sv_importance,
    beeswarm = function(object, ...) shapviz::sv_importance(uncoloured(object), kind = "beeswarm", ...),
    dependence = dependence,
    dependence2D = shapviz::sv_dependence2D,
    interaction = interaction,
    interaction_bar = interaction_bar,
    waterfall = shapviz::sv_waterfall,
    force = shapviz::sv_force
  )
}

panel <- function(parts, kind) {
  plot <- do.call(drawer(kind), c(list(as_shapviz(parts$arguments)), parts$options))
  # A panel's own title would only repeat its axis.
  look <- ggplot2::theme(text = ggplot2::element_text(size = 9), plot.title = ggplot2::element_blank())
  plot <- patchwork::wrap_plots(plot) & look
  title <- ggplot2::theme(plot.title = ggplot2::element_text(size = 10, hjust = 0.5))
  plot + patchwork::plot_annotation(parts$title, theme = title)
}

# shapviz warns of the grey categories, and ggplot2 of how shapviz blanks an axis title.
figure <- function(kind, panels) {
  plots <- suppressWarnings(lapply(panels, panel, kind))
  patchwork::wrap_plots(lapply(plots, function(plot) patchwork::wrap_elements(full = plot)), ncol = 1)
}

stamped <- function(plot, stamp, colour) {
  look <- ggplot2::element_text(size = 8, face = "bold", colour = colour, hjust = 1)
  plot + patchwork::plot_annotation(stamp, theme = ggplot2::theme(plot.title = look))
}

draw <- function(plot, kind, path, width, height, dpi) {
  path <- gsub("%", "%%", path, fixed = TRUE) # A device takes its file's name for a format.
  switch(kind,
    png = grDevices::png(path, width, height, "in", res = dpi, type = "cairo"),
    tiff = grDevices::tiff(path, width, height, "in", compression = "lzw", res = dpi, type = "cairo"),
    svg = grDevices::svg(path, width, height),
    pdf = grDevices::cairo_pdf(path, width, height)
  )
  on.exit(grDevices::dev.off())
  theme <- ggplot2::theme_set(ggplot2::theme_bw(9))
  on.exit(ggplot2::theme_set(theme), add = TRUE)
  # The labels of a force plot are placed at random.
  withr::with_seed(1, suppressWarnings(print(plot)))
  NULL
}

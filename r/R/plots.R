# ggplot objects. Each maps columns that the toolkit computed, and uses no statistic of ggplot2's.

#' Plots to Adjust
#'
#' `autoplot()` gives a ggplot of the toolkit's numbers, so `+ labs()`, themes and `ggsave()` work. `plot()` draws it.
#'
#' @details
#' `plot()` also takes the name of any figure of [mw_figure()]. One that has no ggplot is shown as an image.
#'
#' @param object A result of this package.
#' @param kind For results: `"predicted-measured"`, `"residuals"`, `"fold-errors"`, `"shap-importance"`,
#'   `"shap-beeswarm"`, `"shap-dependence"`, `"partial-dependence"`, `"response-surfaces"` or `"front-tradeoffs"`.
#'   For an explanation: `"beeswarm"`, `"importance"` or `"dependence"`.
#' @param responses The responses to show, by default all. A response surface shows the first only.
#' @param model For the first two kinds, another of the compared models.
#' @param top How many of the most important factors to show.
#' @param factors,colour For a dependence, the factors to show, and one to colour by.
#' @param method For correlations, the coefficient to show.
#' @param ... For the SHAP plots of results, `top`, `factors` and `colour`.
#' @return A ggplot, whose `data` are the numbers shown.
#' @examplesIf mw_available()
#' autoplot(mw_correlations(rock)) + ggplot2::labs(title = "Rock samples")
#' @import ggplot2
#' @name mw_plots
NULL

#' @importFrom ggplot2 autoplot
#' @export
ggplot2::autoplot

# Okabe and Ito's, as in the toolkit's figures.
blue <- "#0072B2"
orange <- "#D55E00"

# A theme of the user's own, from theme_set(), is left in force.
finished <- function(plot, synthetic = FALSE, notes = NULL) {
  notes <- c(if (isTRUE(synthetic)) "Synthetic data.", notes)
  plot <- plot + labs(caption = if (length(notes)) paste(notes, collapse = "\n"))
  if (identical(theme_get(), theme_grey())) plot + theme_bw() else plot
}

in_order <- function(x, levels = x) factor(x, unique(levels))

# Two columns may share a label, and must still get a panel each.
headed <- function(names, headings) in_order(make.unique(unlist(headings), " ")[match(names, names(headings))])

grid_of <- function(down, across, ...) {
  facet_grid(vars({{ down }}), vars({{ across }}), scales = "free", labeller = label_wrap_gen(20), ...)
}

unusable <- function(responses) if (length(responses)) paste0("No usable model for ", toString(responses), ".")

no_plot <- function(kind, kinds) {
  text <- paste0("There is no ggplot \"", toString(kind), "\". Choose from: ", toString(kinds), ". ")
  stop(errorCondition(paste0(text, "mw_figure() has more."), class = c("mixwright_no_plot", "mixwright_error")))
}

# The plot() method of every result.
#' @rawNamespace S3method(plot, mw_frame, plot_result)
#' @rawNamespace S3method(plot, mw_pareto, plot_result)
#' @rawNamespace S3method(plot, mw_pca, plot_result)
#' @rawNamespace S3method(plot, mw_results, plot_result)
#' @rawNamespace S3method(plot, mw_shap, plot_result)
#' @rawNamespace S3method(plot, mw_tukey, plot_result)
plot_result <- function(x, y = NULL, ..., name = NULL, kind = NULL) {
  given <- c(list(x), as.list(c(y, name, kind)[1]), list(...))
  drawn <- tryCatch(do.call(autoplot, given), mixwright_no_plot = function(error) do.call(mw_figure, given))
  print(drawn)
  invisible(drawn)
}

#' @rdname mw_plots
#' @export
autoplot.mw_results <- function(object, kind = "predicted-measured", responses = NULL, model = NULL, ...) {
  of_shap <- paste0("shap-", c("importance", "beeswarm", "dependence"))
  of_rows <- list(`predicted-measured` = parity_plot, residuals = residual_plot)
  of_frames <- list(
    `fold-errors` = folds_plot, `partial-dependence` = curves_plot, `response-surfaces` = surfaces_plot,
    `front-tradeoffs` = recipes_plot
  )
  if (!isTRUE(kind %in% (kinds <- c(names(of_rows), of_shap, names(of_frames))))) no_plot(kind, kinds)
  if (kind %in% of_shap) {
    return(autoplot(mw_explain(object, responses, model), sub("shap-", "", kind), ...))
  }
  no_more(...)
  info <- object$info
  if (kind %in% names(of_rows)) {
    rows <- fitted_rows(object, responses, model, TRUE)
    rows <- rows[!is.na(rows$predicted), ]
    rows$panel <- headed(rows$response, info$headings)
    panels <- facet_wrap(vars(.data$panel), scales = "free", labeller = label_wrap_gen(32))
    return(finished(of_rows[[kind]](rows) + panels, info$synthetic))
  }
  if (!is.null(model)) fail("The plot \"", kind, "\" takes no `model`.")
  responses <- chosen_of(responses, info$responses, "response")
  rows_of <- function(what) {
    rows <- part_of(object, what)
    if (!nrow(rows <- rows[rows$response %in% responses, ])) fail("These results have nothing to show in ", what, ".")
    cbind(rows, panel = headed(rows$response, info$headings))
  }
  scores <- glance(object)
  weak <- intersect(scores$response[!scores$skilful], responses)
  finished(of_frames[[kind]](object, rows_of), info$synthetic, unusable(weak))
}

parity_plot <- function(rows) {
  ggplot(rows, aes(.data$measured, .data$predicted)) +
    geom_abline(colour = "grey55") +
    geom_blank(aes(.data$predicted, .data$measured)) + # Both axes get the same range.
    geom_point(colour = blue, alpha = 0.7) +
    labs(x = "Measured", y = "Predicted (held out)")
}

residual_plot <- function(rows) {
  ggplot(rows, aes(.data$predicted, .data$residual)) +
    geom_hline(yintercept = 0, colour = "grey55") +
    geom_point(colour = blue, alpha = 0.7) +
    labs(x = "Predicted (held out)", y = "Measured - predicted")
}

folds_plot <- function(results, rows_of) {
  ggplot(rows_of("fold_metrics"), aes(.data$rmse, in_order(.data$model, rev(.data$model)))) +
    geom_point(colour = blue, alpha = 0.6) +
    facet_wrap(vars(.data$panel), scales = "free_x") +
    labs(x = "RMSE in each split", y = NULL)
}

curves_plot <- function(results, rows_of) {
  rows <- rows_of("partial_dependence")
  rows$setting <- headed(rows$factor, results$info$headings)
  axis <- mixed_axis(rows$value, rows$factor, rows$level, scale_x_continuous)
  rows$place <- axis$places
  numeric <- rows$level %in% c(NA, "")
  ggplot(rows, aes(.data$place, .data$mean, ymin = .data$low, ymax = .data$high)) +
    geom_ribbon(data = rows[numeric, ], fill = blue, alpha = 0.2) +
    geom_line(data = rows[numeric, ], colour = blue) +
    geom_pointrange(data = rows[!numeric, ], colour = blue, size = 0.3) +
    axis$scale +
    grid_of(.data$panel, .data$setting) +
    labs(x = NULL, y = "Mean prediction")
}

# A plot has one kind of axis, for its panels of numbers and of categories alike. So the levels get places beyond every
# number, and a panel that lies out there is marked with their names.
mixed_axis <- function(value, factor, level, scale) {
  named <- !level %in% c(NA, "")
  if (!any(named)) {
    return(list(places = value))
  }
  key <- paste(as.integer(in_order(factor)), value)
  first <- which(named & !duplicated(key))
  first <- first[order(factor[first], value[first])]
  start <- 10 * ceiling(max(abs(value), na.rm = TRUE)) + 10
  places <- start + seq_along(first) + length(first) * as.integer(in_order(factor[first]))
  list(
    places = ifelse(named, places[match(key, key[first])], value),
    scale = scale(
      breaks = function(limits) if (isTRUE(limits[1] > start / 2)) places else pretty(limits, 3),
      labels = function(at) ifelse(at %in% places, level[first][match(at, places)], format(at, trim = TRUE)),
      minor_breaks = NULL, expand = expansion(0.08),
      guide = guide_axis(angle = if (identical(scale, scale_x_continuous)) 45 else 0)
    )
  )
}

coded_values <- function(column) {
  if (is.numeric(column)) {
    return(data.frame(value = column, level = NA_character_))
  }
  data.frame(value = as.integer(as.factor(column)), level = as.character(column))
}

# A fill has one scale, so a plot shows one surface.
surfaces_plot <- function(results, rows_of) {
  rows <- rows_of("surface_maps")
  rows <- rows[rows$response == rows$response[1] & rows$surface == rows$surface[1], ]
  headings <- results$info$headings
  held <- results$surface_settings
  held <- held[held$response == rows$response[1] & held$surface == rows$surface[1], ]
  at <- paste(headings[held$factor], ifelse(held$level %in% c("", NA), signif(held$value, 5), held$level), sep = " = ")
  said <- c(
    if (nrow(held)) paste0("At ", toString(at), "."),
    if (any(rows$extrapolated)) "Pale areas lie outside the studied combinations."
  )
  ggplot(rows, aes(.data$x, .data$y, fill = .data$predicted, alpha = .data$extrapolated)) +
    geom_raster() +
    scale_fill_viridis_c() +
    scale_alpha_manual(values = c(`FALSE` = 1, `TRUE` = 0.35), guide = "none") +
    labs(
      x = headings[[rows$x_factor[1]]], y = headings[[rows$y_factor[1]]], fill = headings[[rows$response[1]]],
      subtitle = paste(strwrap(said, 70), collapse = "\n")
    )
}

recipes_plot <- function(results, rows_of) {
  front_plot(part_of(results, "designs"), names(results$info$goals), results$info$headings)
}

front_plot <- function(front, goals, headings = stats::setNames(goals, goals)) {
  if (length(goals) < 2) fail("A front can be drawn for two goals or more, and this one has one.")
  pairs_plot(front, goals, headings, "role") +
    geom_point(colour = "grey55") +
    geom_point(aes(colour = in_order(.data$role)), function(rows) rows[rows$role != "front", ], size = 3) +
    scale_colour_viridis_d(NULL, end = 0.9)
}

# With no layer yet. Several pairs get a grid of panels.
pairs_plot <- function(frame, names, headings, kept = NULL) {
  if (length(names) == 2) {
    axes <- labs(x = headings[[names[1]]], y = headings[[names[2]]])
    return(ggplot(frame, aes(.data[[names[1]]], .data[[names[2]]])) + axes)
  }
  each <- utils::combn(names, 2, simplify = FALSE, function(pair) {
    values <- lapply(frame[pair], coded_values)
    cbind(frame[kept], across = pair[1], down = pair[2], x = values[[1]], y = values[[2]])
  })
  rows <- do.call(rbind, each)
  x <- mixed_axis(rows$x.value, rows$across, rows$x.level, scale_x_continuous)
  y <- mixed_axis(rows$y.value, rows$down, rows$y.level, scale_y_continuous)
  rows[c("across", "down")] <- lapply(rows[c("across", "down")], headed, headings)
  ggplot(cbind(rows, x = x$places, y = y$places), aes(.data$x, .data$y)) +
    list(x$scale, y$scale, grid_of(.data$down, .data$across, switch = "both"), labs(x = NULL, y = NULL))
}

#' @rdname mw_plots
#' @export
autoplot.mw_shap <- function(object, kind = "beeswarm", top = if (kind == "dependence") 3 else 10,
                             factors = NULL, colour = NULL, ...) {
  kinds <- list(beeswarm = swarm_plot, importance = importance_plot, dependence = dependence_plot)
  if (!isTRUE(kind %in% names(kinds))) no_plot(kind, names(kinds))
  no_more(...)
  if (!is.numeric(top) || !isTRUE(top >= 1)) fail("`top` must be a whole number of at least 1.")
  each <- each_of(object)
  known <- names(each[[1]]$data)
  if (!is.null(colour)) chosen_of(colour, known, "factor")
  ranked <- importance_of(object)
  ranked <- unique(ranked$factor[order(-ranked$share)])
  factors <- if (is.null(factors)) utils::head(ranked, top) else chosen_of(factors, known, "factor")
  rows <- do.call(rbind, lapply(each, shap_rows, factors, colour))
  rows$panel <- in_order(rows$panel)
  rows$setting <- headed(rows$factor, each[[1]]$headings[known])
  weak <- Filter(function(own) !own$usable, each)
  notes <- c(unusable(lapply(weak, `[[`, "response")), if (!all(vapply(each, `[[`, NA, "exact"))) "Sampled estimates.")
  finished(kinds[[kind]](rows, each[[1]]$headings[colour]), each[[1]]$synthetic, notes)
}

shap_rows <- function(own, factors, colour) {
  do.call(rbind, lapply(factors, function(name) {
    column <- own$data[[name]]
    rows <- data.frame(
      response = own$response, panel = own$headings[[own$response]], factor = name, coded_values(column),
      shap = own$values[, name], importance = own$importance$importance[own$importance$factor == name]
    )
    # Unordered categories have no low and high, and come out grey.
    ends <- if ((is.numeric(column) || is.ordered(column)) && !all(is.na(column))) range(rows$value, na.rm = TRUE)
    rows$shade <- if (length(ends)) (rows$value - ends[1]) / diff(ends) else NA_real_
    if (is.null(colour)) rows else cbind(rows, colour = own$data[[colour]])
  }))
}

by_factor <- function(x) {
  list(facet_wrap(vars(.data$panel), scales = "free_x"), scale_y_discrete(limits = rev), labs(x = x, y = NULL))
}

importance_plot <- function(rows, colour) {
  ggplot(unique(rows[c("response", "panel", "factor", "setting", "importance")])) +
    geom_col(aes(.data$importance, .data$setting), fill = blue, width = 0.7) +
    by_factor("Mean |SHAP value|")
}

swarm_plot <- function(rows, colour) {
  ggplot(rows, aes(.data$shap, .data$setting, colour = .data$shade)) +
    geom_vline(xintercept = 0, colour = "grey55") +
    geom_point(position = position_jitter(width = 0, height = 0.25, seed = 1), size = 1) +
    scale_colour_viridis_c("Factor's\nvalue", limits = 0:1, breaks = 0:1, labels = c("low", "high")) +
    by_factor("SHAP value")
}

dependence_plot <- function(rows, colour) {
  axis <- mixed_axis(rows$value, rows$factor, rows$level, scale_x_continuous)
  points <- if (length(colour)) {
    scale <- if (is.numeric(rows$colour)) scale_colour_viridis_c else scale_colour_viridis_d
    list(geom_point(aes(colour = .data$colour)), scale(colour[[1]]))
  } else {
    geom_point(colour = blue, alpha = 0.7)
  }
  ggplot(cbind(rows, place = axis$places), aes(.data$place, .data$shap)) +
    points +
    axis$scale +
    grid_of(.data$panel, .data$setting) +
    labs(x = NULL, y = "SHAP value")
}

#' @rdname mw_plots
#' @export
autoplot.mw_frame <- function(object, method = object$method[1], ...) {
  no_more(...)
  made <- attr(object, "made")
  switch(kind_of(object),
    correlations = finished(correlation_plot(object, chosen_of(method, object$method, "method")[1])),
    confirmation = finished(confirmation_plot(object, made$results$info$headings), made$results$info$synthetic),
    plan = finished(runs_plot(object, made$headings), made$synthetic),
    fail("This table has no plot. Those of mw_correlations(), mw_confirm() and mw_plan() have one, while whole.")
  )
}

correlation_plot <- function(pairs, method) {
  rows <- as.data.frame(pairs)[pairs$method == method, ]
  names <- c(rows$x, rows$y)
  ggplot(rows, aes(in_order(.data$x, names), in_order(.data$y, rev(unique(names))), fill = .data$r)) +
    geom_tile() +
    geom_text(aes(label = sprintf("%.2f", .data$r)), size = 3) +
    scale_fill_gradient2(tools::toTitleCase(method), low = "#4393C3", high = "#D6604D", limits = c(-1, 1)) +
    scale_x_discrete(guide = guide_axis(angle = 45)) +
    labs(x = NULL, y = NULL)
}

confirmation_plot <- function(confirmed, headings) {
  rows <- cbind(as.data.frame(confirmed), panel = headed(confirmed$response, headings))
  ggplot(rows, aes(y = in_order(trimws(paste(.data$recipe, .data$role))))) +
    geom_pointrange(aes(.data$predicted, xmin = .data$low, xmax = .data$high, colour = "Predicted")) +
    geom_point(aes(.data$mean, colour = "Measured"), shape = 15, size = 2.5, position = position_nudge(y = -0.2)) +
    scale_colour_manual(NULL, values = c(Predicted = blue, Measured = orange)) +
    by_factor(NULL)
}

runs_plot <- function(runs, headings) {
  runs <- as.data.frame(runs)
  varying <- Filter(function(name) length(unique(runs[[name]])) > 1, names(headings))
  if (length(varying) < 2) fail("A plan can be drawn for two factors or more.")
  # Fifteen pairs fill a page.
  pairs_plot(runs, utils::head(varying, 6), headings) + geom_point(colour = blue, alpha = 0.4, size = 2.5)
}

#' @rdname mw_plots
#' @export
autoplot.mw_pareto <- function(object, ...) {
  no_more(...)
  finished(front_plot(object$front, names(object$goals)))
}

#' @rdname mw_plots
#' @export
autoplot.mw_pca <- function(object, ...) {
  no_more(...)
  first <- utils::head(object$components, 2)
  shares <- stats::setNames(sprintf("%s (%.0f%% of the variance)", first$component, 100 * first$share), first$component)
  rows <- object$loadings[object$loadings$component %in% first$component, ]
  plot <- ggplot(cbind(rows, panel = headed(rows$component, shares)), aes(.data$loading, in_order(.data$variable)))
  finished(plot + geom_col(fill = blue, width = 0.7) + by_factor("Loading"))
}

#' @rdname mw_plots
#' @export
autoplot.mw_tukey <- function(object, ...) {
  no_more(...)
  plot <- ggplot(object$means, aes(in_order(.data$level), .data$mean)) +
    geom_linerange(aes(ymin = .data$mean - .data$sd, ymax = .data$mean + .data$sd), colour = blue, na.rm = TRUE) +
    geom_point(colour = blue, size = 2.5) +
    geom_text(aes(label = .data$letters), hjust = 0, nudge_x = 0.08) +
    labs(x = toString(object$by), y = object$response)
  finished(plot, notes = c("Mean \u00b1 SD.", tukey_note(object)))
}

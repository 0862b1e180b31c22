# R's own generics for models, and those of broom.

#' Results as an R Model
#'
#' The results of a study answer the usual questions of a fitted model.
#'
#' @details
#' Fitted values and residuals are held out: each row is predicted by a model that was not fitted to it, in the first
#' repeat of the cross-validation. A flexible model's residuals on its own rows are far smaller than its errors will
#' be; `held_out = FALSE` gives those. Rows are named by their number in the data, and one with no prediction is `NA`.
#'
#' `coef()` gives the coefficients of the model that predicts, in the factors' own units and with the contrasts of
#' `lm()`. Only a polynomial has any, so for another model it is an error. If the response is modelled on the log or
#' logit scale, the attribute `scale` says so. Predictions also stop at what is physically possible, which
#' coefficients do not show. For a surface with its tests, see [mw_equation()].
#'
#' @param x,object The results of [mw_run()] or [mw_load()].
#' @param responses Some of the responses, by default all that were modelled.
#' @param model Another of the compared models, such as `"linear"`.
#' @param held_out `FALSE` for the model that was fitted to all rows.
#' @param newdata A data frame with every factor.
#' @param what The name of a table.
#' @param ... Not used.
#' @return `fitted()` and `residuals()` give a vector, or a matrix for several responses, and `coef()` a vector or a
#'   list of them. `tidy()` gives a row of scores for each response and model, and `glance()` those of the model in
#'   use. `augment()` gives the rows once for each response, with `.response`, `.fitted` and `.resid`; for `newdata`,
#'   `.lower`, `.upper` and `.extrapolated` take the place of `.resid`.
#' @examplesIf mw_available()
#' results <- mw_run(stack.loss ~ ., stackloss, effort = "quick", only = "compare")
#' glance(results)
#' head(augment(results))
#' coef(results, model = "linear")
#' @importFrom stats coef fitted formula residuals
#' @name mw_generics
NULL

#' @importFrom generics tidy
#' @export
generics::tidy

#' @importFrom generics glance
#' @export
generics::glance

#' @importFrom generics augment
#' @export
generics::augment

fitted_rows <- function(results, responses, model, held_out) {
  if (!isTRUE(held_out) && !isFALSE(held_out)) fail("`held_out` must be TRUE or FALSE.")
  toolkit("fits.fitted", list(results = results, responses = several(responses), model = model, held_out = held_out))
}

by_response <- function(rows, column) {
  names <- list(unique(rows$row), unique(rows$response))
  matrix(rows[[column]], ncol = length(names[[2]]), dimnames = names)[, ]
}

#' @rdname mw_generics
#' @export
fitted.mw_results <- function(object, responses = NULL, model = NULL, held_out = TRUE, ...) {
  no_more(...)
  by_response(fitted_rows(object, responses, model, held_out), "predicted")
}

#' @rdname mw_generics
#' @export
residuals.mw_results <- function(object, responses = NULL, model = NULL, held_out = TRUE, ...) {
  no_more(...)
  by_response(fitted_rows(object, responses, model, held_out), "residual")
}

#' @rdname mw_generics
#' @export
coef.mw_results <- function(object, responses = NULL, model = NULL, ...) {
  no_more(...)
  found <- toolkit("fits.coefficients", list(results = object, responses = several(responses), model = model))
  each <- lapply(found, function(own) {
    structure(unlist(own$values), names = unlist(own$terms), scale = if (own$scale != "none") own$scale)
  })
  if (length(each) == 1) each[[1]] else each
}

#' @rdname mw_generics
#' @export
formula.mw_results <- function(x, ...) {
  responses <- lapply(x$info$responses, as.name)
  left <- if (length(responses) == 1) responses[[1]] else as.call(c(quote(cbind), responses))
  right <- Reduce(function(sum, name) call("+", sum, name), lapply(x$info$factors, as.name))
  stats::as.formula(call("~", left, right), globalenv())
}

#' @rdname mw_generics
#' @export
tidy.mw_results <- function(x, what = "metrics", ...) part_of(x, what)

#' @rdname mw_generics
#' @export
glance.mw_results <- function(x, ...) {
  scores <- part_of(x, "metrics")
  shown <- c("response", "model", "r2", "rmse", "mae", "n", "groups", "skilful")
  `row.names<-`(scores[scores$model == x$info$model, shown], NULL)
}

#' @rdname mw_generics
#' @export
augment.mw_results <- function(x, newdata = NULL, responses = NULL, model = NULL, held_out = TRUE, ...) {
  no_more(...)
  if (is.null(newdata)) {
    rows <- fitted_rows(x, responses, model, held_out)
    added <- list(.row = rows$row, .response = rows$response, .fitted = rows$predicted, .resid = rows$residual)
    return(`row.names<-`(cbind(x$data[as.character(rows$row), , drop = FALSE], added), NULL))
  }
  predicted <- predict(x, newdata <- as.data.frame(as_table(newdata, "newdata")), model)
  modelled <- Filter(function(name) paste(name, "low") %in% names(predicted), x$info$responses)
  each <- lapply(chosen_of(responses, modelled, "modelled response"), function(name) {
    added <- predicted[c(paste0(name, c("", " low", " high")), "extrapolated")]
    cbind(newdata, .response = name, stats::setNames(added, c(".fitted", ".lower", ".upper", ".extrapolated")))
  })
  if (length(each) == 1) each[[1]] else do.call(rbind, c(each, make.row.names = FALSE))
}

#' @export
tidy.mw_shap <- function(x, ...) as.data.frame(x)

#' @export
glance.mw_shap <- function(x, ...) {
  shown <- c("response", "scale", "baseline", "method", "exact", "background_size")
  do.call(rbind, lapply(each_of(x), function(own) list2DF(own[shown])))
}

#' @export
tidy.mw_pca <- function(x, what = "loadings", ...) part_of(x, what)

#' @export
tidy.mw_pareto <- function(x, what = "front", ...) part_of(x, what)

#' @export
tidy.mw_frame <- function(x, ...) if (kind_of(x) == "plan") attr(x, "made")$terms else as.data.frame(x)

#' @export
glance.mw_frame <- function(x, ...) {
  if (kind_of(x) != "plan") fail("glance() takes results, an explanation, an equation, or the whole of a plan.")
  attr(x, "made")$worth
}

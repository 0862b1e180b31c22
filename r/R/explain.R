#' SHAP Values and Interactions
#'
#' Interventional SHAP values of a study's models, or of any model fitted in R: how far each factor moves a
#' prediction.
#'
#' @details
#' `baseline` plus a row of `values` is that row's prediction, on the model's `scale`: `"none"` for the response's own
#' units, `"log"`, `"logit"`, or `"uncensored"` for its own units before a floor or ceiling. A `glm` is explained on the
#' scale of its link, unless you pass `type = "response"`. Off its diagonal, `interactions` holds half of each pair's
#' Shapley interaction index; the diagonal is the remainder.
#'
#' `shapviz::shapviz()` turns an explanation, or the results of a study, into a shapviz object with interactions and
#' the attribute `scale`, or an mshapviz for several, whose names give the scale. A factor named `shap` or `SHAP` gets
#' an underscore there, because shapviz uses those names itself.
#'
#' @param object The results of [mw_run()], a fitted model, or a function of a table like `X`.
#' @param responses For results, the responses to take, by default all. For a model, names for its outputs.
#' @param models Compared models to take in place of the one in use.
#' @param X A data frame or matrix of the rows to explain. For a model with a formula, columns that it does not use
#'   are left out. For any other, each column is a factor.
#' @param background The rows to compare with. By default `X`, or 128 rows drawn from it.
#' @param predict_function A `function(object, X, ...)` that gives a numeric vector, or a table with a column for
#'   each response. By default `predict`.
#' @param ... Passed to `predict_function`, such as `type = "response"`.
#' @param exact By default values are exact up to 12 factors and sampled past that. `TRUE` is allowed up to 16.
#' @param seed For the background and any sampling. R's own random state is left alone.
#' @return For one response, a list of class `mw_explanation` with `values` (rows by factors), `interactions` (rows
#'   by factors by factors), `baseline`, `scale`, `data`, `importance`, `exact` and `standard_errors`. For several,
#'   a named list of these. Both have `print`, `summary`, `autoplot`, `tidy`, `glance` and `as.data.frame` methods.
#' @examplesIf mw_available()
#' fit <- lm(len ~ supp * dose, ToothGrowth)
#' explanation <- mw_explain(fit, ToothGrowth)
#' explanation
#' summary(explanation)$interactions
#'
#' if (requireNamespace("shapviz", quietly = TRUE)) {
#'   shapviz::sv_dependence(shapviz::shapviz(explanation), "dose")
#' }
#' @export
mw_explain <- function(object, ...) UseMethod("mw_explain")

#' @rdname mw_explain
#' @export
mw_explain.mw_results <- function(object, responses = NULL, models = NULL, ...) {
  no_more(...)
  if (is.data.frame(responses)) fail("A run's explanations are of its own rows, so give no table here.")
  given <- list(results = object, responses = several(responses), models = several(models))
  new_explanations(toolkit("views.of_results", given))
}

#' @rdname mw_explain
#' @export
mw_explain.default <- function(object, X, background = NULL, predict_function = NULL, ...,
                               responses = NULL, exact = NULL, seed = 42) {
  if (missing(X)) fail("Give `X`: the rows to explain, with a column for each of the model's factors.")
  if (!is.numeric(seed) || !isTRUE(seed >= 0 & seed %% 1 == 0)) fail("`seed` must be one whole number, from 0 up.")
  # predict() would ignore kernelshap's names for these, and the values would silently be others.
  if (any(c("bg_X", "pred_fun") %in% ...names())) fail("Use `background` and `predict_function`, not bg_X or pred_fun.")
  if (is.null(predict_function)) {
    predict_function <- if (is.function(object)) function(object, X, ...) object(X, ...) else stats::predict
  }
  outputs <- function(rows) {
    if (is.matrix(X)) rows <- `colnames<-`(as.matrix(rows), colnames(X))
    as_predictions(predict_function(object, rows, ...))
  }
  whole <- as.data.frame(as_table(X, "X"))
  idle <- if (!is.matrix(X)) idle_columns(object, whole, background, outputs)
  shown <- if (length(idle)) whole[!names(whole) %in% idle] else whole
  pool <- pooled(shown, background)
  plain <- vapply(pool, function(column) is.double(column) && is.null(attributes(column)) && !anyNA(column), NA)
  predict <- function(columns) {
    columns[plain] <- lapply(columns[plain], as.vector)
    columns[!plain] <- Map(function(column, picks) column[as.vector(picks)], pool[!plain], columns[!plain])
    held <- lapply(whole[idle], `[`, rep(1, length(columns[[1]])))
    to_python(outputs(list2DF(c(stats::setNames(columns, names(pool)), held)[names(whole)])))
  }
  stand_in <- pool
  stand_in[!plain] <- lapply(pool[!plain], function(column) match(column, column))
  new_explanations(calling_back("views.of_function", predict, list(
    X = shown, stand_in = stand_in, own_background = !is.null(background),
    output = output_of(object, whole, outputs, responses), responses = responses, exact = exact, seed = seed, jobs = 1
  )))
}

# The response, ids and the like: columns that the model's formula leaves out, and that change none of its predictions.
# Both must hold, since an offset or a random effect may be no term, and a term may have no effect on these rows.
idle_columns <- function(object, X, background, outputs) {
  inputs <- if (!is.function(object)) formula_inputs(object)
  if (!any(inputs %in% names(X)) || !nrow(X)) {
    return(NULL)
  }
  others <- setdiff(names(X), inputs)
  given <- if (is.null(background)) names(X) else c(inputs, colnames(background))
  compared <- intersect(names(X), given)
  rows <- X[c(seq_len(nrow(X)), rep(1, NROW(background))), , drop = FALSE]
  rows[compared] <- pooled(X[compared], background)
  usual <- outputs(rows)
  held <- function(name) replace(rows, name, rows[rep(1, nrow(rows)), name, drop = FALSE])
  Filter(function(name) identical(outputs(held(name)), usual), others)
}

formula_inputs <- function(object) {
  labels <- function() all.vars(str2expression(attr(stats::terms(object), "term.labels")))
  right <- function() all.vars(stats::formula(object)[[3]])
  inputs <- or_null(labels())
  if (!length(inputs)) inputs <- or_null(right())
  if (!"." %in% inputs) inputs
}

or_null <- function(code) tryCatch(suppressWarnings(code), error = function(error) NULL)

# What the predictions are of, and on which scale. A predict_function may give anything, so they are compared with
# the model's own. Other kinds of model may predict something else than their response, such as a hazard.
output_of <- function(object, X, outputs, name) {
  link <- if (!is.function(object)) or_null(stats::family(object)$link)
  if (is.null(link) && !inherits(object, c("nls", "loess"))) {
    return(list())
  }
  same_as <- function(...) {
    isTRUE(or_null(all.equal(outputs(X), as_predictions(predict(object, X, ...)), check.attributes = FALSE)))
  }
  name <- c(name, or_null(deparse1(stats::formula(object)[[2]])), "prediction")[1]
  if (same_as(type = "response")) {
    return(list(response = name))
  }
  if (!same_as(type = "link")) {
    return(list())
  }
  known <- link %in% c("log", "logit")
  if (known) list(response = name, scale = link) else list(response = paste0(link, "(", name, ")"))
}

# An error in `predict` reaches the user as the condition that it was, not wrapped as one of Python's.
calling_back <- function(name, predict, arguments) {
  seen <- new.env()
  watched <- function(rows) withCallingHandlers(predict(rows), error = function(error) seen$error <- error)
  withCallingHandlers(
    toolkit(name, c(predict = watched, arguments)),
    python.builtin.Exception = function(error) if (!is.null(seen$error)) stop(seen$error)
  )
}

# X with the background beneath it.
pooled <- function(X, background) {
  X <- as.data.frame(X)
  if (!all(dim(X)) || identical(nrow(background), 0L)) fail("X and the background each need rows and columns.")
  if (twice <- anyDuplicated(names(X))) fail("X has more than one column called \"", names(X)[twice], "\".")
  if (is.null(background)) {
    return(X)
  }
  background <- as.data.frame(as_table(background, "background"))
  if (length(absent <- setdiff(names(X), names(background)))) fail("The background lacks ", toString(absent), ".")
  background <- background[names(X)]
  if (any(mixed <- vapply(X, is.numeric, NA) != vapply(background, is.numeric, NA))) {
    fail("\"", names(X)[mixed][1], "\" holds numbers in only one of X and the background.")
  }
  rbind(X, background, make.row.names = FALSE)
}

as_predictions <- function(outputs) {
  if (is.data.frame(outputs)) outputs <- as.matrix(outputs)
  if (!is.numeric(outputs)) {
    fail(
      "The model must predict numbers, but it gave a ", class(outputs)[1], ". Pass a `predict_function` ",
      "that returns a vector or a matrix, such as function(object, X) predict(object, X)$predictions."
    )
  }
  if (is.null(colnames(outputs))) {
    return(as_numbers(outputs))
  }
  as.data.frame(`rownames<-`(outputs, NULL))
}

new_explanations <- function(parts) {
  each <- lapply(parts, function(own) {
    factors <- names(own$data)
    dimnames(own$values) <- dimnames(own$standard_errors) <- list(NULL, factors)
    dimnames(own$interactions) <- list(NULL, factors, factors)
    structure(own, class = c("mw_explanation", "mw_shap"))
  })
  names(each) <- vapply(each, `[[`, "", "response")
  if (length(each) == 1) each[[1]] else structure(each, class = c("mw_explanations", "mw_shap"))
}

#' @export
`[.mw_explanations` <- function(x, i) {
  if (anyNA(names(chosen <- unclass(x)[i]))) fail("Choose from: ", toString(names(x)), ".")
  structure(chosen, class = class(x))
}

each_of <- function(x) if (inherits(x, "mw_explanation")) list(x) else unname(unclass(x))

parts_of <- function(x) several(lapply(each_of(x), unclass))

importance_of <- function(x) {
  do.call(rbind, lapply(each_of(x), function(own) cbind(response = own$response, own$importance, scale = own$scale)))
}

#' @export
print.mw_shap <- function(x, digits = 3, ...) {
  for (own in each_of(x)) {
    say(
      "SHAP values of ", own$title, " (", if (own$exact) "exact" else "sampled", "; ", own$method, "): ",
      nrow(own$values), " rows against ", own$background_size, " background rows, baseline ", format(own$baseline)
    )
    for (note in notes_on(own)) say(note)
    print(own$importance, digits = digits, row.names = FALSE, ...)
  }
  invisible(x)
}

notes_on <- function(own) {
  scale <- switch(own$scale,
    log = "The values add up to the natural logarithm of the prediction.",
    logit = "The values are log-odds.",
    uncensored = "The values add up to the prediction before its floor or ceiling."
  )
  c(scale, if (own$synthetic) "Synthetic data.", if (!own$usable) unusable(own$response))
}

#' @export
summary.mw_shap <- function(object, ...) {
  strengths <- toolkit("views.strengths", list(parts = parts_of(object)))
  list(importance = importance_of(object), interactions = strengths)
}

#' @export
as.data.frame.mw_shap <- function(x, ...) toolkit("views.long", list(parts = parts_of(x)))

# The methods of shapviz::shapviz(), registered when shapviz loads.

#' @rawNamespace S3method(shapviz::shapviz, mw_explanation, shapviz_explanation)
shapviz_explanation <- function(object, ...) {
  # Its axes say only "SHAP value", and a single object has no name to put above them.
  if (length(notes <- notes_on(object))) message("SHAP values of ", object$title, ". ", paste(notes, collapse = " "))
  as_shapviz(object, ...)
}

as_shapviz <- function(own, ...) {
  # shapviz plots its own columns "shap" and "SHAP" beside the factors, and would mix them up.
  factors <- make.unique(sub("^(shap|SHAP)$", "\\1_", names(own$data)), "_")
  made <- shapviz::shapviz(
    `colnames<-`(own$values, factors),
    X = stats::setNames(own$data, factors),
    baseline = own$baseline,
    S_inter = `dimnames<-`(own$interactions, list(NULL, factors, factors)),
    ...
  )
  structure(made, scale = own$scale)
}

#' @rawNamespace S3method(shapviz::shapviz, mw_explanations, shapviz_explanations)
shapviz_explanations <- function(object, ...) {
  shapviz::mshapviz(stats::setNames(lapply(object, as_shapviz, ...), vapply(object, `[[`, "", "title")))
}

#' @rawNamespace S3method(shapviz::shapviz, mw_results, shapviz_results)
shapviz_results <- function(object, responses = NULL, models = NULL, ...) {
  shapviz::shapviz(mw_explain(object, responses, models), ...)
}

mw_explain <- function(object, ...) UseMethod("mw_explain")

mw_explain.mw_results <- function(object, responses = NULL, models = NULL, ...) {
  no_more(...)
  if (is.data.frame(responses)) fail("A run's explanations are of its own rows, so give no table here.")
  given <- list(results = object, responses = several(responses), models = several(models))
  new_explanations(toolkit("explaining.of_results", given))
}

mw_explain.default <- function(object, X, background = NULL, predict_function = NULL, ...,
                               responses = NULL, exact = NULL, seed = 42) {
  if (is.null(predict_function)) {
    predict_function <- if (is.function(object)) function(object, X, ...) object(X, ...) else stats::predict
  }
  shown <- as_table(X, "X")
  pool <- pooled(shown, background)
  predict <- function(picks) {
    rows <- list2DF(stats::setNames(lapply(seq_along(pool), function(j) pool[[j]][picks[, j]]), names(pool)))
    if (is.matrix(X)) rows <- `colnames<-`(as.matrix(rows), colnames(X))
    to_python(as_predictions(predict_function(object, rows, ...)))
  }
  # Equal values get the same pick, so that the toolkit predicts each distinct row once.
  picks <- matrix(unlist(lapply(pool, function(column) match(column, column))), nrow(pool), ncol(pool))
  new_explanations(calling_back("explaining.of_function", predict, list(
    X = shown, picks = picks, own_background = !is.null(background),
    responses = responses, exact = exact, seed = seed, jobs = 1
  )))
}

# An error in `predict` reaches the user as the condition that it was, not wrapped as one of Python's.
calling_back <- function(name, predict, arguments) {
  seen <- new.env()
  watched <- function(picks) withCallingHandlers(predict(picks), error = function(error) seen$error <- error)
  withCallingHandlers(
    toolkit(name, c(predict = watched, arguments)),
    python.builtin.Exception = function(error) if (!is.null(seen$error)) stop(seen$error)
  )
}

# X with the background beneath it.
pooled <- function(X, background) {
  X <- as.data.frame(X)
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
    return(array(as.double(outputs), if (is.null(dim(outputs))) length(outputs) else dim(outputs)))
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

`[.mw_explanations` <- function(x, i) {
  if (anyNA(names(chosen <- unclass(x)[i]))) fail("Choose from: ", toString(names(x)), ".")
  structure(chosen, class = class(x))
}

each_of <- function(x) if (inherits(x, "mw_explanation")) list(x) else unname(unclass(x))

parts_of <- function(x) several(lapply(each_of(x), function(own) unclass(own)[names(own) != "importance"]))

importance_of <- function(x) {
  do.call(rbind, lapply(each_of(x), function(own) cbind(response = own$response, own$importance)))
}

print.mw_shap <- function(x, digits = 3, ...) {
  for (own in each_of(x)) {
    say(
      "SHAP values of ", own$response, " (", if (own$exact) "exact" else "sampled", "; ", own$method, "): ",
      nrow(own$values), " rows against ", own$background_size, " background rows, baseline ", format(own$baseline)
    )
    print(own$importance, digits = digits, row.names = FALSE, ...)
  }
  invisible(x)
}

summary.mw_shap <- function(object, ...) {
  strengths <- toolkit("explaining.strengths", list(parts = parts_of(object)))
  list(importance = importance_of(object), interactions = strengths)
}

as.data.frame.mw_shap <- function(x, ...) toolkit("explaining.long", list(parts = parts_of(x)))

# The methods of shapviz::shapviz(), registered when shapviz loads.

shapviz_explanation <- function(object, ...) {
  # shapviz plots its own columns "shap" and "SHAP" beside the factors, and would mix them up.
  factors <- make.unique(sub("^(shap|SHAP)$", "\\1_", names(object$data)), "_")
  shapviz::shapviz(
    `colnames<-`(object$values, factors),
    X = stats::setNames(object$data, factors),
    baseline = object$baseline,
    S_inter = `dimnames<-`(object$interactions, list(NULL, factors, factors)),
    ...
  )
}

shapviz_explanations <- function(object, ...) shapviz::mshapviz(lapply(object, shapviz_explanation, ...))

shapviz_results <- function(object, responses = NULL, models = NULL, ...) {
  shapviz::shapviz(mw_explain(object, responses, models), ...)
}

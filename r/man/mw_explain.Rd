\name{mw_explain}
\alias{mw_explain}
\alias{mw_explain.mw_results}
\alias{mw_explain.default}
\encoding{UTF-8}
\title{SHAP Values and Interactions}
\description{
Interventional SHAP values, in the response's units, of a study's models or of any model fitted in R.
}
\usage{
mw_explain(object, ...)

\method{mw_explain}{mw_results}(object, responses = NULL, models = NULL, ...)

\method{mw_explain}{default}(object, X, background = NULL, predict_function = NULL, ...,
           responses = NULL, exact = NULL, seed = 42)
}
\arguments{
\item{object}{The results of \code{\link{mw_run}}, a fitted model, or a function of a table like \code{X}.}
\item{responses}{For results, the responses to take, by default all. For a model, names for its outputs.}
\item{models}{Explained models to take in place of the one in use; see \code{object$explained_models}.}
\item{X}{A data frame or matrix of the rows to explain, with one column for each factor and no response.}
\item{background}{The rows to compare with. By default \code{X}, or 128 rows drawn from it.}
\item{predict_function}{A \code{function(object, X, ...)} that gives a numeric vector, or a table with a
  column for each response. By default \code{predict}.}
\item{...}{Passed to \code{predict_function}, such as \code{type = "response"}.}
\item{exact}{By default values are exact up to 12 factors and sampled past that. \code{TRUE} is allowed up to
  16.}
\item{seed}{For the background and any sampling. R's own random state is left alone.}
}
\details{
\code{baseline} plus a row of \code{values} is that row's prediction. Off its diagonal, \code{interactions}
holds half of each pair's Shapley interaction index; the diagonal is the remainder.

\code{shapviz::shapviz()} turns an explanation, or the results of a study, into a shapviz object with
interactions, or an mshapviz for several. A factor named \code{shap} or \code{SHAP} gets an underscore there,
because shapviz uses those names itself.
}
\value{
For one response, a list of class \code{mw_explanation} with \code{values} (rows by factors),
\code{interactions} (rows by factors by factors), \code{baseline}, \code{data}, \code{importance},
\code{exact} and \code{standard_errors}. For several, a named list of these. Both have \code{print},
\code{summary}, \code{plot} and \code{as.data.frame} methods.
}
\examples{
\dontshow{if (mw_available()) withAutoprint(\{ # The examples need Python.}
fit <- lm(len ~ supp * dose, ToothGrowth)
explanation <- mw_explain(fit, ToothGrowth[c("supp", "dose")])
explanation
summary(explanation)$interactions

if (requireNamespace("shapviz", quietly = TRUE)) {
  shapviz::sv_dependence(shapviz::shapviz(explanation), "dose")
}
\dontshow{\})}
}

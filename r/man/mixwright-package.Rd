\name{mixwright-package}
\alias{mixwright-package}
\alias{mixwright}
\encoding{UTF-8}
\title{Honest Models, Exact SHAP Values and Recipes from Lab Runs}
\description{
\code{\link{mw_run}} takes a table of lab runs through statistics, a comparison of models, explanations and a
search for recipes. \code{\link{mw_describe}}, \code{\link{mw_correlations}}, \code{\link{mw_pca}},
\code{\link{mw_metrics}}, \code{\link{mw_explain}}, \code{\link{mw_pareto}} and \code{\link{mw_audit}} each
stand alone. \code{\link{mw_table}} and \code{\link{mw_figure}} prepare any result for a paper.
}
\details{
The computing is done in Python, which starts at the first call; see \code{\link{mw_install}}. A mistake in
the input raises an error of class \code{mixwright_error}. Python's warnings have the class
\code{mixwright_warning}, and progress comes as messages.
}

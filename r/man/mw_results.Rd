\name{mw_results}
\alias{mw_results}
\alias{print.mw_results}
\alias{summary.mw_results}
\alias{as.data.frame.mw_results}
\alias{predict.mw_results}
\alias{mw_lab_sheet}
\alias{mw_confirm}
\encoding{UTF-8}
\title{Use the Results of a Study}
\description{
Findings, tables and predictions from \code{\link{mw_run}}, and the check of its recipes in the lab.
}
\usage{
\method{print}{mw_results}(x, digits = 3, ...)

\method{summary}{mw_results}(object, ...)

\method{as.data.frame}{mw_results}(x, ..., what = "metrics")

\method{predict}{mw_results}(object, newdata, model = NULL, ...,
  sheet = NULL, encoding = NULL, decimal = NULL, missing = character())

mw_lab_sheet(results)

mw_confirm(results, measured, denominator = "measured",
  sheet = NULL, encoding = NULL, decimal = NULL, missing = character())
}
\arguments{
\item{x, object}{The results of \code{\link{mw_run}} or \code{\link{mw_load}}.}
\item{results}{The same, or the path of their folder.}
\item{digits}{Significant digits.}
\item{...}{For \code{print}, passed to that of a data frame.}
\item{what}{The name of a table.}
\item{newdata}{A data frame or a file with every factor.}
\item{model}{Another of the compared models, such as \code{"quadratic"}.}
\item{measured}{A data frame or a file with the factors as made and the responses as measured.}
\item{denominator}{What a relative error divides by: \code{"measured"} or \code{"predicted"}.}
\item{sheet, encoding, decimal, missing}{How a file is read, as for \code{\link{mw_read}}.}
}
\value{
\code{summary()} gives the report's findings as text. \code{predict()} gives the rows of \code{newdata}, then
each response with its \code{low} and \code{high}, and \code{extrapolated}. \code{mw_lab_sheet()} gives the
chosen recipes with empty responses. \code{mw_confirm()} gives a row for each recipe and response, with the
prediction, the measured mean and the error.
}
\examples{
\dontshow{if (mw_available()) withAutoprint(\{ # The examples need Python.}
results <- mw_run(stack.loss ~ ., stackloss, goals = list(stack.loss = "min"), effort = "quick")
summary(results)
predict(results, data.frame(Air.Flow = 60, Water.Temp = 20, Acid.Conc. = 85))

sheet <- mw_lab_sheet(results)[1:3, ]
sheet$stack.loss <- c(7, 8, 8) # Made up for this example.
mw_table(mw_confirm(results, sheet))
\dontshow{\})}
}

\name{mw_metrics}
\alias{mw_metrics}
\encoding{UTF-8}
\title{Score Predictions}
\description{
The accuracy of your own predictions.
}
\usage{
mw_metrics(measured, predicted)
}
\arguments{
\item{measured, predicted}{Two numeric vectors, or two tables with a column for each response. Rows are paired
  by position and columns by name. A missing value is an error.}
}
\value{
A data frame of \code{n}, \code{r2} (1 - SSE/SST), \code{rmse}, \code{mae}, \code{mape} (in per cent of the
measured value), \code{bias} (predicted - measured), and \code{p50}, \code{p90}, \code{p95} and \code{max} of
the absolute error.
}
\examples{
\dontshow{if (mw_available()) withAutoprint(\{ # The examples need Python.}
mw_metrics(cars$dist, fitted(lm(dist ~ speed, cars)))
\dontshow{\})}
}

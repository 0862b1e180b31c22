\name{mw_audit}
\alias{mw_audit}
\encoding{UTF-8}
\title{Check Printed Tables}
\description{
Checks the tables of a paper, each alone and against the others.
}
\usage{
mw_audit(..., encoding = NULL, decimal = NULL)
}
\arguments{
\item{...}{Data frames, or paths of CSV or Excel files. Each number stands for all that round to it, so give
  numbers as text to keep their trailing zeros.}
\item{encoding, decimal}{As for \code{\link{mw_read}}.}
}
\value{
A data frame of \code{check}, \code{place}, \code{printed}, \code{recomputed}, \code{verdict}
(\code{"agrees"}, \code{"disagrees"} or \code{"cannot tell"}) and \code{note}.
}
\examples{
\dontshow{if (mw_available()) withAutoprint(\{ # The examples need Python.}
mw_audit(data.frame(Model = c("SVR", "ANN"), RMSE = c("1.20", "0.90"), MAE = c("0.95", "1.10")))
\dontshow{\})}
}

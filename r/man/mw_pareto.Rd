\name{mw_pareto}
\alias{mw_pareto}
\encoding{UTF-8}
\title{The Pareto Front of a Table}
\description{
The rows that no other row beats on every goal.
}
\usage{
mw_pareto(data, goals, limits = NULL, weights = NULL, by = NULL, size = NULL,
          baseline = NULL)
}
\arguments{
\item{data}{A data frame.}
\item{goals}{A named list or vector of \code{"max"}, \code{"min"} or a target number.}
\item{limits}{A named list such as \code{list(slump = c(min = 15), cost = c(10, 20))}, which screens the front
  once it is found.}
\item{weights}{Named numbers that favour goals in the choice of the balanced row.}
\item{by}{Columns whose levels are counted as scenarios.}
\item{size}{The most rows to keep.}
\item{baseline}{Named values to compare the chosen rows with.}
}
\value{
A list with the data frames \code{front} (the table's own rows, with \code{role} and \code{ideal_distance}),
\code{counts}, \code{ranges}, \code{tradeoffs} and \code{changes}, and the numbers \code{hypervolume} and
\code{spacing}. It has \code{print}, \code{summary}, \code{plot} and \code{as.data.frame} methods.
}
\examples{
\dontshow{if (mw_available()) withAutoprint(\{ # The examples need Python.}
mw_pareto(mtcars, list(mpg = "max", hp = "max"), limits = list(wt = c(max = 3.5)))
\dontshow{\})}
}

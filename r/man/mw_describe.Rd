\name{mw_describe}
\alias{mw_describe}
\alias{mw_correlations}
\alias{mw_pca}
\encoding{UTF-8}
\title{Statistics of a Table}
\description{
Summary statistics, correlations and principal components of the numeric columns.
}
\usage{
mw_describe(data)

mw_correlations(data, methods = c("pearson", "spearman", "kendall"),
                group = NULL, categories = FALSE)

mw_pca(data = NULL, correlation = NULL)
}
\arguments{
\item{data}{A data frame or a matrix.}
\item{methods}{The coefficients to compute.}
\item{group}{Names of columns, or a label for each row. P-values and intervals then allow for the likeness of
  rows within a group.}
\item{categories}{Whether each level of a category joins in as a 0/1 column.}
\item{correlation}{A correlation matrix, in place of \code{data}.}
}
\value{
\code{mw_describe()} gives a data frame of \code{variable}, \code{n}, \code{missing}, \code{mean}, \code{sd},
\code{min}, \code{q1}, \code{median}, \code{q3} and \code{max}.

\code{mw_correlations()} gives one of \code{x}, \code{y}, \code{method}, \code{r}, \code{p}, \code{n}, the
95\% interval \code{low} and \code{high}, \code{p_holm} and \code{groups}. A pair uses the rows that have both
values.

\code{mw_pca()} gives a list of the data frames \code{components}, \code{loadings} and \code{scores}, from the
standardised complete rows. It has \code{print}, \code{summary}, \code{plot} and \code{as.data.frame} methods.
}
\examples{
\dontshow{if (mw_available()) withAutoprint(\{ # The examples need Python.}
mw_describe(rock)
mw_correlations(rock, "spearman")
summary(mw_pca(rock))
\dontshow{\})}
}

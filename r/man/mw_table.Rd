\name{mw_table}
\alias{mw_table}
\alias{mw_table.mw_results}
\alias{mw_table.default}
\encoding{UTF-8}
\title{Tables for a Paper}
\description{
A table with three rules, aligned decimals and a note. In knitr and Quarto documents it prints as a native
table of HTML, Word, LaTeX or Typst.
}
\usage{
mw_table(x, ...)

\method{mw_table}{mw_results}(x, name = NULL, ...)

\method{mw_table}{default}(x, caption = NULL, note = NULL, number = NULL, ...,
         units = NULL, decimals = NULL, best = NULL, group = NULL)
}
\arguments{
\item{x}{Any data frame, or any result of this package.}
\item{name}{One of the report's tables, such as \code{"scores"}. Without it, the error lists them.}
\item{...}{\code{caption}, \code{note} and \code{number}, which every method takes.}
\item{caption, note}{Plain text.}
\item{number}{The table's number, such as \code{2} or \code{"S5"}.}
\item{units, decimals}{Named by column. One unnamed number sets the decimals of all.}
\item{best}{\code{"max"} or \code{"min"}, named by column: the best value is set in bold.}
\item{group}{The column that groups the rows.}
}
\value{
An object of class \code{mw_table}. See \code{\link{mw_save}}.
}
\examples{
\dontshow{if (mw_available()) withAutoprint(\{ # The examples need Python.}
mw_table(mw_correlations(rock), number = 1)
mw_table(head(mtcars[1:4]), "Six cars.", units = c(disp = "cu. in."), best = c(mpg = "max"))
\dontshow{\})}
}

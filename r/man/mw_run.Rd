\name{mw_run}
\alias{mw_run}
\alias{mw_load}
\encoding{UTF-8}
\title{Run a Study}
\description{
Describes a table, compares models by cross-validation, explains them, and, where there is a goal, searches
for recipes. \code{mw_load()} opens a results folder, whether R, Python or the command line wrote it.
}
\usage{
mw_run(study, data = NULL, ..., goals = NULL, out = NULL, only = NULL,
       formats = "html", jobs = 1, cluster = NULL, progress = TRUE)

mw_load(folder)
}
\arguments{
\item{study}{A formula such as \code{cbind(slump, strength) ~ .}, the path of a study file, or a data frame
  whose \code{responses} are named in \code{...}.}
\item{data}{The formula's data frame. The two may change places, for a pipe. A factor or a character column is
  a category.}
\item{...}{Keys of a study file, with a list for each table: \code{effort = "quick"}, \code{group = "Mix"},
  \code{compare = list(folds = 10)}, \code{responses = list(slump = list(unit = "cm", min = 15))}. They go over
  those of a file.}
\item{goals}{A named list of \code{"max"}, \code{"min"} or a target number, for responses, factors or
  formulas.}
\item{out}{A folder for the results, tables, figures and report. By default there is none.}
\item{only}{Some of \code{"describe"}, \code{"compare"}, \code{"explain"} and \code{"design"}.}
\item{formats}{Of the report in \code{out}: some of \code{"html"}, \code{"docx"} and \code{"pdf"}, which need
  Quarto, or \code{"none"}.}
\item{jobs}{The number of cores, or \code{NULL} for all. The numbers do not depend on it.}
\item{cluster}{The address of a Dask scheduler.}
\item{progress}{Whether to give a message at each stage.}
\item{folder}{A results folder.}
}
\details{
A formula takes column names joined by \code{+} and \code{-}. A dot stands for every column that has no other
role and does not merely number the rows. Transformations and interactions are refused.

Results survive \code{saveRDS()} and knitr's cache. They carry a copy of the fitted models, from which the
Python object is rebuilt when it is first needed.
}
\value{
A list of class \code{mw_results}. It has a plain data frame for each table of a results folder
(\code{metrics}, \code{predictions}, \code{shap}, \code{designs} and more), the study's \code{data}, and
\code{info} on how the run was made. See \code{\link{mw_results}} for its methods.
}
\examples{
\dontshow{if (mw_available()) withAutoprint(\{ # The examples need Python.}
results <- mw_run(stack.loss ~ ., stackloss, goals = list(stack.loss = "min"), effort = "quick")
results
head(results$designs)
\dontshow{\})}
}

\name{mw_read}
\alias{mw_read}
\alias{mw_init}
\encoding{UTF-8}
\title{Read a Table, or Start a Study File}
\description{
\code{mw_read()} reads a CSV, TSV or Excel file as a study would. \code{mw_init()} writes a commented
\code{study.toml} beside it, or copies a bundled example. It overwrites nothing.
}
\usage{
mw_read(path, sheet = NULL, encoding = NULL, decimal = NULL, missing = character())

mw_init(data = NULL, responses = NULL, example = NULL, folder = ".", like = NULL,
        sheet = NULL, encoding = NULL, decimal = NULL, missing = character())
}
\arguments{
\item{path, data}{The path of the table.}
\item{sheet}{A worksheet's name.}
\item{encoding, decimal}{The text encoding and decimal mark, where the file leaves them in doubt.}
\item{missing}{Further texts that mean a missing value.}
\item{responses}{The measured columns.}
\item{example}{\code{"slump"}, \code{"strength"} or \code{"suzuki"}.}
\item{folder}{Where the example goes.}
\item{like}{A study file or a bundled method whose settings to follow.}
}
\value{
\code{mw_read()} gives a data frame with the file's own column names. \code{mw_init()} gives the study file's
path, invisibly.
}
\examples{
\dontshow{if (mw_available()) withAutoprint(\{ # The examples need Python.}
study <- mw_init(example = "slump", folder = tempfile())
head(mw_read(file.path(dirname(study), "concrete_slump.csv")))
\dontshow{\})}
}

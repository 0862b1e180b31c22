\name{mw_install}
\alias{mw_install}
\alias{mw_available}
\encoding{UTF-8}
\title{Set Up the Python Side}
\description{
\code{mw_install()} installs the Python toolkit in a virtual environment. \code{mw_available()} starts Python
and says whether the toolkit is there.
}
\usage{
mw_install(from, envname = "r-mixwright", python = NULL)

mw_available()
}
\arguments{
\item{from}{The path of a checkout of mixwright or of its wheel, or a git URL.}
\item{envname}{The environment's name or path. Only the default is found without help; for another, call
  \code{reticulate::use_virtualenv(envname)} in each session.}
\item{python}{The Python to make the environment from, 3.11 or later. By default reticulate looks for one.}
}
\details{
A Python that you chose for reticulate comes first: \code{RETICULATE_PYTHON}, \code{use_python()}, an active
virtual environment, or \code{.venv} in the working folder. Then come the Python beside the \code{mixwright}
command on the path, the environment \code{r-mixwright}, and any Python on the path. R keeps one Python for a
whole session, so restart R to change it.
}
\value{
\code{mw_install()} gives the path of the environment's Python, invisibly. \code{mw_available()} gives
\code{TRUE} or \code{FALSE}.
}
\examples{
mw_available()
\dontrun{
mw_install("~/mixwright")
}
}

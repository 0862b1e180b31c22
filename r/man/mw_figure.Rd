\name{mw_figure}
\alias{mw_figure}
\alias{mw_figure.mw_results}
\alias{mw_figure.mw_shap}
\alias{mw_save}
\encoding{UTF-8}
\title{Figures for a Paper}
\description{
The toolkit's figure of a result. \code{plot(x, ...)} shows it on the current device as an image, and
\code{mw_save()} writes a figure or a table to a file.
}
\usage{
mw_figure(x, ...)

\method{mw_figure}{mw_results}(x, name = "predicted-measured", ...)

\method{mw_figure}{mw_shap}(x, kind = "beeswarm", ...)

mw_save(x, path)
}
\arguments{
\item{x}{A result of \code{\link{mw_run}}, \code{\link{mw_explain}}, \code{\link{mw_correlations}},
  \code{\link{mw_pca}}, \code{\link{mw_pareto}} or \code{\link{mw_confirm}}. For \code{mw_save()}, a figure or a
  table.}
\item{name}{One of the report's figures. With \code{NULL}, the error lists them.}
\item{kind}{\code{"importance"}, \code{"beeswarm"}, \code{"dependence"}, \code{"interaction_summary"},
  \code{"interaction_dependence"}, \code{"waterfall"} or \code{"force"}.}
\item{...}{For an explanation, \code{top}, \code{factors}, \code{colour}, \code{pairs} or \code{row}, as the
  kind allows. For correlations, \code{method}.}
\item{path}{Its suffix sets the format: pdf, svg, png or tiff (300 dpi) for a figure, and docx, xlsx, tex,
  html, md or txt for a table.}
}
\value{
\code{mw_figure()} gives an object with a \code{caption}, which is drawn when printed. \code{mw_save()} gives
\code{path}, invisibly.
}
\examples{
\dontshow{if (mw_available()) withAutoprint(\{ # The examples need Python.}
pairs <- mw_correlations(rock)
plot(pairs)
mw_save(mw_figure(pairs), tempfile(fileext = ".pdf"))
\dontshow{\})}
}

# Finding Python, starting it at the first call, and calling the toolkit.

#' Honest Models, Exact SHAP Values and Recipes from Lab Runs
#'
#' [mw_plan()] chooses the first runs, and [mw_suggest()] the next. [mw_run()] takes a table of runs through
#' statistics, a comparison of models, explanations and a search for recipes. [mw_describe()], [mw_correlations()],
#' [mw_pca()], [mw_tukey()], [mw_metrics()], [mw_explain()], [mw_pareto()] and [mw_audit()] each stand alone.
#' [mw_table()] and [autoplot()][mw_plots] prepare any result for a paper.
#'
#' @details
#' The computing is done in Python, which starts at the first call; see [mw_install()]. A mistake in the input raises
#' an error of class `mixwright_error`. Python's warnings have the class `mixwright_warning`, and progress comes as
#' messages.
#'
#' @importFrom stats predict
"_PACKAGE"

the <- new.env(parent = emptyenv())

fail <- function(...) {
  stop(errorCondition(paste0(...), class = "mixwright_error"))
}

# `name` is a function of the Python package mixwright.for_r. `arguments` is a named list.
toolkit <- function(name, arguments) {
  if (is.null(the$call)) start_toolkit()
  unpacked(the$call(name, to_python(arguments)))
}

unpacked <- function(reply) {
  for (text in reply$warnings) warning(warningCondition(text, class = "mixwright_warning"))
  if (!is.null(reply$error)) fail(reply$error)
  from_python(reply$value)
}

start_toolkit <- function() {
  if (!reticulate::py_available()) start_python()
  module <- tryCatch(reticulate::import("mixwright.for_r"), error = function(error) {
    fail(
      "The Python at ", reticulate::py_exe(), " cannot import the mixwright toolkit (",
      sub("\n.*", "", conditionMessage(error)), "). Run mw_install() with the path or git URL of mixwright, ",
      "or set RETICULATE_PYTHON to a Python that has it. Then restart R."
    )
  })
  unpacked(module$call("verbs.version", list(wanted = as.character(utils::packageVersion("mixwright")))))
  the$call <- module$call
}

# Only a hint: reticulate puts the user's own choice first. With no hint it would download a Python.
start_python <- function() {
  python <- likely_python()
  if (is.na(python) && !nzchar(Sys.getenv("RETICULATE_PYTHON"))) {
    fail("No Python was found. Install Python 3.11 or later, and run mw_install().")
  }
  if (!is.na(python)) reticulate::use_python(python, required = FALSE)
  restore <- options(reticulate.poetry.project = poetry_project())
  on.exit(options(restore))
  tryCatch(reticulate::py_config(), error = function(error) {
    fail("Python did not start: ", conditionMessage(error))
  })
}

# reticulate takes any pyproject.toml with a [tool] table for Poetry's, such as that of mixwright's own checkout. It
# then warns, or asks Poetry for a Python. So unless the project is Poetry's, it is sent to look where there is none.
poetry_project <- function() {
  file <- or_null(here::here("pyproject.toml"))
  lines <- if (isTRUE(file.exists(as.character(file)))) readLines(file, warn = FALSE)
  real <- any(grepl("tool.poetry", lines, fixed = TRUE, useBytes = TRUE))
  getOption("reticulate.poetry.project", if (!real) tempfile())
}

# That of an activated environment with the toolkit, else that of mw_install(), else any.
likely_python <- function() {
  command <- Sys.which("mixwright")
  beside <- if (nzchar(command)) file.path(dirname(command), c("python", "python.exe", "../python.exe"))
  found <- c(beside, reticulate::virtualenv_python("r-mixwright"), Sys.which(c("python3", "python")))
  unname(found[file.exists(found)][1])
}

#' @rdname mw_install
#' @export
mw_available <- function() {
  tryCatch(is.function(the$call) || is.function(start_toolkit()), mixwright_error = function(error) FALSE)
}

#' Set Up the Python Side
#'
#' `mw_install()` installs the Python toolkit in a virtual environment. `mw_available()` starts Python and says
#' whether the toolkit is there.
#'
#' @details
#' A Python that you chose for reticulate comes first: `RETICULATE_PYTHON`, `use_python()`, an active virtual
#' environment, or `.venv` in the working folder. Then come the Python beside the `mixwright` command on the path,
#' the environment `r-mixwright`, and any Python on the path. R keeps one Python for a whole session, so restart R to
#' change it.
#'
#' @param from The path of a checkout of mixwright or of its wheel, or a git URL.
#' @param envname The environment's name or path. Only the default is found without help; for another, call
#'   `reticulate::use_virtualenv(envname)` in each session.
#' @param python The Python to make the environment from, 3.11 or later. By default reticulate looks for one.
#' @return `mw_install()` gives the path of the environment's Python, invisibly. `mw_available()` gives `TRUE` or
#'   `FALSE`.
#' @examples
#' mw_available()
#' \dontrun{
#' mw_install("~/mixwright")
#' }
#' @export
mw_install <- function(from, envname = "r-mixwright", python = NULL) {
  requirement <- requirement_for(from)
  if (!reticulate::virtualenv_exists(envname)) {
    reticulate::virtualenv_create(envname, python = python, version = ">=3.11", packages = FALSE)
  }
  python <- reticulate::virtualenv_python(envname)
  pip_fails <- function(...) system2(python, c("-m", "pip", "install", ..., shQuote(requirement))) != 0
  # By itself, pip keeps an earlier commit that has the same version number.
  if (pip_fails() || pip_fails("--quiet", "--force-reinstall", "--no-deps")) {
    fail("pip could not install ", requirement, ". Its own message is above.")
  }
  message("The toolkit is installed for ", python, ". If Python has started in this session, restart R.")
  invisible(python)
}

# Never a bare name, for which pip would install whatever a package index has under it.
requirement_for <- function(from) {
  from <- as_path(from, "from")
  if (file.exists(from)) {
    return(normalizePath(from))
  }
  url <- sub("^([[:alnum:]_.-]+@[[:alnum:].-]+):", "ssh://\\1/", sub("^git\\+", "", from))
  if (!grepl("^(https?|ssh|git|file)://", url)) {
    fail("`from` must be a checkout of mixwright, a wheel or a git URL, but \"", from, "\" is none of them.")
  }
  paste0("git+", url)
}

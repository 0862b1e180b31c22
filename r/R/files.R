#' Read a Table, or Start a Study File
#'
#' `mw_read()` reads a CSV, TSV or Excel file as a study would. `mw_init()` writes a commented `study.toml` beside
#' it, or copies a bundled example. It overwrites nothing.
#'
#' @param path,data The path of the table.
#' @param sheet A worksheet's name.
#' @param encoding,decimal The text encoding and decimal mark, where the file leaves them in doubt.
#' @param missing Further texts that mean a missing value.
#' @param responses The measured columns.
#' @param example `"slump"`, `"strength"` or `"suzuki"`.
#' @param folder Where the example goes.
#' @param like A study file or a bundled method whose settings to follow.
#' @return `mw_read()` gives a data frame with the file's own column names. `mw_init()` gives the study file's path,
#'   invisibly.
#' @examplesIf mw_available()
#' study <- mw_init(example = "slump", folder = tempfile())
#' head(mw_read(file.path(dirname(study), "concrete_slump.csv")))
#' @export
mw_read <- function(path, sheet = NULL, encoding = NULL, decimal = NULL, missing = character()) {
  toolkit("verbs.read", c(list(path = as_path(path, "path")), reading(sheet, encoding, decimal, missing)))
}

#' @rdname mw_read
#' @export
mw_init <- function(data = NULL, responses = NULL, example = NULL, folder = ".", like = NULL,
                    sheet = NULL, encoding = NULL, decimal = NULL, missing = character()) {
  if (is.null(example) == is.null(data) || is.null(data) != is.null(responses)) {
    fail("Give either `data` with its `responses`, or an `example` such as \"slump\".")
  }
  given <- list(
    data = if (!is.null(data)) as_path(data, "data"), responses = several(responses),
    example = example, folder = as_path(folder, "folder"), like = like
  )
  written <- toolkit("verbs.init", c(given, reading(sheet, encoding, decimal, missing)))
  message(paste(c(written$notes, paste0("Wrote ", written$path, ".")), collapse = "\n"))
  invisible(written$path)
}

reading <- function(sheet, encoding, decimal, missing) {
  list(sheet = as.character(sheet)[1], encoding = encoding, decimal = decimal, missing = several(as.character(missing)))
}

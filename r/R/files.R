#' Read a Table, or Start a Study File
#'
#' `mw_read()` reads a CSV, TSV or Excel file as a study would. `mw_init()` writes a commented `study.toml` beside
#' it, starts one for a plan, or copies a bundled example. It overwrites nothing.
#'
#' @param path,data The path of the table.
#' @param sheet A worksheet's name.
#' @param encoding,decimal The text encoding and decimal mark, where the file leaves them in doubt.
#' @param missing Further texts that mean a missing value.
#' @param hidden `"skip"` or `"read"`, for a worksheet's hidden rows and columns.
#' @param responses The measured columns.
#' @param factors In place of `data`, the factors of runs yet to be made, for [mw_plan()].
#' @param example `"slump"`, `"strength"` or `"suzuki"`.
#' @param folder Where the example goes, or the study for a plan.
#' @param like A study file or a bundled method whose settings to follow.
#' @return `mw_read()` gives a data frame with the file's own column names. `mw_init()` gives the study file's path,
#'   invisibly.
#' @examplesIf mw_available()
#' study <- mw_init(example = "slump", folder = tempfile())
#' head(mw_read(file.path(dirname(study), "concrete_slump.csv")))
#' @export
mw_read <- function(path, sheet = NULL, encoding = NULL, decimal = NULL, missing = character(), hidden = NULL) {
  toolkit("verbs.read", c(list(path = as_path(path, "path")), reading(sheet, encoding, decimal, missing, hidden)))
}

#' @rdname mw_read
#' @export
mw_init <- function(data = NULL, responses = NULL, example = NULL, folder = ".", like = NULL,
                    sheet = NULL, encoding = NULL, decimal = NULL, missing = character(), hidden = NULL,
                    factors = NULL) {
  given <- list(
    data = optional_path(data, "data"), responses = several(responses), factors = several(factors),
    example = example, folder = as_path(folder, "folder"), like = like
  )
  written <- toolkit("verbs.init", c(given, reading(sheet, encoding, decimal, missing, hidden)))
  message(paste(c(written$notes, paste0("Wrote ", written$path, ".")), collapse = "\n"))
  invisible(written$path)
}

reading <- function(sheet, encoding, decimal, missing, hidden) {
  list(
    sheet = as.character(sheet)[1], encoding = encoding, decimal = decimal, missing = several(as.character(missing)),
    hidden = hidden
  )
}

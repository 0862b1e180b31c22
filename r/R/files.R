mw_read <- function(path, sheet = NULL, encoding = NULL, decimal = NULL, missing = character()) {
  toolkit("verbs.read", c(list(path = as_path(path, "path")), reading(sheet, encoding, decimal, missing)))
}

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

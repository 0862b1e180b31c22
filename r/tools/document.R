# From the top of the checkout: writes r/man and r/NAMESPACE from the comments in r/R, and fails if that changed them.

generated <- function() tools::md5sum(c("r/NAMESPACE", Sys.glob("r/man/*.Rd")))
before <- generated()
roxygen2::roxygenise("r", load_code = "source")
if (!identical(generated(), before)) {
  message("The R help files or NAMESPACE were out of date, and are rewritten. Commit them.")
  quit(status = 1)
}

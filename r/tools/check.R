# For `make test`, from the top of the checkout: R CMD check, offline and outside the tree. A warning fails it.

package <- normalizePath("r")
setwd(tempdir())
writeLines("options(repos = character())", "offline.R")
Sys.setenv(
  R_PROFILE_USER = normalizePath("offline.R"),
  MIXWRIGHT_CACHE = file.path(getwd(), "cache"),
  `_R_CHECK_FORCE_SUGGESTS_` = "false",
  `_R_CHECK_TESTS_NLINES_` = "0"
)
# Without Python, the examples and tests would be skipped and the check would still pass.
invisible(mixwright::mw_describe(datasets::cars))

failed <- tools::Rcmd(c("build", shQuote(package))) ||
  tools::Rcmd(c("check", "--no-manual", Sys.glob("mixwright_*.tar.gz")))
if (failed) quit(status = 1)
tests <- readLines("mixwright.Rcheck/tests/testthat.Rout")
writeLines(tests[min(grep("^\\[ FAIL", tests)):max(grep("^\\[ FAIL", tests))])
quit(status = any(grepl("^Status:.*WARNING", readLines("mixwright.Rcheck/00check.log"))))

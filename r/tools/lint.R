# For `make test`, from the top of the checkout: lintr on all of the project's R code.

linters <- lintr::linters_with_defaults(
  line_length_linter = lintr::line_length_linter(120),
  # X is the table of factors, as in shapviz.
  object_name_linter = lintr::object_name_linter("snake_case", regexes = c(table = "^X$"))
)
files <- list.files(c("r", "toolkit", "benchmarks", "tests"), "[.]R(md)?$", recursive = TRUE, full.names = TRUE)
lints <- Filter(length, lapply(files, lintr::lint, linters = linters))
for (found in lints) print(found)
quit(status = length(lints) > 0)

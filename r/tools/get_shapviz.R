# For `make setup`: shapviz is on CRAN only, and everything but its own plots works without it.

has_shapviz <- function() nzchar(system.file(package = "shapviz"))

if (!has_shapviz()) {
  repos <- getOption("repos")
  repos[repos == "@CRAN@"] <- utils::getCRANmirrors(local.only = TRUE)$URL[1]
  options(timeout = 15)
  # An unreachable mirror is reported in warnings. conda has already installed what shapviz imports.
  try(suppressWarnings(utils::install.packages("shapviz", .Library, repos, dependencies = FALSE)))
}
if (!has_shapviz()) {
  message(
    "shapviz could not be installed from CRAN, so its plots are left out. Everything else works.\n",
    "To add it later, run in this environment's R: install.packages(\"shapviz\")"
  )
}

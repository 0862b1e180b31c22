# Everything that pip cannot install. The Python packages are listed in pyproject.toml.
name: mixwright
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  - quarto
  # R 4.4, because r-gggenes (which shapviz imports) has no build for 4.5.
  - r-base=4.4
  - rpy2
  - r-reticulate
  - r-generics
  - r-ggplot2
  - r-knitr
  - r-rmarkdown
  - r-testthat
  - r-lintr
  - r-roxygen2
  - r-tibble
  # What shapviz imports, so that installing it from CRAN compiles nothing.
  - r-patchwork
  - r-ggfittext
  - r-gggenes
  - r-ggrepel
  - r-xgboost

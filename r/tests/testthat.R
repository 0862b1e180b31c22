library(testthat)
library(mixwright)

test_check("mixwright", stop_on_warning = TRUE)

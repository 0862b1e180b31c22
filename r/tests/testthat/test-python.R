test_that("library() leaves Python unstarted", {
  expect_identical(in_new_session(cat(reticulate::py_available(), "\n")), "FALSE ")
})

test_that("a Python without the toolkit is named in the error", {
  needs_python()
  skip_on_os("windows")
  bare <- withr::local_tempdir()
  system2(reticulate::py_exe(), c("-m", "venv", "--without-pip", shQuote(bare)))
  python <- file.path(bare, "bin", "python")
  printed <- paste(in_new_session(mw_describe(cars), c(RETICULATE_PYTHON = python, PYTHONPATH = NA)), collapse = " ")
  expect_match(printed, paste0(basename(bare), "/bin/python cannot import the mixwright toolkit"), fixed = TRUE)
  expect_match(printed, "mw_install()", fixed = TRUE)
})

test_that("a toolkit of another version is refused", {
  needs_python()
  expect_mistake(toolkit("verbs.version", list(wanted = "0.0.1")), "version 0.0.1")
})

test_that("mw_install() takes a path or a git URL, and never a name on a package index", {
  expect_identical(requirement_for(tempdir()), normalizePath(tempdir()))
  expect_identical(requirement_for("https://example.org/a.git@v1"), "git+https://example.org/a.git@v1")
  expect_identical(requirement_for("git+file:///a"), "git+file:///a")
  expect_identical(requirement_for("git@example.org:a/b.git"), "git+ssh://git@example.org/a/b.git")
  expect_mistake(mw_install("no-such-folder"), "none of them")
})

test_that("two workers give the numbers of one, and R exits in silence without having loaded rpy2", {
  needs_python()
  path <- withr::local_tempfile()
  printed <- in_new_session(
    {
      results <- mw_run(stack.loss ~ ., stackloss, effort = "quick", jobs = 2, progress = FALSE)
      saveRDS(results, Sys.getenv("SAVED"))
      cat(reticulate::py_eval("'rpy2' in __import__('sys').modules"), "\n")
    },
    c(SAVED = path, MIXWRIGHT_CACHE = withr::local_tempdir())
  )
  expect_identical(printed, "FALSE ")
  one <- quick(stack.loss ~ ., stackloss)
  two <- readRDS(path)
  # Inside R, its own BLAS answers some of NumPy's calls. A worker has only NumPy's, so the last bits differ.
  expect_equal(two$predictions, one$predictions, tolerance = 1e-7)
  expect_equal(predict(two, stackloss), predict(one, stackloss), tolerance = 1e-7)
})

test_that("Python's warnings are R warnings", {
  needs_python()
  unknown_to_fonts <- stats::setNames(cars, c("a\U0010fffd", "b"))
  figure <- mw_figure(mw_correlations(unknown_to_fonts))
  expect_warning(mw_save(figure, tempfile(fileext = ".png")), "No font has", class = "mixwright_warning")
})

test_that("a pyproject.toml that is not Poetry's brings no warning", {
  needs_python()
  withr::local_dir(withr::local_tempdir())
  writeLines(c("[tool.ruff]", "line-length = 100"), "pyproject.toml")
  expect_identical(in_new_session(cat(mw_available(), "\n"), c(RETICULATE_PYTHON = NA)), "TRUE ")
})

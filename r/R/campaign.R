#' Plan the First Runs, or the Next
#'
#' `mw_plan()` chooses runs before there are data, and says what they will be able to tell. `mw_suggest()` chooses the
#' next batch from the runs made so far, where the goals may improve or the models know least.
#'
#' @param study The path of a study file, or a data frame of the runs that exist, with the study's keys in `...`. A
#'   plan needs neither, and `mw_suggest()` also takes a formula, as [mw_run()] does.
#' @param runs,n How many new runs. A plan's default suits its kind.
#' @param kind `"auto"`, `"factorial"`, `"fractional"`, `"screening"`, `"central-composite"`, `"box-behnken"`,
#'   `"orthogonal"`, `"mixture"`, `"d-optimal"`, `"i-optimal"` or `"space-filling"`.
#' @param ... Keys of a study file, as for [mw_run()].
#' @param model What must be estimable: `"linear"`, `"additive"`, `"interactions"` or `"quadratic"`.
#' @param blocks,centre The numbers of blocks and of centre runs.
#' @param effect The size of effect for which power is given, in SDs of repeated runs.
#' @param data,goals,jobs As for [mw_run()].
#' @param candidates A data frame or a file. The runs are then rows of it, under its own row names.
#' @param out A new .xlsx or .csv file for the lab to fill in.
#' @param progress Whether to give messages, such as what the plan can tell.
#' @return A data frame with a row for each run and empty responses. Once they are filled in, [mw_run()] takes it.
#'
#' For a plan, `glance()` gives its kind and efficiency, `tidy()` the power for each term, and `mw_table(x, name)` the
#' tables `"efficiency"`, `"power"` and, if there are any, `"aliases"`.
#'
#' Suggested runs have each response's `predicted`, `low` and `high`, the `chance` of meeting any limits,
#' `extrapolated`, and `why` each was picked. Unlike recipes, they may lie beyond what was studied.
#' @examplesIf mw_available()
#' factors <- list(Cement = c(min = 250, max = 400), Water = c(min = 150, max = 210))
#' runs <- mw_plan(factors = factors, responses = "Strength", kind = "central-composite")
#' head(runs)
#' mw_table(runs, "power")
#'
#' mw_suggest(stack.loss ~ ., stackloss, goals = list(stack.loss = "min"), n = 2)
#' @export
mw_plan <- function(study = NULL, runs = NULL, kind = "auto", ..., model = NULL, blocks = NULL, centre = NULL,
                    effect = 2, out = NULL, progress = TRUE) {
  planned <- toolkit("studies.plan", list(
    source = if (!is.null(study)) as_table_or_path(study, "study"),
    settings = as_named(list(...), "...", "responses = \"Strength\""), out = optional_path(out, "out"),
    runs = runs, kind = kind, model = model, blocks = blocks, centre = centre, effect = effect
  ))
  if (progress) message(planned$summary)
  do.call(result_frame, c(list(planned$runs, "plan", rows = nrow(planned$runs)), planned[names(planned) != "runs"]))
}

#' @rdname mw_plan
#' @export
mw_suggest <- function(study, data = NULL, ..., n = 8, goals = NULL, candidates = NULL, out = NULL,
                       jobs = 1, progress = TRUE) {
  if (is.numeric(data)) fail("Give the number of runs by name, as in n = ", data[1], ".")
  if (!is.null(candidates)) candidates <- as_table_or_path(candidates, "candidates")
  # Row names that merely count would come back as a fresh count.
  pool <- if (is.data.frame(candidates)) `row.names<-`(as.data.frame(candidates), row.names(candidates)) else candidates
  runs <- toolkit("studies.suggest", c(as_study(study, data, list(...), goals), list(
    where = workers(jobs, NULL, progress),
    what = list(n = n, candidates = pool, out = optional_path(out, "out")),
    say = function(text) message(text)
  )))
  if (is.data.frame(pool)) with_own_values(runs, pool[vapply(pool, is.object, NA)], c("Run", "why")) else runs
}

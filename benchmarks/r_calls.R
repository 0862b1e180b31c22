# The R half of r_calls.py, run in its folder. Prints each call's name, its time and one number of its answer.

library(mixwright)

# The least of several rounds, since a collection of garbage in either language falls on some of them.
fastest <- function(call) {
  first <- system.time(call(), gcFirst = FALSE)[["elapsed"]]
  times <- max(1, min(100, round(0.05 / max(first, 1e-3))))
  min(replicate(if (first > 1) 2 else 7, {
    start <- Sys.time()
    for (i in seq_len(times)) call()
    as.numeric(Sys.time() - start, units = "secs") / times
  }))
}

calls_on <- function(size) {
  path <- paste0(size, ".csv")
  data <- mw_read(path)
  results <- mw_load("results")
  kinds <- cbind(data, kind = rep_len(c("a", "b", "c"), nrow(data)))
  list(
    read = function() mw_read(path)$Water[1],
    describe = function() mw_describe(data)$sd[1],
    correlations = function() mw_correlations(data)$r[1],
    pca = function() mw_pca(data)$components$share[1],
    tukey = function() mw_tukey(kinds, "Strength", "kind")$pairs$p[1],
    metrics = function() mw_metrics(data$Water, data$Cement)$rmse,
    pareto = function() mw_pareto(data, list(Strength = "max", Cement = "min"))$hypervolume,
    predict = function() predict(results, data)$Strength[1],
    confirm = function() mw_confirm(results, data[seq_len(nrow(data) / 10), ])$predicted[1],
    table = function() nchar(format(mw_table(data[seq_len(nrow(data) / 10), ]))),
    explain = function() mw_explain(function(X) X$Cement / X$Water + X$Slag, data[1:5], data[1:32, 1:5])$values[1, 1]
  )
}

afresh <- function() {
  unlink(Sys.getenv("MIXWRIGHT_CACHE"), recursive = TRUE)
  mw_run("study.toml", progress = FALSE)$metrics$rmse[2]
}

results <- mw_load("results")
calls <- c(
  small = calls_on("small"), large = calls_on("large"),
  small.audit = function() nrow(mw_audit("printed.csv")),
  small.load = function() mw_load("results")$metrics$rmse[2],
  small.run = afresh,
  small.plan = function() sum(mw_plan("plan.toml", 30, "d-optimal", progress = FALSE)$A),
  small.suggest = function() mw_suggest("study.toml", n = 2, progress = FALSE)$Cement[1],
  small.equation = function() mw_equation(results)$fit$r2
)
for (name in names(calls)) cat(name, sprintf("%.17g", c(calls[[name]](), fastest(calls[[name]]))), "\n")

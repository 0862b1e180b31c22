# R's own models and tests as a `frame`, with a `caption`, a `note` and a `group`. Every number is R's.

tabled <- function(x) {
  kinds <- list(
    anova = anova_tabled, summary.aov = aov_tabled, summary.aovlist = strata_tabled, TukeyHSD = pairs_tabled,
    htest = test_tabled, table = counts_tabled, summary.manova = function(x) list(frame = with_terms(x$stats, "Source"))
  )
  if (inherits(x, c("aov", "aovlist"))) x <- summary(x)
  if (length(kind <- intersect(class(x), names(kinds)))) {
    return(kinds[[kind[1]]](x))
  }
  if (is.data.frame(x) || is.matrix(x)) {
    return(list(frame = as.data.frame(if (is.matrix(x)) unclass(x) else x)))
  }
  model_tabled(x)
}

with_terms <- function(x, header = "Term") {
  frame <- as.data.frame(if (is.matrix(x)) unclass(x) else x)
  list2DF(c(stats::setNames(list(trimws(rownames(x))), header), frame))
}

sentences <- function(lines) {
  lines <- trimws(unlist(strsplit(as.character(lines), "\n")))
  sub("([^.:])$", "\\1.", lines[nzchar(lines)])
}

anova_tabled <- function(x) {
  heading <- sentences(attr(x, "heading"))
  header <- if (identical(rownames(x)[1], "1")) "Model" else "Source"
  list(frame = with_terms(x, header), caption = heading[1], note = paste(heading[-1], collapse = " "))
}

# The parts of a summary, each a row group.
stacked <- function(parts, header, caption, note = NULL) {
  frames <- Map(function(part, name) cbind(Part = name, with_terms(part, header)), parts, trimws(names(parts)))
  frame <- do.call(rbind, c(unname(frames), make.row.names = FALSE))
  list(frame = frame, caption = caption, note = note, group = "Part")
}

sequential <- "Sums of squares are sequential (type I)."

aov_tabled <- function(x) {
  if (length(x) > 1) {
    return(stacked(x, "Source", "Analysis of variance.", sequential))
  }
  list(frame = with_terms(x[[1]], "Source"), caption = "Analysis of variance.", note = sequential)
}

strata_tabled <- function(x) {
  if (any(lengths(x) > 1)) fail("Table one response of this analysis at a time.")
  stacked(lapply(x, `[[`, 1), "Source", "Analysis of variance.", sequential)
}

pairs_tabled <- function(x) {
  parts <- lapply(x, `colnames<-`, c("Difference", "Low", "High", "p adj"))
  note <- paste0("Intervals are at ", 100 * attr(x, "conf.level"), "% for all pairs of a factor together.")
  stacked(parts, "Pair", "Tukey's comparisons of means.", note)
}

test_tabled <- function(x) {
  ends <- paste0(100 * attr(x$conf.int, "conf.level"), "% ", c("low", "high"))
  interval <- if (length(x$conf.int)) stats::setNames(x$conf.int, ends)
  sides <- if (length(x$alternative)) paste("Alternative:", chartr(".", "-", x$alternative))
  list(
    frame = list2DF(as.list(c(x$estimate, interval, x$statistic, x$parameter, p = unname(x$p.value)))),
    caption = paste(sentences(x$method), collapse = " "),
    note = paste(sentences(c(paste("Data:", x$data.name), sides)), collapse = " ")
  )
}

counts_tabled <- function(x) {
  if (length(dim(x)) == 2) {
    return(list(frame = with_terms(x, c(names(dimnames(x)), "")[1])))
  }
  list(frame = if (length(dim(x)) > 2) as.data.frame(x) else list2DF(as.list(c(unclass(x)))))
}

model_tabled <- function(x) {
  about <- if (any(startsWith(class(x), "summary"))) x else or_null(summary(x))
  estimates <- or_null(stats::coef(about))
  if (!is.matrix(estimates)) {
    fail("mw_table() has no table for the class ", class(x)[1], ". Give it a data frame or a matrix.")
  }
  response <- or_null(deparse1(c(about$terms, about$formula)[[1]][[2]]))
  link <- setdiff(or_null(about$family$link), "identity")
  facts <- c(
    if (length(link)) paste("Estimates are on the", link, "scale"),
    if (inherits(about, c("summary.lm", "summary.glm", "summary.nls"))) paste("n =", sum(about$df[1:2])),
    if (inherits(about, "summary.lm")) {
      explained <- sprintf("R\u00b2 = %.3f, adjusted %.3f", about$r.squared, about$adj.r.squared)
      paste0(explained, "; residual SD = ", signif(about$sigma, 3))
    },
    if (any(about[["aliased"]])) paste("Not estimable:", toString(names(which(about[["aliased"]]))))
  )
  caption <- paste0("Coefficients of the model", if (length(response)) paste(" of", response), ".")
  list(frame = with_terms(estimates), caption = caption, note = paste(sentences(facts), collapse = " "))
}

# How the columns that R names are shown. A slope may be a millionth of its intercept, so each row has its own digits.
r_styles <- function(names) {
  styles <- lapply(stats::setNames(nm = unique(names)), function(name) {
    if (grepl("^Pr? ?\\(>.*\\)$|^p adj$", name)) {
      return(list(kind = "p", header = if (name == "p adj") "Adjusted p" else "p"))
    }
    if (name %in% c("Estimate", "Std. Error", "Sum Sq", "Mean Sq", "Sum of Sq")) list(scale = "row")
  })
  Filter(length, styles)
}

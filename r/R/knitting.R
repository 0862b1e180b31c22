# Tables, prose and the explorer in knitr and Quarto, whether they end a chunk or are printed within it.

#' @rawNamespace S3method(knitr::knit_print, mw_table, knit_print_native)
#' @rawNamespace S3method(knitr::knit_print, mw_explorer, knit_print_native)
#' @rawNamespace S3method(knitr::knit_print, mw_findings, knit_print_native)
knit_print_native <- function(x, ...) knitr::asis_output(native(x), meta = needs_of(x))

native <- function(x) {
  block <- switch(class(x)[1],
    mw_table = table_block(x),
    mw_findings = paste(c(attr(x, "markdown"), lapply(attr(x, "tables"), table_block)), collapse = "\n\n"),
    mw_explorer = if (pandoc_target() == "html") x$html else "*The explorer is shown in HTML only.*"
  )
  paste0("\n\n", block, "\n\n")
}

needs_of <- function(x) {
  if (pandoc_target() == "latex") {
    lapply(c("booktabs", "graphicx", "longtable"), rmarkdown::latex_dependency)
  }
}

table_block <- function(x) {
  # A document's tables each need an anchor of their own.
  the$tables <- sum(the$tables, 1)
  given <- list(recipe = x$recipe, target = pandoc_target(), name = paste0("mw-", the$tables))
  block <- toolkit("views.table_text", given)
  # LaTeX would number an empty caption, beside the one that Quarto adds from tbl-cap.
  sub("\\\\caption\\{\\}\\\\label\\{[^}]*\\}", "", block)
}

pandoc_target <- function() {
  to <- c(knitr::pandoc_to(), "markdown")[1]
  if (to %in% c("docx", "typst")) {
    return(to)
  }
  if (to %in% c("latex", "beamer", "pdf")) {
    return("latex")
  }
  if (knitr::is_html_output(to, excludes = c("markdown", "gfm"))) "html" else "markdown"
}

# knitr asks an object for its native form only at a chunk's top level. From a loop it gets plain text, which is
# therefore noted here, and swapped when knitr writes the chunk's output. capture.output() still gets the text.
print_native <- function(x, text) {
  knitting <- isTRUE(getOption("knitr.in.progress"))
  if (knitting && identical(knitr::opts_current$get("results"), "asis")) {
    knitr::knit_meta_add(needs_of(x))
    text <- native(x)
  } else if (knitting) {
    hook <- knitr::knit_hooks$get("output")
    if (!inherits(hook, "mw_hook")) {
      the$printed <- list()
      knitr::knit_hooks$set(output = structure(swapping(hook), class = "mw_hook"))
    }
    the$printed <- c(the$printed, list(list(object = x, text = text)))
  }
  writeLines(text)
  invisible(x)
}

swapping <- function(hook) {
  force(hook)
  function(x, options) {
    rest <- paste(x, collapse = "")
    pieces <- character()
    plain <- function(text) if (grepl("\\S", text)) hook(text, options)
    for (printed in the$printed) {
      shown <- commented(printed$text, options$comment)
      if ((at <- regexpr(shown, rest, fixed = TRUE)) < 0) next
      knitr::knit_meta_add(needs_of(printed$object))
      block <- hook(native(printed$object), replace(options, "results", "asis"))
      pieces <- c(pieces, plain(substring(rest, 1, at - 1)), block)
      rest <- sub("^\n", "", substring(rest, at + nchar(shown), nchar(rest)))
      the$printed[[Position(function(other) identical(other, printed), the$printed)]] <- NULL
    }
    if (length(pieces)) paste(c(pieces, plain(rest)), collapse = "") else hook(x, options)
  }
}

# Text as knitr shows it, with the chunk's mark before each line.
commented <- function(text, mark) {
  bare <- !length(mark) || is.na(mark) || !nzchar(mark)
  lines <- strsplit(trimws(text, "right"), "\n", fixed = TRUE)[[1]]
  paste0(if (!bare) paste0(mark, " "), lines, collapse = "\n")
}

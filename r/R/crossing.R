# Values between R and Python. The toolkit's for_r/convert.py is the other half, and describes the format.

# A named vector or list becomes a dict, any other a list, and one unnamed value a scalar. NA becomes None.
to_python <- function(x) {
  if (is.null(x) || is.array(x) || is.raw(x) || is.function(x) || is.environment(x)) {
    return(x)
  }
  if (is.data.frame(x)) {
    return(frame_to_python(x))
  }
  if (inherits(x, "mw_results")) {
    return(handle_of(attr(x, "state")))
  }
  if (is.list(x) || length(x) != 1 || !is.null(names(x))) {
    return(list_to_python(x))
  }
  if (is.na(x)) NULL else if (is.numeric(x) || is.logical(x)) as.vector(x) else enc2utf8(as.character(x))
}

list_to_python <- function(x) {
  if (is.list(x) && !length(x) && !inherits(x, "AsIs")) {
    return(stats::setNames(list(), character()))
  }
  items <- lapply(x, to_python)
  named <- nzchar(names(items))
  if (twice <- anyDuplicated(names(items)[named])) fail("\"", names(items)[named][twice], "\" is given twice.")
  if (!length(named)) {
    return(items)
  }
  alone <- function(i) if (named[i]) as_dict(items[i]) else items[[i]]
  if (all(named)) as_dict(items) else lapply(seq_along(items), alone)
}

# reticulate passes a list's names through the session's encoding, which may lack their characters.
as_dict <- function(items) {
  keys <- enc2utf8(names(items))
  if (any(Encoding(keys) == "UTF-8")) list(.keys = as.list(keys), values = unname(items)) else items
}

# A list for Python, whatever its length.
several <- function(x) I(unname(as.list(x)))

frame_to_python <- function(x) {
  names <- enc2utf8(names(x))
  list(
    .frame = as.list(names),
    columns = .mapply(column_to_python, list(x, names), NULL),
    rows = if (.row_names_info(x) > 0) as.list(attr(x, "row.names")) else nrow(x)
  )
}

column_to_python <- function(column, name) {
  if (is.list(column) && !inherits(column, "POSIXlt") || NCOL(column) != 1) {
    fail("The column \"", name, "\" holds a list or a table. Give it one value in each row, or leave it out.")
  }
  if (is.numeric(column)) {
    return(if (is.integer(column) && !anyNA(column)) array(column) else as_numbers(as.double(column)))
  }
  if (is.logical(column)) {
    return(coded(column + 1L, character(), "logical"))
  }
  text <- as.character(column)
  levels <- if (is.factor(column)) levels(column) else unique(text)
  levels <- levels[!is.na(levels)]
  coded(match(text, levels), levels, if (is.ordered(column)) "ordered" else if (is.factor(column)) "factor" else "text")
}

# An array reaches NumPy as one block, whereas a vector would become a list.
as_numbers <- function(x) `dim<-`(as.double(x), if (is.null(dim(x))) length(x) else dim(x))

coded <- function(codes, levels, kind) {
  list(codes = array(replace(codes, is.na(codes), 0L)), levels = as.list(enc2utf8(levels)), kind = kind)
}

from_python <- function(x) {
  if (!is.list(x)) {
    return(x)
  }
  if (!is.null(x[[".keys"]])) x <- stats::setNames(as.list(x$values), x$.keys)
  if (is.null(x[[".frame"]])) lapply(x, from_python) else frame_from_python(x)
}

frame_from_python <- function(x) {
  columns <- lapply(x$columns, column_from_python)
  rows <- if (is.list(x$rows)) column_from_python(x$rows$labels) else .set_row_names(x$rows)
  attributes(columns) <- list(names = as.character(x$.frame), class = "data.frame", row.names = rows)
  columns
}

column_from_python <- function(column) {
  if (!is.list(column)) {
    column <- as.vector(column)
    return(if (anyNA(column)) replace(column, is.na(column), NA) else column)
  }
  codes <- as.vector(column$codes)
  codes[codes == 0L] <- NA
  levels <- as.character(column$levels)
  switch(column$kind,
    text = levels[codes],
    logical = as.logical(levels)[codes],
    structure(codes, levels = levels, class = unique(c(column$kind, "factor")))
  )
}

# Dates and the like cross as text. Rows that come back get the user's own values again.
with_own_values <- function(returned, original, computed) {
  words <- names(original)[!vapply(original, is.numeric, NA)]
  for (name in setdiff(intersect(words, names(returned)), computed)) {
    returned[[name]] <- original[[name]][match(attr(returned, "row.names"), attr(original, "row.names"))]
  }
  returned
}

as_table <- function(x, argument) {
  if (is.matrix(x)) x <- as.data.frame(x)
  if (!is.data.frame(x)) {
    fail("`", argument, "` must be a data frame, but its class is ", class(x)[1], ". mw_read() reads a file.")
  }
  x
}

as_path <- function(x, argument) {
  if (!is.character(x) || length(x) != 1 || is.na(x) || !nzchar(x)) fail("`", argument, "` must be one path.")
  path.expand(unname(x))
}

optional_path <- function(x, argument) if (!is.null(x)) as_path(x, argument)

as_table_or_path <- function(x, argument) {
  if (is.character(x) && !is.matrix(x)) as_path(x, argument) else as_table(x, argument)
}

# c(a = "max", b = 20) has turned its number into text.
as_goals <- function(goals) {
  lapply(as_named(goals, "goals", "list(Strength = \"max\")"), function(goal) {
    if (is.character(goal)) utils::type.convert(goal, as.is = TRUE) else goal
  })
}

as_named <- function(x, argument, example) {
  if (sum(nzchar(names(x))) != length(x)) fail("Each of `", argument, "` needs a name, as in ", example, ".")
  as.list(x)
}

# Some of the `known` names, by default all.
chosen_of <- function(given, known, what) {
  if (length(strange <- setdiff(given, known))) {
    fail("There is no ", what, " \"", strange[1], "\". Choose from: ", toString(unique(known)), ".")
  }
  if (is.null(given)) known else given
}

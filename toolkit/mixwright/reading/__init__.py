"""A lab's file, or a data frame, becomes a table of named columns."""

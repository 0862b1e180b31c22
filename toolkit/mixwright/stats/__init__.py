"""Statistics of a table, with no model in them."""

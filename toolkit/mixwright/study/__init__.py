"""What the user gives us: a table, and a study that says what its columns are."""

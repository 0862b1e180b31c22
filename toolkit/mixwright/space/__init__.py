"""What may be made: values, formulas and constraints, and the region that the studied rows cover."""

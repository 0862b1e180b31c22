"""The page of sbs-inverse-design."""

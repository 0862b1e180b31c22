"""The page of sbs-multiscale."""

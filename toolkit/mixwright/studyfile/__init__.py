"""Study files: loading one, and writing a first one from guesses."""

"""The keys of a study, and its table once the two are joined."""

"""Results folders: plain CSV, JSON and arrays, so that opening one runs nothing from it."""

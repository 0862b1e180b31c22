"""Figures in one colour-blind-safe style. They draw results and compute nothing."""

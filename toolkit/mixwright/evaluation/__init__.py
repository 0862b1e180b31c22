"""Scoring, tuning and choosing models on rows that they never saw."""

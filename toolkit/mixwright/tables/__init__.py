"""Reviewer-ready tables: one object, five writers, and a builder for each kind of result."""

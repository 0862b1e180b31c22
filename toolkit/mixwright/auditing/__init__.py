"""Checks of printed tables against each other and against arithmetic."""

from .checklist import audit

__all__ = ["audit"]

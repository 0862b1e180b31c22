"""Reports: prose, tables and figures put in order, and rendered by Quarto."""

from .blocks import Bullets, Code, Heading, Ref, Strong, paragraph
from .document import Document
from .page import Page

__all__ = ["Bullets", "Code", "Document", "Heading", "Page", "Ref", "Strong", "paragraph"]

"""Reports: prose, tables and figures put in order, for a file of their own or a Quarto page."""

from .document import Bullets, Code, Document, Heading, Html, Ref, Strong, paragraph
from .page import Page
from .quarto import render

__all__ = ["Bullets", "Code", "Document", "Heading", "Html", "Page", "Ref", "Strong", "paragraph", "render"]


def __dir__() -> list[str]:
    return __all__

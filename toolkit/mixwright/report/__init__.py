"""Reports: prose, tables and figures put in order, and rendered by Quarto."""

from .document import Bullets, Code, Document, Heading, Html, Ref, Strong, paragraph
from .page import Page

__all__ = ["Bullets", "Code", "Document", "Heading", "Html", "Page", "Ref", "Strong", "paragraph"]


def __dir__() -> list[str]:
    return __all__

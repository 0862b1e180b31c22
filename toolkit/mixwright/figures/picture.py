"""A figure that something else has drawn, such as shapviz in R."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from io import BytesIO
from os import PathLike
from pathlib import Path

from matplotlib import font_manager
from PIL import Image, ImageDraw, ImageFont, ImageOps

from ..errors import MixwrightError
from .saving import DPI, STAMP, STAMP_COLOUR, STAMP_EMS, Images, save
from .style import SIZE, WIDTH


@dataclass(frozen=True)
class Picture:
    """Shown as wide as the page, and numbered and captioned like a Plot.

    `source` is a PNG, JPEG or TIFF file, or a function that draws it, given the formats and `synthetic`.
    """

    name: str
    caption: str
    source: str | PathLike[str] | Callable[[Sequence[str], bool], Images]
    number: str | None = None
    synthetic: bool = False

    def images(self, *formats: str) -> Images:
        """By default PNG and SVG. A file gives a PNG only."""
        if callable(self.source):
            return self.source(formats or ("png", "svg"), self.synthetic)
        return _read(self.source, self.synthetic)

    def save(self, path: str | PathLike[str]) -> Path:
        """As Plot.save."""
        return save(Path(path), self._content)

    def _content(self, kind: str) -> bytes:
        files = self.images(kind).files
        if kind not in files:
            raise MixwrightError(f'A picture from a file can only be saved as .png, not as ".{kind}".')
        return files[kind]

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return self._content("png"), {"width": 700}


def _read(path: str | PathLike[str], synthetic: bool) -> Images:
    try:
        with Image.open(path, formats=("PNG", "JPEG", "TIFF")) as source:
            image = source.convert("RGBA")
    except OSError as error:
        raise MixwrightError(f'"{path}" cannot be read as a PNG, JPEG or TIFF image: {error}') from None
    if synthetic:
        image = _stamped(image)
    content = BytesIO()
    image.save(content, "PNG", compress_level=1, dpi=(DPI, DPI))
    return Images({"png": content.getvalue()}, WIDTH, WIDTH * image.height / image.width)


def _stamped(image: Image.Image) -> Image.Image:
    inch = image.width / WIDTH
    image = ImageOps.expand(image, (0, round(STAMP_EMS * SIZE / 72 * inch), 0, 0), "white")
    face = font_manager.findfont(font_manager.FontProperties(family=["DejaVu Sans"], weight="bold"))
    font = ImageFont.truetype(str(face), max(1, SIZE / 72 * inch))
    ImageDraw.Draw(image).text((0.995 * image.width, 0), STAMP, STAMP_COLOUR, font, anchor="ra")
    return image

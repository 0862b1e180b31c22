"""A figure that something else has drawn, such as shapviz in R."""

from dataclasses import dataclass
from io import BytesIO
from os import PathLike

from matplotlib import font_manager
from PIL import Image, ImageDraw, ImageFont, ImageOps

from ..errors import MixwrightError
from .saving import DPI, STAMP, STAMP_COLOUR, STAMP_HEIGHT, Images
from .style import STYLE, WIDTH


@dataclass(frozen=True)
class Picture:
    """A PNG, JPEG or TIFF file, shown as wide as the page, and numbered and captioned like a Plot."""

    name: str
    caption: str
    path: str | PathLike[str]
    number: str | None = None
    synthetic: bool = False

    def images(self) -> Images:
        try:
            with Image.open(self.path, formats=("PNG", "JPEG", "TIFF")) as source:
                image = source.convert("RGBA")
        except OSError as error:
            raise MixwrightError(
                f'"{self.path}" cannot be read as a PNG, JPEG or TIFF image: {error}'
            ) from None
        if self.synthetic:
            image = _stamped(image)
        content = BytesIO()
        image.save(content, "PNG", compress_level=1, dpi=(DPI, DPI))
        return Images({"png": content.getvalue()}, WIDTH, WIDTH * image.height / image.width)


def _stamped(image: Image.Image) -> Image.Image:
    inch = image.width / WIDTH
    image = ImageOps.expand(image, (0, round(STAMP_HEIGHT * inch), 0, 0), "white")
    face = font_manager.findfont(font_manager.FontProperties(family=["DejaVu Sans"], weight="bold"))
    font = ImageFont.truetype(str(face), max(1, STYLE["font.size"] / 72 * inch))
    ImageDraw.Draw(image).text((0.995 * image.width, 0), STAMP, STAMP_COLOUR, font, anchor="ra")
    return image

"""PNG bytes and lettering, for every kind of picture."""

import functools
import io

from PIL import Image, ImageFont
from PIL.PngImagePlugin import PngInfo

from scenery_build.query.places import without_accents

PAPER = (250, 249, 246)
INK = (38, 42, 48)
FAINT_INK = (104, 110, 118)


def png_bytes(picture: Image.Image, credit: str = "", *, quick: bool = False) -> bytes:
    """The file, with the credit as its copyright note. `quick` makes a larger file sooner."""
    notes = PngInfo()
    if credit:
        notes.add_text("Copyright", credit)
    content = io.BytesIO()
    picture.save(content, "PNG", pnginfo=notes, compress_level=1 if quick else 3)
    return content.getvalue()


@functools.cache
def font(size_px: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    """Pillow's own, so that a picture is the same on every machine."""
    return ImageFont.load_default(size_px)


def latin_line(text: str) -> str:
    """One line, without the accents that the font lacks."""
    return " ".join(without_accents(text).split())

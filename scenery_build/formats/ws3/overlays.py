"""What FlightGear lays over the grids: water rasters, and roads, railways and streams as lists of lines."""

import io
from typing import NamedTuple

import deflate
import numpy as np

from scenery_build.geometry.arrays import Bools, Floats, Ints
from scenery_build.geometry.grid import Bucket

_BLACK_AND_BLUE = 0, 0, 0, 0, 0, 255


class LineList(NamedTuple):
    """Lines of one of FlightGear's `ws30` materials, cut to a bucket."""

    material: str
    lonlat: Floats  # (n, 2)
    offsets: Ints  # line i is lonlat[offsets[i] : offsets[i + 1]]
    width_m: Floats  # of each line

    def file_name(self, bucket: Bucket) -> str:
        return f"{bucket.number}-{self.material}.txt.gz"


def encode_line_list(lines: LineList) -> bytes:
    """Lamps are objects of their own, so no line asks for them."""
    numbers = [f"{number:.6f}" for number in lines.lonlat.ravel().tolist()]
    starts = (2 * lines.offsets).tolist()
    rows = (
        f"{width_m:.1f} 0 0 0 0 0 {' '.join(numbers[start:stop])}\n"
        for width_m, start, stop in zip(lines.width_m.tolist(), starts, starts[1:], strict=False)
    )
    return bytes(deflate.gzip_compress("".join(rows).encode(), 6))


def encode_water(is_water: Bools) -> bytes:
    """A PNG of [row, column]. FlightGear takes its first row for the south, as the grids have it."""
    from PIL import Image

    image, file = Image.fromarray(np.ascontiguousarray(is_water).view(np.uint8)), io.BytesIO()
    image.putpalette(_BLACK_AND_BLUE)
    image.save(file, "PNG", compress_level=1)
    return file.getvalue()

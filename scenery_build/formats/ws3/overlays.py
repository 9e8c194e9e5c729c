"""What FlightGear lays over the grids: water rasters, and roads, railways and streams as lists of lines."""

import struct
import zlib
from typing import NamedTuple

import deflate
import numpy as np

from scenery_build.geometry.arrays import Bools, Floats, Ints
from scenery_build.geometry.grid import Bucket

_PNG_START = b"\x89PNG\r\n\x1a\n"
_BLACK_AND_BLUE = bytes([0, 0, 0, 0, 0, 255])


class LineList(NamedTuple):
    """Lines of one of FlightGear's `ws30` materials, cut to a bucket."""

    material: str
    lonlat: Floats  # (n, 2)
    offsets: Ints  # line i is lonlat[offsets[i] : offsets[i + 1]]
    width_m: Floats  # of each line

    def file_name(self, bucket: Bucket) -> str:
        """Within the bucket's folder."""
        return f"{bucket.number}-{self.material}.txt.gz"


def encode_line_list(lines: LineList) -> bytes:
    """Lamps are objects of their own, so no line asks for them."""
    numbers, starts = lines.lonlat.ravel().tolist(), (2 * lines.offsets).tolist()
    rows = (
        f"{width_m:.1f} 0 0 0 0 0{' %.6f' * (stop - start)}\n" % tuple(numbers[start:stop])
        for width_m, start, stop in zip(lines.width_m.tolist(), starts, starts[1:], strict=False)
    )
    return bytes(deflate.gzip_compress("".join(rows).encode(), 1))


def encode_water(is_water: Bools) -> bytes:
    """A PNG of [row, column]. FlightGear takes its first row for the south, as the grids have it."""
    # Not with Pillow, which is slow to pack bits.
    rows = np.insert(np.packbits(is_water, axis=1), 0, 0, axis=1)  # each begins with its filter, which is none
    header = struct.pack(">2I5B", *is_water.shape[::-1], 1, 3, 0, 0, 0)  # one bit a pixel, from a palette
    pixels = deflate.zlib_compress(rows.tobytes(), 1)
    chunks = b"IHDR" + header, b"PLTE" + _BLACK_AND_BLUE, b"IDAT" + pixels, b"IEND"
    return _PNG_START + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )

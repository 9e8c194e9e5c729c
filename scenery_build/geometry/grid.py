"""FlightGear's tiling: quads, cells and buckets. The edge rule and the antimeridian live here alone."""

import math
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple, TypeVar

if TYPE_CHECKING:
    from scenery_build.geometry.arrays import Array

# The functions of these take one number or an array, without this module having to import NumPy.
Degrees = TypeVar("Degrees", float, "Array")
Whole = TypeVar("Whole", int, "Array")

ROWS_PER_DEGREE = 8
BUCKET_HEIGHT_DEG = 1 / ROWS_PER_DEGREE
QUAD_DEG = 10
METRES_PER_DEGREE = 111_320.0
# As in SimGear, an area that ends this close to an edge does not reach over it.
EDGE_TOLERANCE_DEG = 1e-7
# Every bucket's number is below this.
BUCKET_NUMBER_LIMIT = 360 << 14

_WIDTH_FROM_LATITUDE = ((89, 12.0), (86, 4.0), (83, 2.0), (76, 1.0), (62, 0.5), (22, 0.25), (0, 0.125))
_WIDTH_BY_DEGREE = [next(w for start, w in _WIDTH_FROM_LATITUDE if abs(lat + 0.5) >= start) for lat in range(-90, 90)]


@lru_cache(2048)
def bucket_width_deg(lat: float) -> float:
    """The width of the buckets in the row that holds this latitude."""
    return _WIDTH_BY_DEGREE[min(max(math.floor(lat), -90), 89) + 90]


def lon_scale(lat: float) -> float:
    """The length of a degree of longitude over that of a degree of latitude.

    Arrays take `geodesy.lon_scales`, and kernels `segments.kernel_lon_scale`.
    """
    return math.cos(math.radians(lat))


def turns_toward(lon: Degrees, beside: "float | Degrees") -> Degrees:
    """The whole turns, in degrees, to add to a longitude to bring it into [beside - 180, beside + 180)."""
    turns: Degrees = -360.0 * ((lon - beside + 180) // 360) + 0.0
    return turns


def wrapped_lon(lon: Degrees, beside: "float | Degrees" = 0.0) -> Degrees:
    """The same meridian in [beside - 180, beside + 180)."""
    wrapped: Degrees = lon + turns_toward(lon, beside)
    return wrapped


def turn_deg(from_deg: float, to_deg: float) -> float:
    """The shorter turn from one course or longitude to another, clockwise or eastward, -180 to 180."""
    return wrapped_lon(to_deg - from_deg)


def pack_bucket_number(cell_west: Whole, row: Whole, column: Whole) -> Whole:
    """SimGear's index, from a whole longitude, a row counted north from the equator and a column within the cell."""
    number: Whole = ((cell_west + 180) << 14) + ((row + 90 * ROWS_PER_DEGREE) << 3) + column
    return number


def unpack_bucket_number(number: Whole) -> tuple[Whole, Whole, Whole]:
    """What `pack_bucket_number` was given."""
    return (number >> 14) - 180, ((number >> 3) & 2047) - 90 * ROWS_PER_DEGREE, number & 7


def _row(lat: float) -> int:
    return max(-720, min(math.floor(lat * ROWS_PER_DEGREE), 719))


def _folder_name(lon: int, lat: int) -> str:
    return f"{'w' if lon < 0 else 'e'}{abs(lon):03d}{'s' if lat < 0 else 'n'}{abs(lat):02d}"


@lru_cache(64)
def _cell_folder(cell: "Cell") -> str:
    return f"{cell.quad.name}/{cell.name}"


class Box(NamedTuple):
    """Degrees. A box may reach past 180 degrees east or west; `parts` brings it back."""

    west: float
    south: float
    east: float
    north: float

    @classmethod
    def checked(cls, west: float, south: float, east: float, north: float) -> "Box":
        """A user's bounds. A west beyond the east crosses the antimeridian. Raises ValueError if they hold no area."""
        has_width = west - east not in (0, 360)
        if not (-180 <= west <= 180 and -180 <= east <= 180 and has_width and -90 <= south < north <= 90):
            raise ValueError(
                f"{west:g} {south:g} {east:g} {north:g} is not an area: give west, south, east and north in degrees"
            )
        return cls(west, south, east + 360 if east < west else east, north)

    @classmethod
    def around(cls, lonlat: "Array") -> "Box":
        """The least box that holds one or more places, (n, 2)."""
        return cls(*lonlat.min(axis=0).tolist(), *lonlat.max(axis=0).tolist())

    def grown(self, lon_deg: float, lat_deg: float) -> "Box":
        """By these degrees on each side; shrunk where they are negative."""
        return Box(self.west - lon_deg, self.south - lat_deg, self.east + lon_deg, self.north + lat_deg)

    def grown_m(self, margin_m: float) -> "Box":
        """Grown by at least this much all round; but by no more than a bucket's width, which is short at a pole."""
        lat_deg = margin_m / METRES_PER_DEGREE
        poleward = min(max(abs(self.south), abs(self.north)) + lat_deg, 90.0)
        return self.grown(min(lat_deg / max(lon_scale(poleward), 1e-9), 12.0), lat_deg)

    def whole_buckets(self) -> "Box":
        """Grown to the edges of the buckets that it shares area with."""

        def outward(low: float, high: float, step: float) -> tuple[float, float]:
            return math.floor(low / step) * step, math.ceil(high / step) * step

        south, north = outward(self.south, self.north, BUCKET_HEIGHT_DEG)
        width = max(bucket_width_deg(south), bucket_width_deg(north - BUCKET_HEIGHT_DEG))
        west, east = outward(self.west, self.east, width)
        return Box(west, south, east, north)

    def sides(self) -> tuple[float, float, float, float]:
        """As `checked` takes them."""
        return self.west, self.south, round(wrapped_lon(self.east), 10) if self.east > 180 else self.east, self.north

    def shifted(self, lon_deg: float) -> "Box":
        """Moved east by these degrees."""
        return Box(self.west + lon_deg, self.south, self.east + lon_deg, self.north)

    def intersects(self, other: "Box") -> bool:
        """True also where they only touch."""
        return (
            self.west <= other.east
            and other.west <= self.east
            and self.south <= other.north
            and other.south <= self.north
        )

    def parts(self) -> list[tuple["Box", float]]:
        """Its pieces within -180..180, each with the degrees to add to bring that piece back to this box."""
        if self.west > -180 and self.east < 180 and self.south >= -90 and self.north <= 90:
            return [(self, 0.0)]
        south, north = max(self.south, -90.0), min(self.north, 90.0)
        return [
            (Box(max(self.west - shift, -180.0), south, min(self.east - shift, 180.0), north), shift)
            for shift in (-360.0, 0.0, 360.0)
            if self.west - shift <= 180 and self.east - shift >= -180
        ]

    def overlaps(self, other: "Box") -> list["Box"]:
        """What the two have in common, within -180..180."""
        pairs = ((one, two) for one, _ in self.parts() for two, _ in other.parts() if one.intersects(two))
        return [Box(*map(max, one[:2], two[:2]), *map(min, one[2:], two[2:])) for one, two in pairs]

    def buckets(self) -> Iterator["Bucket"]:
        """Those that share area with it, or the one that holds it if it is a point or a line."""
        first_row = _row(self.south + EDGE_TOLERANCE_DEG)
        for row in range(first_row, max(first_row, _row(self.north - EDGE_TOLERANCE_DEG)) + 1):
            south = row / ROWS_PER_DEGREE
            width = bucket_width_deg(south)
            for column in self._columns(width):
                yield Bucket(wrapped_lon(column * width), south)

    def cells(self) -> Iterator["Cell"]:
        """The cells of `buckets`."""
        first = _row(self.south + EDGE_TOLERANCE_DEG) // ROWS_PER_DEGREE
        for south in range(first, max(first, _row(self.north - EDGE_TOLERANCE_DEG) // ROWS_PER_DEGREE) + 1):
            width = max(1, int(bucket_width_deg(south)))
            for column in self._columns(width):
                yield Cell(int(wrapped_lon(column * width)), south)

    def cells_touched(self) -> list[tuple["Cell", float]]:
        """The cells that it meets or touches, each with the degrees to add to bring that cell to this box."""
        reach = self.grown(2 * EDGE_TOLERANCE_DEG, 2 * EDGE_TOLERANCE_DEG)
        middle = (self.west + self.east) / 2
        return [(cell, turns_toward(cell.west, middle)) for cell in reach.cells()]

    def _columns(self, width: float) -> range:
        first = math.floor((self.west + EDGE_TOLERANCE_DEG) / width)
        last = max(first, math.floor((self.east - EDGE_TOLERANCE_DEG) / width))
        return range(first, min(last + 1, first + round(360 / width)))


WORLD = Box(-180.0, -90.0, 180.0, 90.0)


class Bucket(NamedTuple):
    """One SimGear tile, by its south-west corner. Its south and west edges belong to it."""

    west: float
    south: float

    @classmethod
    def at(cls, lon: float, lat: float) -> "Bucket":
        """The one that holds a place. The longitude may be past 180 degrees."""
        width = bucket_width_deg(lat)
        return cls(math.floor(wrapped_lon(lon) / width) * width, _row(lat) / ROWS_PER_DEGREE)

    @classmethod
    def from_index(cls, index: int) -> "Bucket":
        """The one with this `number`."""
        cell_west, row, column = unpack_bucket_number(index)
        south = row / ROWS_PER_DEGREE
        return cls(cell_west + column * bucket_width_deg(south), south)

    @property
    def width_deg(self) -> float:
        """From 1/8 near the equator to 12 at a pole."""
        return bucket_width_deg(self.south)

    @property
    def box(self) -> Box:
        """Its outline, in degrees."""
        return Box(self.west, self.south, self.west + self.width_deg, self.south + BUCKET_HEIGHT_DEG)

    @property
    def centre(self) -> tuple[float, float]:
        """Longitude and latitude."""
        return self.west + self.width_deg / 2, self.south + BUCKET_HEIGHT_DEG / 2

    @property
    def number(self) -> int:
        """SimGear's index, which names the bucket's files."""
        cell_west = math.floor(self.west)
        return pack_bucket_number(cell_west, _row(self.south), int((self.west - cell_west) / self.width_deg))

    @property
    def cell(self) -> "Cell":
        """The one that holds it."""
        return Cell(math.floor(self.west), math.floor(self.south))

    def neighbours(self) -> list["Bucket"]:
        """Those that share a side with it."""
        west, south, east, north = self.box
        beside = Box(east, south, east, south), Box(west - self.width_deg, south, west, south)
        above, below = Box(west, north, east, north), Box(west, south - BUCKET_HEIGHT_DEG, east, south)
        return [bucket for box in (*beside, above, below) for bucket in box.buckets() if bucket != self]

    @property
    def folder(self) -> str:
        """Where its files lie in a scenery folder."""
        return f"Terrain/{_cell_folder(self.cell)}"

    @property
    def objects_folder(self) -> str:
        """Where the files of what stands on it lie."""
        return f"Objects/{_cell_folder(self.cell)}"


class Cell(NamedTuple):
    """One degree of latitude by one of longitude, or by one bucket where buckets are wider than that."""

    west: int
    south: int

    @property
    def name(self) -> str:
        """As FlightGear names its folder, such as w158n21."""
        return _folder_name(self.west, self.south)

    @property
    def box(self) -> Box:
        """Its outline, in degrees."""
        return Box(self.west, self.south, self.west + max(1.0, bucket_width_deg(self.south)), self.south + 1)

    @property
    def quad(self) -> "Quad":
        """The one that holds its south-west corner."""
        return Quad(self.west // QUAD_DEG * QUAD_DEG, self.south // QUAD_DEG * QUAD_DEG)


class Quad(NamedTuple):
    """A 10-degree square. A polar bucket that straddles two belongs to the one that holds its west edge."""

    west: int
    south: int

    @classmethod
    def named(cls, name: str) -> "Quad":
        """Raises ValueError for anything but a name such as w160n20."""
        match = re.fullmatch(r"([ew])(\d{3})([ns])(\d{2})", name.lower())
        if not match:
            raise ValueError(f"{name!r} is not a quad name such as w160n20")
        lon, lat = int(match[2]) * (-1 if match[1] == "w" else 1), int(match[4]) * (-1 if match[3] == "s" else 1)
        if not (-180 <= lon < 180 and -90 <= lat < 90):
            raise ValueError(f"{name!r} is not on the globe, whose quads run from w180s90 to e170n80")
        quad = Cell(lon, lat).quad
        if quad != (lon, lat):
            raise ValueError(f"{name!r} names a degree, not a quad; it lies in {quad.name}")
        return quad

    @property
    def name(self) -> str:
        """As FlightGear names its folder, such as w160n20."""
        return _folder_name(self.west, self.south)

    @property
    def box(self) -> Box:
        """Its square, without the polar buckets that overhang it."""
        return Box(self.west, self.south, self.west + QUAD_DEG, self.south + QUAD_DEG)

    def cells(self) -> list[Cell]:
        """Those that belong to it, from the south."""
        return [cell for cell in self.box.cells() if cell.quad == self]


class Area(NamedTuple):
    """What a command was asked to work on: whole quads, and the buckets that share area with some boxes."""

    quads: tuple[Quad, ...] = ()
    boxes: tuple[Box, ...] = ()

    def all_boxes(self) -> list[Box]:
        """A quad counts as its square, without the polar buckets that overhang it."""
        return [*(quad.box for quad in self.quads), *self.boxes]

    def cells(self) -> list[Cell]:
        """Those that have any bucket in it, sorted."""
        cells = {cell for quad in self.quads for cell in quad.cells()}
        return sorted(cells.union(*(box.cells() for box in self.boxes)))

    def holds(self, bucket: Bucket) -> bool:
        """Whether the bucket belongs to one of its quads, or shares area with one of its boxes."""
        inner = bucket.box.grown(-EDGE_TOLERANCE_DEG, -EDGE_TOLERANCE_DEG)
        return bucket.cell.quad in self.quads or any(
            part.intersects(inner) for box in self.boxes for part, _ in box.parts()
        )

    def holds_whole(self, cell: Cell) -> bool:
        """Whether one of its quads or boxes has all of the cell."""
        west, south, east, north = cell.box
        parts = (part for box in self.boxes for part, _ in box.parts())
        return cell.quad in self.quads or any(
            part.west <= west and part.south <= south and part.east >= east and part.north >= north for part in parts
        )

"""The unit of `simplify` and `flatten`: a cell, or a part of one that is too dense to hold in memory at once."""

from typing import NamedTuple

from scenery_build.geometry.grid import ROWS_PER_DEGREE, Box, Bucket, Cell, bucket_width_deg


class Sector(NamedTuple):
    """Whole buckets. How a cell is split has no bearing on its scenery."""

    cell: Cell
    side: int = 1  # the cell is cut into this many rows, and as many columns if its buckets allow
    column: int = 0
    row: int = 0

    @classmethod
    def all_of(cls, cell: Cell, side: int) -> list["Sector"]:
        """Those of a cell that is cut into `side` rows, or into as many as it has rows of buckets."""
        side = min(side, ROWS_PER_DEGREE)
        return [cls(cell, side, column, row) for row in range(side) for column in range(cls(cell, side).columns)]

    @property
    def columns(self) -> int:
        """How many its cell is cut into."""
        return max(1, min(self.side, int(1 / bucket_width_deg(self.cell.south))))

    @property
    def box(self) -> Box:
        """Its outline, in degrees."""
        west, south, east, _ = self.cell.box
        width, height = (east - west) / self.columns, 1 / self.side
        west, south = west + self.column * width, south + self.row * height
        return Box(west, south, west + width, south + height)

    @property
    def suffix(self) -> str:
        """What tells it from the others of its cell; "" if it is the whole cell."""
        return f"/{self.side}-{self.column}-{self.row}" if self.side > 1 else ""

    @property
    def name(self) -> str:
        """Such as w158n21, or w158n21/2-0-1."""
        return self.cell.name + self.suffix

    def holds(self, bucket: Bucket) -> bool:
        """Whether the bucket is one of its own."""
        box = self.box
        return box.west <= bucket.west < box.east and box.south <= bucket.south < box.north

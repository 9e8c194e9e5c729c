"""One bucket of a quad file, as arrays."""

from functools import cached_property
from itertools import accumulate

import numpy as np

from scenery_build.formats.quad import layout
from scenery_build.formats.quad.chunks import Chunks, RowRuns
from scenery_build.formats.quad.frame import TileFrame
from scenery_build.formats.quad.objects import Solids, read_footprints, read_obstacles
from scenery_build.geometry.arrays import Array, Floats, Ints
from scenery_build.geometry.grid import Bucket
from scenery_build.model.mesh import LightGroup
from scenery_build.model.objects import Footprints, Obstacles

# Far past any bucket, and small enough that no arithmetic on positions overflows.
_FARTHEST_M = 1e6


class Tile:
    """A bucket's mesh in its own frame: metres east, north and up from sea level at its centre.

    Terrain, airports, paint and every level of detail index the same vertices. Positions, texture coordinates,
    triangles and lights are read-only views of the file.
    """

    def __init__(self, bucket: Bucket, chunks: Chunks) -> None:
        self.bucket = bucket
        self._chunks = chunks
        self._summary = chunks.rows("HEAD", layout.SUMMARY, 1)[0]
        chunks.require(self._summary["number"] == bucket.number, "it is not where the index says")

    def __repr__(self) -> str:
        return f"<Tile {self.bucket.number}>"

    @property
    def origin_m(self) -> Floats:
        """Earth-centred. A position on the Earth is `origin_m + positions_m @ axes`."""
        origin_m: Floats = self._chunks.rows("ORIG", layout.ORIGIN, 1)[0]
        return origin_m

    @property
    def axes(self) -> Floats:
        """East, north and up in Earth-centred terms, as rows."""
        return TileFrame.of(self.bucket).axes

    @property
    def errors_m(self) -> tuple[float, ...]:
        """For each level of detail, the most that its heights and outlines stray from those of level 0."""
        return tuple(self._summary["errors_m"].tolist())

    @property
    def dem_error_m(self) -> float:
        """The most that level 0 strays from the shaped ground at a DEM post."""
        return float(self._summary["dem_error_m"])

    @property
    def materials(self) -> tuple[str, ...]:
        """Of the ground, in order of name."""
        return tuple(self.bins())

    @cached_property
    def positions_m(self) -> Array:
        """(n, 3) float32."""
        return _positions_m(self._chunks)

    @property
    def normals(self) -> Array:
        """(n, 3) float32 unit vectors, good to half a degree."""
        normals = self._chunks.rows("NORM", layout.NORMAL, len(self.positions_m))[:, :3].astype(np.float32)
        normals /= np.maximum(np.sqrt(np.einsum("ij,ij->i", normals, normals)), 1)[:, None]
        return normals

    @property
    def texture_uv(self) -> Array:
        """(n, 2) float32, as in the BTG files."""
        return self._chunks.rows("TEXC", layout.TEXTURE_UV, len(self.positions_m))

    def bins(self, level: int = 0) -> dict[str, Array]:
        """The ground's triangles by material, each (m, 3) and counter-clockwise from above. Level 0 is the finest."""
        if not 0 <= level < layout.LEVELS:
            raise ValueError(f"there is no level {level}: they run from 0 to {layout.LEVELS - 1}")
        bins = _bins(self._chunks, layout.LEVEL_TAGS[level], len(self.positions_m))
        self._chunks.require(bins, "it has no ground")
        return bins

    def paint(self) -> dict[str, Array]:
        """The triangles of the painted lines that lie on level 0, by material."""
        return _bins(self._chunks, "PANT", len(self.positions_m))

    def lights(self) -> list[LightGroup]:
        """Each group's material, positions and directions, in the tile's frame."""
        return _lights(self._chunks)

    def footprints(self) -> Footprints:
        """The buildings that it carries, which may overhang it. One that is mapped in parts has a row for each."""
        return read_footprints(self._objects) if self._objects else Footprints()

    def obstacles(self) -> Obstacles:
        """The masts, pylons, turbines, tall buildings and the like that it carries."""
        return read_obstacles(self._objects) if self._objects else Obstacles()

    def solids(self) -> Solids:
        """Its bridges, piers, cables and lamps, over vertices of their own."""
        if not self._objects:
            return Solids(np.empty(0, layout.POSITION), {}, [])
        positions_m = _positions_m(self._objects)
        return Solids(positions_m, _bins(self._objects, "TRIS", len(positions_m)), _lights(self._objects))

    def geodetic(self, positions_m: Array) -> tuple[Floats, Floats, Floats]:
        """Longitude, latitude and height. Longitudes do not wrap within the tile, and a pole gets the centre's."""
        return TileFrame.of(self.bucket).geodetic(positions_m)

    @cached_property
    def _objects(self) -> Chunks | None:
        if layout.OBJECTS_TAG not in self._chunks:
            return None
        return Chunks(self._chunks.payload(layout.OBJECTS_TAG), self._chunks.place)


def _positions_m(chunks: Chunks) -> Array:
    positions_m = chunks.rows("VERT", layout.POSITION)
    chunks.require(np.abs(positions_m).max(initial=0) < _FARTHEST_M, "a vertex lies far outside it")
    return positions_m


def _bins(chunks: Chunks, tag: str, vertex_count: int) -> dict[str, Array]:
    runs = chunks.runs(tag, layout.triangle_type(vertex_count))
    inside = not len(runs.rows) or runs.rows.max() < vertex_count
    chunks.require(inside, f"its {tag} chunk uses a vertex that is not there")
    bins = dict(_split(chunks, runs))
    chunks.require(len(bins) == len(runs.names), f"its {tag} chunk has a material twice")
    return bins


def _lights(chunks: Chunks) -> list[LightGroup]:
    groups = _split(chunks, chunks.runs("LITE", layout.LIGHT))
    return [LightGroup(material, rows[:, 0], rows[:, 1]) for material, rows in groups]


def _split(chunks: Chunks, runs: RowRuns) -> list[tuple[str, Array]]:
    offsets = list(accumulate(runs.counts.tolist(), initial=0))
    names = [chunks.names[name] for name in runs.names.tolist()]
    return [(name, runs.rows[start:stop]) for name, start, stop in zip(names, offsets, offsets[1:], strict=False)]


def concatenate_bins(bins: dict[str, Array]) -> tuple[Array, Ints]:
    """The triangles of all the bins as one array, and the number of each one's bin."""
    counts = [len(triangles) for triangles in bins.values()]
    return np.concatenate(list(bins.values())), np.arange(len(bins), dtype=np.int32).repeat(counts)

"""Catches water polygons given as land, and the reverse: their land lies where the DEM has sea, and only there."""

from typing import NamedTuple

import numpy as np
import shapely

from scenery_build.errors import InputError
from scenery_build.geometry.arrays import Array, Floats, Geometries
from scenery_build.geometry.grid import Box
from scenery_build.ingest.checks.snapshot import StoreSnapshot, place_of
from scenery_build.ingest.degrees import degree_of
from scenery_build.model.features import Features, Layer
from scenery_build.model.rasters import Block
from scenery_build.model.sources import SourceKind
from scenery_build.store.rows import SourceContent

# Above this a post is surely on land; at 0 m or below it is probably at sea.
_DRY_M = 5.0
_PLACES = 6
_LOOKUPS = 24
_POSTS_A_SIDE = 32
_MIN_POSTS = 20
_MAX_SHARE_RIGHT = 0.25


class _Posts(NamedTuple):
    """A sample of a DEM within one degree."""

    lon: Floats
    lat: Floats
    height_m: Array

    @classmethod
    def of(cls, block: Block, west: int, south: int) -> "_Posts":
        lon, lat = place_of(block, *(np.arange(length) for length in block.values.shape))
        columns, rows = np.flatnonzero(np.floor(lon) == west), np.flatnonzero(np.floor(lat) == south)
        row, column = np.meshgrid(*(axis[:: len(axis) // _POSTS_A_SIDE + 1] for axis in (rows, columns)))
        return cls(lon[column.ravel()], lat[row.ravel()], block.values[row, column].ravel())

    def has_shore(self) -> bool:
        return bool((self.height_m <= 0).any() and (self.height_m > _DRY_M).any())

    def tally(self, land: Geometries) -> Array:
        """How many dry posts, of those on land, how many sea posts, and of those off land.

        Only the polygons' own bounds count: a coast file need not cover all that a DEM does.
        """
        if not len(land):
            return np.zeros(4, int)
        west, south, east, north = shapely.total_bounds(land)
        within = (self.lon > west) & (self.lon < east) & (self.lat > south) & (self.lat < north)
        on_land = np.zeros(len(self.lon), bool)
        on_land[shapely.STRtree(shapely.points(self.lon, self.lat)).query(land, "intersects")[1]] = True
        dry, sea = within & (self.height_m > _DRY_M), within & (self.height_m <= 0)
        return np.array([mask.sum() for mask in (dry, dry & on_land, sea, sea & ~on_land)])


def _contradiction(places: list[tuple[_Posts, Geometries]]) -> str | None:
    dry, dry_right, sea, sea_right = sum((posts.tally(land) for posts, land in places), np.zeros(4, int))
    if min(dry, sea) < _MIN_POSTS or max(dry_right / dry, sea_right / sea) > _MAX_SHARE_RIGHT:
        return None
    first = places[0][0]
    return (
        f"around {first.lon.mean():.2f}, {first.lat.mean():.2f} it makes land of {1 - sea_right / sea:.0%} of the "
        f"DEM's sea, and sea of {1 - dry_right / dry:.0%} of its dry ground"
    )


class LandAgainstDem:
    def __init__(self, snapshot: StoreSnapshot, label: str) -> None:
        self._snapshot, self._label = snapshot, label
        self._seen: set[tuple[int, int]] = set()
        self._places: dict[tuple[int, int], tuple[_Posts, list[Geometries]]] = {}
        self._lookups = 0

    def see(self, item: SourceContent) -> None:
        assert isinstance(item, Features)
        degrees = degree_of(item.geometry)
        if len(self._places) < _PLACES and self._lookups < _LOOKUPS:
            order = np.argsort(-shapely.get_num_coordinates(item.geometry))
            for index in order[self._snapshot.has_in_degrees(SourceKind.DEM, *degrees[order].T)]:
                self._consider(item.geometry[index], *degrees[index].tolist())
        for degree, (_, land) in self._places.items():
            land.append(item.geometry[(degrees == degree).all(axis=1)])

    def _consider(self, piece: shapely.Polygon, west: int, south: int) -> None:
        """A degree is taken up at its first piece or not at all, so that all its pieces are kept."""
        if (west, south) in self._seen or len(self._places) == _PLACES or self._lookups == _LOOKUPS:
            return
        self._seen.add((west, south))
        points = shapely.get_coordinates(piece)
        shore = points[(points % 1 != 0).all(axis=1)]
        if not len(shore):
            return
        self._lookups += 1
        spots = shore[np.linspace(0, len(shore) - 1, 5).astype(int)[1:]]
        blocks = {
            (block.lattice, block.column, block.row): block
            for spot in spots
            for _, block in self._snapshot.dem_at(*spot)[:1]
        }
        if samples := [_Posts.of(block, west, south) for block in blocks.values()]:
            posts = _Posts(*map(np.concatenate, zip(*samples, strict=True)))
            if posts.has_shore():
                self._places[west, south] = posts, []

    def conclude(self) -> None:
        if found := _contradiction([(posts, np.concatenate(land)) for posts, land in self._places.values()]):
            raise InputError(
                f"{self._label} is the wrong way round: {found}. Give --water for water polygons, and not for land."
            )


class DemAgainstCoast:
    def __init__(self, snapshot: StoreSnapshot, label: str) -> None:
        self._snapshot, self._label = snapshot, label
        self._places: list[_Posts] = []

    def see(self, item: SourceContent) -> None:
        assert isinstance(item, Block)
        if len(self._places) == _PLACES or not self._snapshot.has(Layer.LAND, item.box):
            return
        is_sea, is_dry = item.values[::4, ::4] <= 0, item.values[::4, ::4] > _DRY_M
        row, column = np.nonzero(is_sea & (np.roll(is_dry, 1, 0) | np.roll(is_dry, 1, 1)))
        if min(is_sea.mean(), is_dry.mean()) > 0.05 and len(row):
            lon, lat = place_of(item, 4 * column[len(row) // 2], 4 * row[len(row) // 2])
            posts = _Posts.of(item, int(np.floor(lon)), int(np.floor(lat)))
            if posts.has_shore():
                self._places.append(posts)

    def conclude(self) -> None:
        boxes = [Box(posts.lon.min(), posts.lat.min(), posts.lon.max(), posts.lat.max()) for posts in self._places]
        land = [self._snapshot.store.features([Layer.LAND], box).geometry for box in boxes]
        if found := _contradiction(list(zip(self._places, land, strict=True))):
            raise InputError(
                f"{self._label} shows that the stored coastline is the wrong way round: {found}. Ingest the coastline "
                "again, with --water for water polygons and without it for land, and then this DEM."
            )

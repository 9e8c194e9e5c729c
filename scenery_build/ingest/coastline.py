"""Land polygons, or water polygons turned into land."""

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import numpy as np
import shapely

from scenery_build.errors import InputError
from scenery_build.geometry.arrays import Floats, Geometries
from scenery_build.geometry.grid import Box
from scenery_build.geometry.shapes import single_parts
from scenery_build.ingest import shapes
from scenery_build.ingest.degrees import cut_at_degrees, degree_of
from scenery_build.ingest.paths import InputFile
from scenery_build.ingest.report import Notes
from scenery_build.ingest.spool import spool
from scenery_build.model.features import Features, Layer
from scenery_build.settings.sources import IngestOptions

if TYPE_CHECKING:
    from scenery_build.ingest.vectors import VectorFile

_GSHHG = re.compile(r"gshhs_([fhilc])_l([1-6])\.shp", re.IGNORECASE)
_GSHHG_FINEST_FIRST = "fhilc"
_GSHHG_LAND_LEVELS = "15"  # shores, and Antarctica's ice front
_NOT_LAND = re.compile(r"wdbii_|processed_i\b|coastline_[cip]\b", re.IGNORECASE)
# Reprojection can part a water file's rim from its rectangle by this much, and that gap is not land.
_RIM_M = 5.0
_DEGREES_AT_ONCE = 256


def coastline_datasets(files: list[InputFile]) -> list[tuple[InputFile, ...]]:
    """GSHHG comes as five editions with lakes, rivers and borders; of those, only the finest shores are taken."""
    found = [file for file in files if file.named or (file.suffix == ".shp" and not _NOT_LAND.match(file.name))]
    gshhg = {file: match for file in found if not file.named and (match := _GSHHG.fullmatch(file.name))}
    finest = min((match[1].lower() for match in gshhg.values()), key=_GSHHG_FINEST_FIRST.index, default="")
    unwanted = {
        file for file, match in gshhg.items() if match[1].lower() != finest or match[2] not in _GSHHG_LAND_LEVELS
    }
    return [(file,) for file in found if file not in unwanted]


def read_coastline(files: tuple[InputFile, ...], options: IngestOptions, notes: Notes) -> Iterator[Features]:
    """Land polygons, each within one whole degree, a batch at a time."""
    from scenery_build.ingest.vectors import open_vectors  # GDAL is slow to load.

    seen: set[str] = set()
    kept, served = options.kept, options.served
    with open_vectors(files[0], options) as source:
        # Land is stored by whole degrees. Water is all read, since it alone tells how far its file reaches.
        pieces: Iterable[Geometries] = _pieces(source, notes, None if options.water or not kept else kept.grown(1, 1))
        for land in _land_around(pieces, source, notes) if options.water else pieces:
            land = shapely.normalize(_in_degrees_of(kept, land) if kept else land)
            fresh = {key: index for index, key in enumerate(shapes.content_keys(land)) if key not in seen}
            seen.update(fresh)
            land = land[list(fresh.values())]
            notes.counts["land pieces"] += len(land)
            notes.counts["points"] += int(shapely.get_num_coordinates(land).sum())
            yield Features.of(land, layer=Layer.LAND.value, key=list(fresh))
    if served:
        notes.extent = _common(served, notes.extent, str(files[0])) if notes.extent else served


def _in_degrees_of(box: Box, land: Geometries) -> Geometries:
    corners = degree_of(land)
    inside = [((corners + 1 > part[:2]) & (corners < part[2:])).all(axis=1) for part, _ in box.parts()]
    return land.compress(np.any(inside, axis=0))


def _common(served: Box, extent: Box, label: str) -> Box:
    overlaps = [box for box in served.overlaps(extent) if box.west < box.east]
    if not overlaps:
        raise InputError(f"{label} says nothing of the area within --bounds. Check them, or use another file.")
    first, last = overlaps[0], overlaps[-1]
    # Two that meet at 180 degrees are one.
    return first._replace(east=last.east + 360) if (first.east, last.west) == (180, -180) and first != last else first


def _pieces(source: "VectorFile", notes: Notes, near: Box | None) -> Iterator[Geometries]:
    is_empty = not (near and source.holds_polygons)
    for batch in source.batches(notes, near=near):
        for pieces in cut_at_degrees(batch.geometry):
            is_empty = False
            yield pieces
    if is_empty:
        raise InputError(f"{source.projection.label} holds no polygons. Give land or water polygons, not shore lines.")


def _land_around(water: Iterable[Geometries], source: "VectorFile", notes: Notes) -> Iterator[Geometries]:
    """What the water leaves of the file's own rectangle. Outside that, the file says nothing."""
    with spool(source.projection.label) as database:
        database.executescript("CREATE TABLE water (west, south, wkb); CREATE INDEX place ON water (west, south)")
        spans = []
        for pieces in water:
            rows = zip(*degree_of(pieces).T.tolist(), shapely.to_wkb(pieces), strict=True)
            database.executemany("INSERT INTO water VALUES (?, ?, ?)", rows)
            spans.append(shapely.bounds(pieces)[:, ::2])
        footprint, notes.extent = _extent(source.footprint(_RIM_M), np.concatenate(spans))
        for frames in cut_at_degrees(footprint):
            for start in range(0, len(frames), _DEGREES_AT_ONCE):
                some = frames[start : start + _DEGREES_AT_ONCE]
                land = []
                for frame, degree in zip(some, degree_of(some).tolist(), strict=True):
                    found = database.execute("SELECT wkb FROM water WHERE west = ? AND south = ?", degree)
                    land.append(frame.difference(shapely.union_all(shapely.from_wkb([wkb for (wkb,) in found]))))
                parts = single_parts(shapes.on_grid(np.array(land)))[0]
                # Rounding leaves hairlines between pieces of water that only touch.
                yield parts[shapely.area(parts) > shapely.length(parts) * shapes.GRID_DEG]


def _extent(footprint: Geometries, spans: Floats) -> tuple[Geometries, Box]:
    """Water on both sides of 180 degrees has a rectangle that spans the globe, most of which it does not cover."""
    west, south, east, north = shapely.total_bounds(footprint).tolist()
    starts, stops = np.sort(spans, axis=0).T
    gaps = starts[1:] - stops[:-1]
    if len(gaps) and gaps.max() > 180:
        west, east = float(starts[gaps.argmax() + 1]), float(stops[gaps.argmax()]) + 360
        sides = shapely.union(shapely.box(west, -90, 180, 90), shapely.box(-180, -90, east - 360, 90))
        footprint = single_parts(shapes.on_grid(shapely.intersection(footprint, sides)))[0]
    return footprint, Box(west, south, east, north)

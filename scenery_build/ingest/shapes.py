"""Makes geometry fit to store: rounded, valid, and within -180..180 degrees."""

from collections.abc import Callable

import numpy as np
import shapely
from xxhash import xxh3_128_hexdigest

from scenery_build.geometry.arrays import Bools, Floats, Geometries, Ints
from scenery_build.geometry.grid import turns_toward
from scenery_build.geometry.shapes import moved_east, single_parts
from scenery_build.ingest.report import Notes
from scenery_build.model.sources import Repair

DECIMALS = 7
GRID_DEG = 1e-7
_REPAIR_CODES = {"Self-intersection": "self-crossing", "Ring Self-intersection": "self-touching"}


def round_to_grid(geometry: Geometries) -> Geometries:
    """To 1e-7 degrees. A polygon may come out invalid."""
    # Adding 0 turns -0 into 0.
    result: Geometries = shapely.transform(geometry, lambda points: points.round(DECIMALS) + 0.0)
    return result


def repair_polygons(polygons: Geometries, notes: Notes, source_id: Callable[[int], str]) -> Geometries:
    """Valid polygons or multipolygons on the grid. A bow tie keeps both lobes, and what has no area is emptied."""
    invalid = np.flatnonzero(~shapely.is_valid(polygons))
    if not len(invalid):
        return polygons
    reasons = shapely.is_valid_reason(polygons[invalid])
    result = polygons.copy()
    result[invalid] = _mended(polygons[invalid])
    for index, reason in zip(invalid, reasons, strict=True):
        code = "no-area" if result[index].is_empty else _REPAIR_CODES.get(reason.partition("[")[0], "bad-ring")
        notes.repaired(Repair(code, source_id(int(index)), reason))
    return result


def on_grid(polygons: Geometries) -> Geometries:
    """Valid polygons, rounded and still valid."""
    result = round_to_grid(polygons)
    spoilt = ~shapely.is_valid(result)
    result[spoilt] = _mended(polygons[spoilt])
    return result


def _mended(polygons: Geometries) -> Geometries:
    valid = shapely.make_valid(polygons, method="structure", keep_collapsed=False)
    return round_to_grid(shapely.set_precision(shapely.set_precision(valid, GRID_DEG), 0))


def on_globe(geometry: Geometries, dimensions: int = 2) -> tuple[Geometries, Ints]:
    """As `single_parts`, with what lies past 180 degrees cut off and brought round to the other side."""
    parts, owner = single_parts(geometry, dimensions)
    over = (np.abs(shapely.bounds(parts)) > [180, 90, 180, 90]).any(axis=1)
    found = [(parts[~over], owner[~over])]
    for turn in (-360, 0, 360) if over.any() else ():
        side = turn - 180, -90, turn + 180, 90
        # Clipping keeps a line's direction, and does not break it where it meets itself.
        cut = (
            shapely.clip_by_rect(parts[over], *side)
            if dimensions == 1
            else shapely.intersection(parts[over], shapely.box(*side))
        )
        pieces, piece_of = single_parts(cut, dimensions)
        pieces, part_of = single_parts(on_grid(moved_east(pieces, -turn)), dimensions)
        found.append((pieces, owner[over][piece_of][part_of]))
    parts, owner = (np.concatenate(column) for column in zip(*found, strict=True))
    order = np.argsort(owner, kind="stable")
    return parts[order], owner[order]


def unwrap_longitudes(geometry: Geometries, *, is_projected: bool = False) -> Geometries:
    """Lines or polygons, with longitudes that run on where they had jumped across the antimeridian."""
    west, _, east, _ = shapely.bounds(geometry).T
    result = geometry.copy()
    for index in np.flatnonzero(east - west > 180):
        if shapely.get_dimensions(geometry[index]) == 1:
            result[index] = shapely.linestrings(_run_on(geometry[index], is_projected))
            continue
        shell, *holes = (_closed(_run_on(ring, is_projected)) for ring in shapely.get_rings(geometry[index]))
        middle = (shell[:, 0].min() + shell[:, 0].max()) / 2
        for hole in holes:
            hole[:, 0] += turns_toward(hole[:, 0].mean(), middle)
        result[index] = shapely.Polygon(shell, [hole.round(DECIMALS) for hole in holes])
    return result


def is_jump(step_deg: Floats, *, is_projected: bool, in_ring: bool = True) -> Bools:
    """A ring's edge from one side of the world to the other is meant as it is drawn. No road is that long."""
    shortest, longest = (180, 360 - 1e-6) if is_projected else (300, 360 - 2e-3)
    return (np.abs(step_deg) > shortest) & (np.abs(step_deg) < (longest if in_ring else np.inf))


def _run_on(line: shapely.Geometry, is_projected: bool) -> Floats:
    lon, lat = shapely.get_coordinates(line).T
    step = np.diff(lon)
    jumps = is_jump(step, is_projected=is_projected, in_ring=isinstance(line, shapely.LinearRing))
    turns = np.cumsum(np.r_[0, -np.sign(step) * jumps])
    return np.column_stack([lon + 360 * turns, lat]).round(DECIMALS)


def _closed(ring: Floats) -> Floats:
    """A ring that ends a whole turn from its start goes round a pole."""
    if ring[0, 0] == ring[-1, 0]:
        return ring
    pole = np.copysign(90, ring[:, 1].mean())
    return np.vstack([ring, [ring[-1, 0], pole], [ring[0, 0], pole]])


def content_keys(geometry: Geometries) -> list[str]:
    """For each, twenty hexadecimal digits that depend only on its points."""
    return [xxh3_128_hexdigest(wkb)[:20] for wkb in shapely.to_wkb(geometry, byte_order=1)]

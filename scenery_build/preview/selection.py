"""The part of a scenery folder that a preview shows."""

import math
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import numpy as np

from scenery_build.errors import InputError
from scenery_build.geometry.arrays import Bools, Floats
from scenery_build.geometry.grid import EDGE_TOLERANCE_DEG, WORLD, Area, Box, Bucket, Quad, lon_scale, wrapped_lon
from scenery_build.model.airport import Airport, Navaid, Runway
from scenery_build.query import Tile, open_scenery
from scenery_build.query.bounds import boxes_of, overlapping, reach_of
from scenery_build.verify.report import Fault, VerifyReport

# Up to these, every outline can be traced and checked in seconds.
MAX_SMALL_BUCKETS = 256
MAX_SMALL_TRIANGLES = 3_000_000
# Beyond this, which is four full quads at middle latitudes, previews work from the quads' overviews.
MAX_READ_BUCKETS = 12_800
# Scenery that leaves out less of the way round the globe is shown from 180 W to 180 E, as on any world map.
_LEAST_GAP_DEG = 60


class Selection:
    """The buckets of a scenery folder that an area touches. Raises InputError if there are none.

    `is_small` means that every feature can be shown, and `is_vast` that no bucket should be read.
    """

    def __init__(self, folder: Path, area: Area | None) -> None:
        self.folder, self.area = folder, area
        self.scenery = open_scenery(folder)
        # A quad counts as its square, so that the polar buckets that overhang it leave no gap.
        asked = area.all_boxes() if area else [WORLD]
        self.asked = [part for box in asked for part in boxes_of(box)]
        self.quads: list[Quad] = []
        boxes, triangles, errors_m = [], [], []
        for quad in self.scenery.quads:
            if self._is_asked_for(np.array([reach_of(quad)]))[0]:
                catalogue = self.scenery.catalogue(quad)
                if (wanted := self._is_asked_for(catalogue.boxes)).any():
                    self.quads.append(quad)
                    boxes.append(catalogue.boxes[wanted])
                    triangles.append(catalogue.triangles[wanted].sum(axis=0))
                    errors_m.append(catalogue.errors_m[wanted].max(axis=0))
        if not boxes:
            built = self.scenery.quads
            raise InputError(
                f"{folder} has no scenery in that area; its quads are {', '.join(quad.name for quad in built[:8])}"
                f"{' and more' if built[8:] else ''}. Choose another area, or build it with `scenery-build tile`."
            )
        self.boxes: Floats = np.concatenate(boxes)  # of the buckets
        self.triangles: list[int] = np.sum(triangles, axis=0).tolist()  # at each level of detail
        self.errors_m: list[float] = np.max(errors_m, axis=0).tolist()
        self.is_small = len(self.boxes) <= MAX_SMALL_BUCKETS and self.triangles[0] <= MAX_SMALL_TRIANGLES
        self.is_vast = len(self.boxes) > MAX_READ_BUCKETS

    def _is_asked_for(self, extents: Floats) -> Bools:
        return overlapping(extents + np.array([1, 1, -1, -1]) * EDGE_TOLERANCE_DEG, self.asked)

    @property
    def title(self) -> str:
        """The folder's name, and the bucket or quads."""
        if len(self.boxes) == 1:
            where = f"bucket {self.buckets[0].number}"
        else:
            where = ", ".join(quad.name for quad in self.quads) if len(self.quads) <= 4 else f"{len(self.quads)} quads"
        return f"{self.folder.resolve().name}: {where}"

    @cached_property
    def credit(self) -> str:
        """The credits of all the sources, on one line."""
        return "; ".join(self.scenery.credits())

    @cached_property
    def buckets(self) -> list[Bucket]:
        """In the order of `boxes`."""
        return list(map(Bucket._make, self.boxes[:, :2].tolist()))

    @cached_property
    def box(self) -> Box:
        """The area that was asked for, or else the least that holds all the scenery."""
        return enclosing_box(np.array(self.asked, float)) if self.area else self.built_box

    @cached_property
    def built_box(self) -> Box:
        """The least box that holds the selected buckets."""
        return enclosing_box(self.boxes)

    def buckets_in(self, box: Box) -> list[tuple[Bucket, float]]:
        """The buckets that meet a box, each with the degrees to add if the box reaches past the antimeridian."""
        return [
            (Bucket(west, south), shift)
            for part, shift in box.parts()
            for west, south in self.boxes[overlapping(self.boxes, [part]), :2].tolist()
        ]

    def holds(self, lon: float, lat: float) -> bool:
        """Whether the area touches the bucket of this place."""
        return self.area is None or self.area.holds(Bucket.at(lon, lat))

    def tiles(self) -> Iterator[Tile]:
        """Each bucket's mesh, read as it is reached."""
        return map(self.scenery.tile, self.buckets)

    def faults(self, report: VerifyReport) -> list[Fault]:
        """Those of the report that lie in the area."""
        return [fault for fault in report.faults if self.holds(fault.lon, fault.lat)]

    def airports(self) -> list[Airport]:
        """Those with their middle or the end of a runway in the area, those with the most runway first."""
        found = [
            airport
            for airport in self.scenery.airports()
            if self.holds(airport.lon, airport.lat)
            or any(self.holds(end.lon, end.lat) for runway in airport.runways for end in runway.ends)
        ]
        return sorted(found, key=lambda airport: -sum(map(_rough_length_deg, airport.runways)))

    def navaids(self) -> list[Navaid]:
        """Those in the area."""
        return [navaid for navaid in self.scenery.navaids() if self.holds(navaid.lon, navaid.lat)]


def _rough_length_deg(runway: Runway) -> float:
    start, stop = runway.ends
    return math.hypot(wrapped_lon(stop.lon - start.lon) * lon_scale(start.lat), stop.lat - start.lat)


def enclosing_box(boxes: Floats) -> Box:
    """The narrowest box around rows of west, south, east and north. It may reach past 180 degrees east."""
    order = np.argsort(boxes[:, 0])
    west, east = boxes[order, 0], boxes[order, 2]
    # A box that already reaches past the antimeridian also covers the start of the list.
    reached = np.maximum(np.maximum.accumulate(east), east.max() - 360)
    gaps = np.append(west[1:], west[0] + 360) - reached
    widest = len(gaps) - 1 - int(np.argmax(gaps[::-1]))
    if gaps[widest] < _LEAST_GAP_DEG:
        span = -180.0, 180.0
    elif widest == len(gaps) - 1:
        span = west[0], reached[-1]
    else:
        span = west[widest + 1], reached[widest] + 360
    return Box(float(span[0]), float(boxes[:, 1].min()), float(span[1]), float(boxes[:, 3].max()))

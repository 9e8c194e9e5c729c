"""The places that the viewer marks, and can go to."""

import math
from collections import Counter
from typing import NamedTuple

from scenery_build.geometry.grid import Bucket
from scenery_build.geometry.pixel_grid import extent_m
from scenery_build.model.airport import Airport
from scenery_build.preview.selection import Selection
from scenery_build.verify.report import Fault, VerifyReport

MAX_AIRPORTS = 500
MAX_FAULTS = 500
_AROUND_FAULT_M = 60.0
_LEAST_MARGIN_M = 15.0
_AROUND_BARE_AIRPORT_M = 300.0


class ViewerPlace(NamedTuple):
    group: str  # its heading in the list of places
    tag: str  # on its marker
    name: str  # in the list, and on its marker once it is chosen
    at: tuple[float, float]  # longitude and latitude
    extent: list[tuple[float, float, float]]  # circles to bring into view: longitude, latitude and radius in metres


def airport_places(selection: Selection) -> list[ViewerPlace]:
    """Those with the most runway first."""
    return [
        ViewerPlace("Airports", one.ident, f"{one.ident} {one.name}", (one.lon, one.lat), _extent(one))
        for one in selection.airports()[:MAX_AIRPORTS]
    ]


def fault_places(selection: Selection, report: VerifyReport) -> list[ViewerPlace]:
    """If there are too many, the kinds take turns, so that a common one hides no other."""
    seen: Counter[str] = Counter()
    in_turn = []
    for fault in selection.faults(report):
        seen[fault.kind] += 1
        in_turn.append((seen[fault.kind], fault))
    return [
        ViewerPlace(
            "Faults",
            "!",
            f"{fault.kind.replace('-', ' ').capitalize()} {number}: {fault.message} ({fault.file})",
            (fault.lon, fault.lat),
            [(fault.lon, fault.lat, _radius_m(fault))],
        )
        for number, fault in sorted(in_turn)[:MAX_FAULTS]
    ]


def _radius_m(fault: Fault) -> float:
    """`verify` puts a fault of a whole file at the centre of its bucket."""
    bucket = Bucket.at(fault.lon, fault.lat)
    is_of_bucket = math.dist(bucket.centre, (fault.lon, fault.lat)) < 1e-6
    return max(extent_m(bucket.box)) / 2 if is_of_bucket else _AROUND_FAULT_M


def _extent(airport: Airport) -> list[tuple[float, float, float]]:
    ends = [
        (end.lon, end.lat, end.stopway_m + max(runway.width_m, _LEAST_MARGIN_M))
        for runway in airport.runways or airport.water_runways
        for end in runway.ends
    ]
    pads = [(pad.lon, pad.lat, max(pad.length_m, pad.width_m, _LEAST_MARGIN_M)) for pad in airport.helipads]
    return [(airport.lon, airport.lat, 0.0 if ends or pads else _AROUND_BARE_AIRPORT_M), *ends, *pads]

"""Where models stand: at windsocks, beacons, towers, water runways and navaids, and wherever the user puts one."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from scenery_build.airports.airfield import Airfield
from scenery_build.airports.frame import AirportFrame, Axis
from scenery_build.airports.models import compile_model, model_path
from scenery_build.airports.runways import navaids_of
from scenery_build.geometry.grid import wrapped_lon
from scenery_build.model.airport import Airport, Navaid, WaterRunway
from scenery_build.model.mesh import Placement
from scenery_build.settings.airports import AirportSettings
from scenery_build.settings.fixtures import FixtureTable, Site, fixture_table

BUOY_SPACING_M = 300.0
NAVAID_CLEARANCE_M = 2.0
EYE_ABOVE_ROOF_M = 2.0  # keeps the tower's own model out of the view from it
TALLEST_TOWER_M = 150.0


def standalone_fixtures(
    navaids: Sequence[Navaid], settings: AirportSettings, unplanned: Sequence[Airport] = ()
) -> list[Placement]:
    """Return models for navaids that name no airport, for airports with no plan, and the user's own.

    Heights are above the ground.
    """
    table = fixture_table(settings)
    return [
        *_at_navaids([navaid for navaid in navaids if not navaid.airport], table),
        *(placement for airport in unplanned if not airport.is_closed for placement in _of_airport(airport, table)),
        *(Placement(model_path(m.model), m.lon, m.lat, m.above_ground_m, m.heading_deg) for m in settings.models),
    ]


def airport_fixtures(
    airport: Airport, navaids: Sequence[Navaid], plan: Airfield, table: FixtureTable
) -> list[Placement]:
    """Return an airport's models, at heights above the ground. A navaid that lies on pavement gets none."""
    own = navaids_of(airport, navaids)
    paved = plan.is_paved(plan.frame.places(own), NAVAID_CLEARANCE_M)
    clear = [navaid for navaid, in_the_way in zip(own, paved, strict=True) if not in_the_way]
    return [*_of_airport(airport, table), *_at_navaids(clear, table)]


def model_files(settings: AirportSettings) -> dict[str, bytes]:
    """Return the fixture tables' models that may be placed as they are, by path from the scenery's root."""
    table = fixture_table(settings)
    names = set(table.models)
    if not settings.fixture_tables:
        # The other shipped models are obstacles, which each bucket holds at their own sizes.
        names &= {*table.sites.values(), *(placed.model for placed in settings.models)}
    return {path: file for name in sorted(names) for path, file in compile_model(name, table.models[name]).items()}


def _model_at(
    table: FixtureTable, site: Site, lon: float, lat: float, height_m: float = 0.0, heading_deg: float = 0.0
) -> Iterator[Placement]:
    if model := table.sites.get(site):
        yield Placement(model_path(model), lon, lat, height_m, heading_deg)


def _at_navaids(navaids: Sequence[Navaid], table: FixtureTable) -> Iterator[Placement]:
    for navaid in navaids:
        yield from _model_at(table, navaid.kind.value, navaid.lon, navaid.lat, 0.0, navaid.course_deg or 0.0)


def _of_airport(airport: Airport, table: FixtureTable) -> Iterator[Placement]:
    for sock in airport.windsocks:
        yield from _model_at(table, "lit-windsock" if sock.lit else "windsock", sock.lon, sock.lat)
    for beacon in airport.beacons:
        yield from _model_at(table, "beacon", beacon.lon, beacon.lat)
    if (tower := airport.tower) and tower.drawn:
        roof_m = min(tower.above_ground_m - EYE_ABOVE_ROOF_M, TALLEST_TOWER_M)
        yield from _model_at(table, "tower", tower.lon, tower.lat, roof_m)
    for lane in airport.water_runways:
        for lon, lat in _buoys(lane):
            yield from _model_at(table, "buoy", wrapped_lon(lon), lat)


def _buoys(lane: WaterRunway) -> list[list[float]]:
    frame = AirportFrame(lane.ends[0].lon, lane.ends[0].lat)
    near, far = frame.places(lane.ends)
    length_m = math.dist(near, far)
    if not (lane.buoys and length_m):
        return []
    along_m = np.linspace(0.0, length_m, math.ceil(length_m / BUOY_SPACING_M) + 1)[:, None]
    points_m = Axis(near, (far - near) / length_m).at(along_m, [-lane.width_m / 2, lane.width_m / 2])
    return list(frame.degrees(points_m.reshape(-1, 2)).tolist())

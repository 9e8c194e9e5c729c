"""Airports and navaids from the store, with their several sources merged."""

from scenery_build.airports.merge import change_keys, merged_airports, merged_navaids
from scenery_build.geometry.grid import Box
from scenery_build.model.airport import Airport, Navaid
from scenery_build.model.records import AIRPORT, MERGE_REACH_DEG, NAVAID
from scenery_build.settings.airports import AirportSettings
from scenery_build.store import Store


def airports_around(store: Store, box: Box, settings: AirportSettings) -> list[Airport]:
    rows = store.records(AIRPORT, box.grown(MERGE_REACH_DEG, MERGE_REACH_DEG))
    return merged_airports(rows + store.records_named(AIRPORT, change_keys(rows)), settings)


def navaids_around(store: Store, box: Box) -> list[Navaid]:
    """Those in the box."""
    parts = [part for part, _ in box.parts()]
    navaids = merged_navaids(store.records(NAVAID, box.grown(MERGE_REACH_DEG, MERGE_REACH_DEG)))
    return [n for n in navaids if any(part.intersects(Box(n.lon, n.lat, n.lon, n.lat)) for part in parts)]

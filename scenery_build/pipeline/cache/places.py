"""Airports and navaids from the store, with their several sources merged."""

from scenery_build.airports.merge import change_keys, merge_airports, merge_navaids
from scenery_build.geometry.grid import Box
from scenery_build.model.air_entries import STOCK_AIRPORTS, STOCK_ILS, MergedAirport
from scenery_build.model.airport import Navaid
from scenery_build.model.records import AIRPORT, MERGE_REACH_DEG, NAVAID
from scenery_build.settings.airports import AirportSettings
from scenery_build.store import Store


def airports_around(store: Store, box: Box, settings: AirportSettings, *, with_stock: bool) -> list[MergedAirport]:
    """Those that may reach the box. What FlightGear's own files hold elsewhere is looked up only `with_stock`."""
    rows = store.records(AIRPORT, box.grown(MERGE_REACH_DEG, MERGE_REACH_DEG))
    names = change_keys(rows) + ([STOCK_AIRPORTS, STOCK_ILS] if with_stock else [])
    return merge_airports(rows + store.records_named(AIRPORT, names), settings)


def navaids_around(store: Store, box: Box) -> list[Navaid]:
    """Those in the box."""
    parts = [part for part, _ in box.parts()]
    navaids = merge_navaids(store.records(NAVAID, box.grown(MERGE_REACH_DEG, MERGE_REACH_DEG)))
    return [n for n in navaids if any(part.intersects(Box(n.lon, n.lat, n.lon, n.lat)) for part in parts)]

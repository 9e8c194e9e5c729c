"""Airports and navaids as the store keeps them: a place, and a document that the store does not read."""

from typing import NamedTuple

from scenery_build.geometry.grid import Box

AIRPORT = "airport"
NAVAID = "navaid"
# Records of one place lie within this of one another, and an airport's parts within this of its position.
MERGE_REACH_DEG = 0.25
# DAFIF's changes of frequency, and the indexes of FlightGear's files, have no position, and are stored here.
NOWHERE = Box(0.0, 0.0, 0.0, 0.0)


class PlaceRecord(NamedTuple):
    topic: str  # AIRPORT or NAVAID
    ident: str  # need not be unique
    name: str
    lon: float
    lat: float
    box: Box  # around all that it describes; it may reach past 180 degrees
    document: str  # JSON

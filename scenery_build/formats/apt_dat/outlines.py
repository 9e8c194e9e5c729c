"""The node rows that follow a pavement, a line or a boundary."""

import math
from collections.abc import Iterable

from scenery_build.formats.air_rows import BadRow, heading, place
from scenery_build.formats.apt_dat.runways import roughness, surface
from scenery_build.formats.runway_checks import MAX_REACH_M, check_near
from scenery_build.geometry.courses import Place
from scenery_build.geometry.grid import METRES_PER_DEGREE, lon_scale
from scenery_build.model.airport import Boundary, Line, Node, PavedArea, Ring

NODE_ROWS = frozenset({"111", "112", "113", "114", "115", "116"})
_CURVED = frozenset({"112", "114", "116"})
_GOING_ON = frozenset({"111", "112"})
_CLOSING = frozenset({"113", "114"})
_LIGHT_CODES_FROM = 100


class Vicinity:
    """Reads the positions of one airport's parts, and rejects those that lie far from it."""

    def __init__(self, centre: Place) -> None:
        self._centre = centre
        # A file has millions of nodes. Those in this box are surely near, and need no closer look.
        reach_deg = MAX_REACH_M / METRES_PER_DEGREE / 2
        lon_reach_deg = reach_deg / max(lon_scale(centre.lat), reach_deg)
        self._west, self._east = max(centre.lon - lon_reach_deg, -180.0), min(centre.lon + lon_reach_deg, 180.0)
        self._south, self._north = max(centre.lat - reach_deg, -90.0), min(centre.lat + reach_deg, 90.0)

    def place(self, lat_text: str, lon_text: str) -> tuple[float, float]:
        """Return a node's longitude and latitude. Raises BadRow if it is far from the airport."""
        try:
            lon, lat = float(lon_text), float(lat_text)
        except ValueError:
            lon = lat = math.nan
        if self._west <= lon <= self._east and self._south <= lat <= self._north:
            return lon, lat
        position = place(lat_text, lon_text)
        check_near(self._centre, position)
        return position


def paved_area(row: list[str], nodes: list[list[str]], vicinity: Vicinity) -> PavedArea:
    """Return the taxiway or apron of a row 110 and its nodes."""
    return PavedArea(_rings(nodes, vicinity), surface(row[1]), heading(row[3]), " ".join(row[4:]), roughness(row[2]))


def boundary(row: list[str], nodes: list[list[str]], vicinity: Vicinity) -> Boundary:
    """Return the boundary of a row 130 and its nodes."""
    return Boundary(_rings(nodes, vicinity), " ".join(row[1:]))


def lines(row: list[str], nodes: list[list[str]], vicinity: Vicinity) -> list[Line]:
    """Return the painted or lit lines of a row 120 and its nodes. Raises BadRow if none has two nodes."""
    found = [Line(chain, closed, " ".join(row[1:])) for chain, closed in _chains(nodes, vicinity) if len(chain) > 1]
    if not found:
        raise BadRow("too-few-nodes", "a line needs two nodes")
    return found


def _rings(rows: list[list[str]], vicinity: Vicinity) -> tuple[Ring, ...]:
    rings = [ring for ring, _ in _chains(rows, vicinity)]
    if not (rings and _has_area(rings[0])):
        raise BadRow("too-few-nodes", "an outline needs three nodes, or two and a curve")
    return tuple(filter(_has_area, rings))


def _has_area(ring: Ring) -> bool:
    return len(ring) > 2 or (len(ring) == 2 and any(node.control for node in ring))


def _chains(rows: Iterable[list[str]], vicinity: Vicinity) -> list[tuple[Ring, bool]]:
    """Each run of nodes, and whether it closes."""
    chains, chain = [], []
    position = vicinity.place
    for row in rows:
        code = row[0]
        lon, lat = position(row[1], row[2])
        control, styles = (position(row[3], row[4]), row[5:]) if code in _CURVED else (None, row[3:])
        line = light = 0
        for style in map(int, styles):
            if _LIGHT_CODES_FROM < style < 2 * _LIGHT_CODES_FROM:
                light = light or style
            elif 0 < style < _LIGHT_CODES_FROM:
                line = line or style
        chain.append(Node(lon, lat, control, line, light))
        if code not in _GOING_ON:
            chains.append((tuple(chain), code in _CLOSING))
            chain = []
    return [*chains, (tuple(chain), False)] if chain else chains

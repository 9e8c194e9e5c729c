"""The rows of stands and taxi routes, from version 1000 on."""

from collections.abc import Mapping

from msgspec.structs import replace

from scenery_build.formats.air_rows import BadRow, heading
from scenery_build.formats.apt_dat.outlines import Vicinity
from scenery_build.model.airport import Stand, TaxiRoute

_ACTIVE_ZONE_ROW = "1204"
# Half the greatest span of each of ICAO's classes of aircraft, and of the kinds that older files name.
_CLASS_RADII_M = {"A": 7.5, "B": 12.0, "C": 18.0, "D": 26.0, "E": 33.0, "F": 40.0}
_KIND_RADII_M = {"helos": 7.5, "props": 7.5, "fighters": 7.5, "turboprops": 14.0, "jets": 18.0, "heavy": 33.0}
_USE_OF_PLACE = {"gate": "gate", "hangar": "ga", "tie_down": "ga", "tie-down": "ga"}
_USE_OF_OPERATOR = {"general_aviation": "ga", "airline": "gate", "cargo": "cargo", "military": "mil-cargo"}


def stand(row: list[str], vicinity: Vicinity) -> Stand:
    """Return the stand of a row 1300."""
    kinds = row[5].lower().split("|")
    use = "mil-fighter" if kinds == ["fighters"] else _USE_OF_PLACE.get(row[4].lower(), "")
    radius_m = max(_KIND_RADII_M.get(kind, 0.0) for kind in kinds)
    return Stand(*vicinity.place(row[1], row[2]), heading(row[3]), " ".join(row[6:]), use, radius_m)


def describe_stand(described: Stand, row: list[str]) -> Stand:
    """Return a stand with the size, use and airlines of the row 1301 that follows it."""
    use = _USE_OF_OPERATOR.get(row[2].lower(), described.use)
    return replace(
        described,
        use=described.use if described.use == "mil-fighter" else use,
        radius_m=_CLASS_RADII_M.get(row[1].upper(), described.radius_m),
        airlines=tuple(code.upper() for code in row[3:]),
    )


def route(row: list[str], nodes: Mapping[str, tuple[float, float]], next_code: str) -> TaxiRoute:
    """Return the stretch of a row 1202. `nodes` holds the places of the rows 1201, by their numbers."""
    if unknown := [number for number in (row[1], row[2]) if number not in nodes]:
        raise BadRow("no-position", f"no row 1201 gives its node {unknown[0]}")
    protected = row[4].lower() == "runway" or next_code == _ACTIVE_ZONE_ROW
    return TaxiRoute(nodes[row[1]], nodes[row[2]], " ".join(row[5:]), row[3].lower() == "oneway", protected)

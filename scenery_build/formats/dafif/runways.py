"""DAFIF's runways and helicopter pads."""

from collections.abc import Mapping
from typing import TypeVar

from scenery_build.formats.air_rows import BadRow, designator, feet_m, heading, height_m
from scenery_build.formats.air_tables import Cells
from scenery_build.formats.dafif.values import known, position
from scenery_build.formats.runway_checks import MAX_LAND_WIDTH_M, check_runway
from scenery_build.model.airport import Airport, Helipad, Intensity, Reil, Runway, RunwayEnd
from scenery_build.settings.airport_codes import airport_codes

Name = TypeVar("Name")
_FIRST_PAD = "50"  # a heliport's strips are numbered from 1


def runway(cells: Cells) -> Runway:
    """Return a row's runway. Raises BadRow if its ends contradict its length or heading."""
    table = airport_codes().dafif_lights
    ends = _end(cells, "LOW_IDENT", "L"), _end(cells, "HIGH_IDENT", "H")
    width_m, true_heading = _size_m(cells, "RWY_WIDTH"), known(cells, "LE_TRUE_HDG").removesuffix("/")
    check_runway(
        ends, width_m, length_m=_size_m(cells, "LENGTH"), heading_deg=heading(true_heading) if true_heading else None
    )
    lights = _light_codes(cells, "L") | _light_codes(cells, "H")
    return Runway(
        ends,
        width_m,
        airport_codes().surface(cells["SURFACE"]),
        edge_lights=_named(table.edge, lights) or Intensity.NONE,
        centre_lights=bool(lights & table.centre),
        closed=known(cells, "CLD_RWY") == "C",
    )


def helipad(cells: Cells, heliport: Airport | None) -> Helipad:
    """DAFIF gives a pad no heading. A first pad with no position is where its heliport is."""
    length_m, width_m = _size_m(cells, "LENGTH"), _size_m(cells, "RWY_WIDTH")
    if not (0 < length_m <= MAX_LAND_WIDTH_M and 0 < width_m <= MAX_LAND_WIDTH_M):
        raise BadRow("no-size", "its length or width is unknown")
    lit = _named(airport_codes().dafif_lights.edge, _light_codes(cells, "H")) is not None
    name = designator(cells["PAD_NAME"]).removeprefix("H").lstrip("0")
    surface = airport_codes().surface(cells["SURFACE"])
    alone = cells["PAD_NUMBER"] == _FIRST_PAD and not known(cells, "WGS_LAT")
    lon, lat = (heliport.lon, heliport.lat) if heliport and alone else position(cells)
    return Helipad(f"H{name}", lon, lat, 0.0, length_m, width_m, surface, edge_lights=lit)


def _end(cells: Cells, ident_column: str, side: str) -> RunwayEnd:
    table, lights = airport_codes().dafif_lights, _light_codes(cells, side)
    approach = _named(table.approach, lights) or ""
    for code, upgrades in table.with_code.items():
        if code in lights:
            approach = upgrades.get(approach, approach)
    return RunwayEnd(
        designator(cells[ident_column]),
        *position(cells, f"{side}E_"),
        height_m=height_m(known(cells, f"{side}E_ELEV").removesuffix("/")),
        displaced_m=_size_m(cells, f"{side}E_DT"),
        approach_lights=approach,
        touchdown_lights=bool(lights & table.touchdown),
        reil=Reil.ONE_WAY if lights & table.reil else Reil.NONE,
        indicator=_named(table.indicator, lights),
    )


def _size_m(cells: Cells, column: str) -> float:
    return feet_m(known(cells, column) or "0")


def _light_codes(cells: Cells, side: str) -> set[int]:
    codes = (cells[f"{side}LGT_SYS_{slot}"] for slot in range(1, 9))
    return {int(code) for code in codes if code.isdecimal()}


def _named(table: Mapping[Name, frozenset[int]], codes: set[int]) -> Name | None:
    return next((name for name, listed in table.items() if listed & codes), None)

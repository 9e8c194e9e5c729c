"""Gathers the rows of one airport into its model."""

from collections import defaultdict
from typing import Any, NamedTuple

from scenery_build.formats.air_rows import BadRow, Rejections, designator, feet_m, heading, height_m, number, place
from scenery_build.formats.apt_dat import codes, outlines, rectangles, runways, taxiing
from scenery_build.formats.runway_checks import MAX_REACH_M, check_near
from scenery_build.geometry.courses import Place, leg, midpoint
from scenery_build.geometry.grid import turn_deg, wrapped_lon
from scenery_build.model.airport import (
    FIELD_OF_LANDING_AREA,
    Airport,
    AirportKind,
    Beacon,
    Frequency,
    Helipad,
    Indicator,
    Runway,
    Sign,
    Stand,
    Tower,
    WaterRunway,
    Windsock,
)

_LATITUDE_FIELDS = {"100": 9, "101": 4, "102": 2, "10": 1}
_ALIAS_KEYS = ("icao_code", "faa_code", "local_code")
_FREQUENCY_ROWS = {str(code + offset) for code in codes.SERVICES for offset in (0, codes.KHZ_ROW_OFFSET)}


class AptRow(NamedTuple):
    """One row of an airport, split into fields."""

    line_number: int
    fields: list[str]
    nodes: list[list[str]]  # the node rows that follow it
    follows: str = ""  # the code of the row before


def draft_airport(header: AptRow, rows: list[AptRow], file: str, rejections: Rejections, *, stock: bool) -> Airport:
    """Return the airport without its wrong rows. Raises ValueError or IndexError if that leaves none."""
    kind, ident = codes.AIRPORT_KINDS[int(header.fields[0])], header.fields[4].upper()
    elevation_m = height_m(header.fields[1])
    parts: dict[str, list[Any]] = defaultdict(list)

    def reject(row: AptRow, error: ValueError | IndexError) -> None:
        rejections.add(f"{ident} {_row_name(row.fields)}", f"{file}, line {row.line_number}", error)

    areas = []
    for row in rows:
        try:
            if area := _landing_area(row.fields, kind):
                areas.append((row, area, Place(area.lon, area.lat) if type(area) is Helipad else _middle(area)))
        except (ValueError, IndexError) as error:
            reject(row, error)
    centre = _centre([middle for _, _, middle in areas])
    for row, area, middle in areas:
        try:
            check_near(centre, middle)
            parts[FIELD_OF_LANDING_AREA[type(area)]].append(area)
        except BadRow as error:
            reject(row, error)

    vicinity = outlines.Vicinity(centre)
    for row in rows:
        try:
            _add_part(parts, row, vicinity)
        except (ValueError, IndexError) as error:
            reject(row, error)
    places = dict(parts.pop("taxi_nodes", ()))
    for row, following in zip(rows, [*rows[1:], header], strict=False):
        if row.fields[0] == "1202":
            try:
                parts["taxi_routes"].append(taxiing.route(row.fields, places, following.fields[0]))
            except (ValueError, IndexError) as error:
                reject(row, error)
    # A file that has both kinds of frequency row keeps the coarse ones for older simulators.
    parts["frequencies"] = parts.pop("exact_frequencies", parts["frequencies"])
    parts["aliases"] = sorted(set(parts["aliases"]) - {ident})
    tower = parts.pop("towers", [None])[-1]
    fields: dict[str, Any] = {name: tuple(values) for name, values in parts.items()}
    return Airport(ident, " ".join(header.fields[5:]), *centre, elevation_m, kind, tower=tower, stock=stock, **fields)


def landing_place(row: list[str]) -> Place | None:
    """Return a position on the runway or pad that a row gives; None for another row, or one that is wrong."""
    try:
        at = _LATITUDE_FIELDS[row[0]]
        return place(row[at], row[at + 1])
    except (LookupError, ValueError):
        return None


def _landing_area(row: list[str], kind: AirportKind) -> Runway | WaterRunway | Helipad | None:
    match row[0]:
        case "100":
            return runways.runway(row)
        case "101":
            return runways.water_runway(row)
        case "102":
            return runways.helipad(row)
        case "10" if not rectangles.is_taxiway(row):
            return rectangles.landing_area(row, on_water=kind is AirportKind.SEAPLANE_BASE)
    return None


def _middle(runway: Any) -> Place:
    return midpoint(*runway.ends)


def _centre(middles: list[Place]) -> Place:
    """The mean of the runways' middles, as in FlightGear, but not drawn away by one that is misplaced."""
    if not middles:
        raise BadRow("no-position", "it has no usable runway or helipad")
    median = sorted(middles)[len(middles) // 2]
    anchor = max((middles[0], median), key=lambda candidate: len(_around(candidate, middles)))
    near = _around(anchor, middles)
    lon = anchor.lon + sum(turn_deg(anchor.lon, middle.lon) for middle in near) / len(near)
    return Place(round(wrapped_lon(lon), 8), round(sum(middle.lat for middle in near) / len(near), 8))


def _around(anchor: Place, places: list[Place]) -> list[Place]:
    return [other for other in places if leg(anchor, other).length_m <= MAX_REACH_M]


def _add_part(parts: dict[str, list[Any]], source: AptRow, vicinity: outlines.Vicinity) -> None:
    row, at = source.fields, vicinity.place
    match row[0]:
        case "120":
            parts["lines"] += outlines.lines(row, source.nodes, vicinity)
        case "110":
            parts["pavements"].append(outlines.paved_area(row, source.nodes, vicinity))
        case "130":
            parts["boundaries"].append(outlines.boundary(row, source.nodes, vicinity))
        case "10" if rectangles.is_taxiway(row):
            at(row[1], row[2])
            parts["pavements"].append(rectangles.taxiway(row))
        case "14":
            above_ground_m = feet_m(row[3], -1_000, 30_000)
            parts["towers"].append(Tower(*at(row[1], row[2]), above_ground_m, int(row[4]) > 0, " ".join(row[5:])))
        case "15":
            parts["stands"].append(Stand(*at(row[1], row[2]), heading(row[3]), " ".join(row[4:])))
        case "1300":
            parts["stands"].append(taxiing.stand(row, vicinity))
        case "1301" if parts["stands"] and source.follows == "1300":
            parts["stands"][-1] = taxiing.describe_stand(parts["stands"][-1], row)
        case "1201":
            parts["taxi_nodes"].append((row[4], at(row[1], row[2])))
        case "18" if code := int(number(row[3], 0, 9)):
            parts["beacons"].append(Beacon(*at(row[1], row[2]), code))
        case "19":
            parts["windsocks"].append(Windsock(*at(row[1], row[2]), int(row[3]) > 0))
        case "20":
            text = "_".join((row[6], *row[7:]))  # the sign language's own space
            parts["signs"].append(Sign(*at(row[1], row[2]), heading(row[3]), int(number(row[5], 1, 5)), text))
        case "21":
            kind = codes.INDICATORS[int(number(row[3], 1, len(codes.INDICATORS)))]
            angles = heading(row[4]), number(row[5], 0, 90)
            parts["indicators"].append(Indicator(*at(row[1], row[2]), kind, *angles, designator("".join(row[6:7]))))
        case "1302" if len(row) > 2 and row[1].lower() in _ALIAS_KEYS:
            parts["aliases"].append(row[2].upper())
        case code if code in _FREQUENCY_ROWS:
            exact, service = divmod(int(code), codes.KHZ_ROW_OFFSET)
            khz = int(number(row[1], 1)) if exact else _from_tens_of_khz(int(number(row[1], 1)))
            frequency = Frequency(codes.SERVICES[service], khz, " ".join(row[2:]))
            parts["exact_frequencies" if exact else "frequencies"].append(frequency)


def _from_tens_of_khz(tens: int) -> int:
    """Channels are 25 kHz apart, so 11967 is 119.675 MHz cut short."""
    return tens * 10 + (5 if tens % 5 == 2 else 0)


def _row_name(row: list[str]) -> str:
    names = {"100": row[8:18:9], "101": row[3:7:3], "102": row[1:2], "10": row[3:4]}.get(row[0])
    return "/".join(names) if names else f"row {row[0]}"

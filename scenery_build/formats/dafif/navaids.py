"""DAFIF's navaids, and the parts of its instrument landing systems."""

import re
from typing import Any

from scenery_build.formats.air_rows import NAUTICAL_MILE_M, BadRow, designator, heading, height_m, number
from scenery_build.formats.air_tables import Cells
from scenery_build.formats.dafif.values import known, position, variation_deg
from scenery_build.formats.radios import NDB_KHZ, VOR_KHZ, paired_khz, transmitters
from scenery_build.model.airport import Navaid, NavaidKind, Origin

_STATIONS = {"1": "VOR", "2": "VORTAC", "3": "TACAN", "4": "VOR-DME", "5": "NDB", "7": "NDB-DME", "9": "DME"}
# The standard reach of each class of station, for those that publish none of their own.
_CLASS_RANGES_NM = {"T": "25", "L": "40", "HA": "130", "CL": "15", "MH": "25", "H": "50", "HH": "75"}
_MARKERS = {"O": NavaidKind.OUTER_MARKER, "M": NavaidKind.MIDDLE_MARKER, "I": NavaidKind.INNER_MARKER}
_CATEGORIES = {
    "1": "ILS-cat-I",
    "2": "ILS-cat-II",
    "3": "ILS-cat-III",
    "A": "LDA",
    "L": "LDA-GS",
    "F": "SDF",
    "S": "SDF-GS",
    "I": "IGS",
}


def station(cells: Cells) -> tuple[Navaid, ...]:
    """Return the transmitters of one row: a VORTAC, for instance, has two."""
    site = position(cells), height_m(known(cells, "ELEV"))
    apart = known(cells, "DME_WGS_LAT") or known(cells, "DME_WGS_DLAT")
    range_nm = known(cells, "NAV_RANGE") or _CLASS_RANGES_NM.get(known(cells, "RCC"))
    return transmitters(
        _STATIONS.get(cells["TYPE"], cells["TYPE"]),
        cells["NAV_IDENT"].upper(),
        cells["NAME"],
        khz=_khz(cells),
        channel=cells["CHAN"],
        site=site,
        ranging_site=(position(cells, "DME_"), height_m(known(cells, "DME_ELEV"))) if apart else site,
        range_m=number(range_nm, 0, 10_000) * NAUTICAL_MILE_M if range_nm else None,
        variation_deg=variation_deg(cells, "SLAVED_VAR"),
        origin=Origin.DAFIF,
    )


def ils_part(cells: Cells, airport: str) -> tuple[Navaid, ...]:
    """Only the localiser's row is sure to have an ident, frequency and course. Microwave systems give nothing."""
    component, ident, khz = known(cells, "COMP_TYPE"), cells["NAV_IDENT"].upper(), _khz(cells)
    lon, lat = position(cells)
    site: dict[str, Any] = {"lon": lon, "lat": lat, "elevation_m": height_m(known(cells, "ELEV"))}
    site["origin"] = Origin.DAFIF
    served: dict[str, Any] = {**site, "airport": airport, "runway": designator(cells["RWY_IDENT"])}
    parts = []
    if component == "Z":
        if int(khz) not in VOR_KHZ:
            raise BadRow("no-frequency", "its localiser has no frequency")
        name = _CATEGORIES.get(known(cells, "ILS_CAT"), "LOC")
        parts.append(Navaid(NavaidKind.LOCALISER, ident, name, khz=khz, course_deg=_true_course(cells), **served))
    elif component == "G":
        if not (angle := known(cells, "GS_ANGLE")):
            raise BadRow("no-slope", "its glide slope has no angle")
        parts.append(Navaid(NavaidKind.GLIDE_SLOPE, "", "GS", slope_deg=number(angle, 1, 10), **served))
    elif component == "D":
        bias_m = number(known(cells, "DME_BIAS") or "0", -100, 100) * NAUTICAL_MILE_M
        parts.append(Navaid(NavaidKind.DME, ident, "DME-ILS", khz=paired_khz(cells["CHAN"]), bias_m=bias_m, **served))
    elif component in _MARKERS:
        parts.append(Navaid(_MARKERS[component], "", f"{component}M", **served))
    # Any other beacon that stands at a marker is in the table of navaids.
    if (component == "L" or known(cells, "COLCTN").startswith("L")) and ident and int(khz) in NDB_KHZ:
        parts.append(Navaid(NavaidKind.NDB, ident, f"{cells['NAME']} NDB".strip(), khz=khz, **site))
    return tuple(parts)


def _khz(cells: Cells) -> float:
    text = known(cells, "FREQ")
    if match := re.fullmatch(r"(\d{1,8}) *([MK])", text):
        return int(match[1]) / (1 if match[2] == "M" else 1000)
    if text.strip("MK "):
        raise ValueError(f"{text[:30]!r} is not a frequency such as 115800M or 373000K")
    return 0.0


def _true_course(cells: Cells) -> float | None:
    bearing, variation = known(cells, "ILS_BRG").removesuffix("/"), variation_deg(cells, "SLAVE_VAR")
    if bearing.endswith("T"):
        return heading(bearing[:-1])
    if not bearing or bearing.endswith("G") or variation is None:
        return None
    return round((heading(bearing) + variation) % 360, 2)

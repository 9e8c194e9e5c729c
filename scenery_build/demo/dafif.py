"""The island's airport and radios, as tab-separated DAFIF."""

from pathlib import Path

import numpy as np

from scenery_build.demo import island
from scenery_build.geometry.geodesy import FOOT_M
from scenery_build.runtime.files import write_atomically

ICAO = "XDEM"
RUNWAY = "09"
RUNWAY_LENGTH_M = 2_000

_KEY = {"ARPT_IDENT": "XD00001"}
_DATUMS = {"LOC_HDATUM": "WGE", "WGS_DATUM": "WGE"}
_CYCLE = {"CYCLE_DATE": "200506"}
_NO_VARIATION = {"MAG_VAR": "E000000 0105"}
_HIGH_INTENSITY_EDGE, _CENTRE_LINE, _REIL, _MALSR, _PAPI = "05", "04", "09", "15", "50"

Row = dict[str, str]


def write_dafif(folder: Path) -> None:
    """The tables of the airport, its runway, radios and ILS, and the VOR, in DAFIF's own folders."""
    tables = {
        "ARPT/ARPT.TXT": [_airport()],
        "ARPT/RWY.TXT": [_runway()],
        "ARPT/ACOM.TXT": [_comm("TWR", "118.3"), _comm("GND", "121.7"), _comm("ATIS", "127.25")],
        "ARPT/ILS.TXT": [_ils("Z", RUNWAY_LENGTH_M / 2 + 300, 0), _ils("G", 300 - RUNWAY_LENGTH_M / 2, 120)],
        "NAV/NAV.TXT": [_vor()],
    }
    for name, rows in tables.items():
        lines = ["\t".join(cells) for cells in (rows[0], *(row.values() for row in rows))]
        write_atomically(folder / name, "".join(f"{line}\r\n" for line in lines).encode())


def _blank(*names: str) -> Row:
    return dict.fromkeys(names, "")


def _feet(metres: float) -> str:
    return f"{metres / FOOT_M:05.0f}"


def _position(east_m: float, north_m: float, prefix: str = "") -> Row:
    """From the middle of the runway."""
    lon, lat = island.in_degrees(island.AIRPORT + np.array([east_m, north_m]))
    return {
        f"{prefix}WGS_LAT": _sexagesimal(lat, "NS", 2),
        f"{prefix}WGS_DLAT": f"{lat:.6f}",
        f"{prefix}WGS_LONG": _sexagesimal(lon, "EW", 3),
        f"{prefix}WGS_DLONG": f"{lon:.6f}",
    }


def _sexagesimal(angle: float, hemispheres: str, digits: int) -> str:
    minutes, hundredths = divmod(round(abs(angle) * 360_000), 6_000)
    return f"{hemispheres[int(angle < 0)]}{minutes // 60:0{digits}d}{minutes % 60:02d}{hundredths:04d}"


def _airport() -> Row:
    return (
        _KEY
        | {"NAME": "DEMO ISLAND", "STATE_PROV": "", "ICAO": ICAO, "FAA_HOST_ID": "N"}
        | _DATUMS
        | _position(0, 0)
        | {"ELEV": _feet(island.AIRPORT_HEIGHT_M + 2), "TYPE": "A", **_NO_VARIATION, "WAC": "", "BEACON": "Y"}
        | _blank("SECOND_ARPT", "OPR_AGY", "SEC_NAME", "SEC_ICAO", "SEC_FAA", "SEC_OPR_AGY")
        | _CYCLE
        | _blank("TERRAIN", "HYDRO")
    )


def _runway() -> Row:
    length = _feet(RUNWAY_LENGTH_M)
    return (
        _KEY
        | {"HIGH_IDENT": "27", "LOW_IDENT": RUNWAY, "HIGH_HDG": "270.0", "LOW_HDG": "090.0"}
        | {"LENGTH": length, "RWY_WIDTH": _feet(45), "SURFACE": "ASP", "PCN": ""}
        | _runway_end("H", 1, [_HIGH_INTENSITY_EDGE, _CENTRE_LINE, _REIL, _PAPI])
        | _runway_end("L", -1, [_HIGH_INTENSITY_EDGE, _CENTRE_LINE, _MALSR, _PAPI])
        | {"HE_TRUE_HDG": "270.0", "LE_TRUE_HDG": "090.0", "CLD_RWY": ""}
        | dict.fromkeys(("HELAND_DIS", "HE_TAKEOFF", "LELAND_DIS", "LE_TAKEOFF"), length)
        | _CYCLE
    )


def _runway_end(letter: str, eastward: int, lights: list[str]) -> Row:
    end = f"{letter}E_"
    return (
        _position(eastward * RUNWAY_LENGTH_M / 2, 0, end)
        | {f"{end}ELEV": f"{(island.AIRPORT_HEIGHT_M + 2 * eastward) / FOOT_M:.1f}"}
        | _blank(f"{end}SLOPE", f"{end}TDZE", f"{end}DT", f"{end}DT_ELEV")
        | {f"{letter}LGT_SYS_{slot}": code for slot, code in enumerate((lights + [""] * 8)[:8], 1)}
    )


def _comm(kind: str, megahertz: str) -> Row:
    return (
        _KEY
        | {"COMM_TYPE": kind, "COMM_NAME": "DEMO", "SYM": "", "FREQ_1": f"{megahertz} M"}
        | _blank("FREQ_2", "FREQ_3", "FREQ_4", "FREQ_5", "SEC", "S_OPR_H")
        | _CYCLE
    )


def _ils(component: str, east_m: float, north_m: float) -> Row:
    localiser = component == "Z"
    return (
        _KEY
        | {"RWY_IDENT": RUNWAY, "COMP_TYPE": component, "COLCTN": "", "NAME": "DEMO ISLAND"}
        | {"FREQ": "110300M" if localiser else "335000M", "CHAN": "", "GS_ANGLE": "" if localiser else "3.00"}
        | {"LCZR_GSLCTN": "", "LOC_MKRLCTN": "", "ELEV": _feet(island.AIRPORT_HEIGHT_M), **_DATUMS, "ILS_CAT": "1"}
        | _position(east_m, north_m)
        | {"NAV_IDENT": "IDEM" if localiser else ""}
        | _blank("NAV_TYPE", "NAV_CTRY", "NAV_KEY_CD")
        | {**_NO_VARIATION, "SLAVE_VAR": "E00000105", "ILS_BRG": "090.0" if localiser else ""}
        | _blank("LOC_WIDTH", "THD_CROSSING_HGT", "DME_BIAS")
        | _CYCLE
    )


def _vor() -> Row:
    return (
        {"NAV_IDENT": "DEM", "TYPE": "4", "CTRY": "XD", "NAV_KEY_CD": "1", "STATE_PROV": "", "NAME": "DEMO ISLAND"}
        | {"ICAO": "XD", "WAC": "", "FREQ": "113400M", "USAGE_CD": "B", "CHAN": "081X", "RCC": "L"}
        | {"FREQ_PROT": "", "POWER": "U", "NAV_RANGE": "040", **_DATUMS}
        | _position(200, 330)
        | {"SLAVED_VAR": "E00000105", **_NO_VARIATION, "ELEV": _feet(island.AIRPORT_HEIGHT_M)}
        | _blank("DME_WGS_LAT", "DME_WGS_DLAT", "DME_WGS_LONG", "DME_WGS_DLONG", "DME_ELEV")
        | {"ARPT_ICAO": ICAO, "OS": "I", **_CYCLE}
    )

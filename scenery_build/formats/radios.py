"""What DAFIF and OurAirports, which grew out of it, say alike of radios."""

import re

from scenery_build.formats.air_rows import BadRow
from scenery_build.geometry.courses import Place
from scenery_build.model.airport import Frequency, Navaid, NavaidKind, Origin

# The airband. FlightGear's radios tune nothing else.
VOICE_KHZ = range(108_000, 137_000)
VOR_KHZ = range(108_000, 118_000)
NDB_KHZ = range(100, 2_000)

_SERVICES = {
    **dict.fromkeys(("ATIS", "AWOS", "ASOS", "AWIS", "AWIB"), ("atis",)),
    **dict.fromkeys(("CTAF", "UNIC", "UNICOM", "MULT", "AFIS", "A/G", "ATF", "MF", "AAS", "RDO", "RADIO"), ("unicom",)),
    **dict.fromkeys(("CLD", "DEL"), ("clearance",)),
    **dict.fromkeys(("GND", "GROUND", "GCCD"), ("ground",)),
    **dict.fromkeys(("TWR", "TOWER"), ("tower",)),
    **dict.fromkeys(("APP", "ARR", "DIR"), ("approach",)),
    "DEP": ("departure",),
    "A/D": ("approach", "departure"),
}
_STATIONS = {
    "VOR": (NavaidKind.VOR,),
    "VORTAC": (NavaidKind.VOR, NavaidKind.TACAN),
    "TACAN": (NavaidKind.TACAN,),
    "VOR-DME": (NavaidKind.VOR, NavaidKind.DME),
    "NDB": (NavaidKind.NDB,),
    "NDB-DME": (NavaidKind.NDB, NavaidKind.DME),
    "DME": (NavaidKind.DME,),
}
# The channels that are paired with a VHF frequency, and that of the first of each run.
_PAIRED_RUNS = {range(17, 60): 108_000, range(70, 127): 112_300}


def frequencies(service: str, name: str, khz: int) -> list[Frequency]:
    """Nothing for a service, such as a centre or operations, that the simulator has no row for."""
    if khz not in VOICE_KHZ:
        return []
    return [Frequency(known, khz, name or service) for known in _SERVICES.get(service.upper(), ())]


def paired_khz(channel: str) -> float:
    """The frequency that stands for a channel such as 105X; 0 if it is not one."""
    match = re.fullmatch(r"(\d{1,3})([XY])", channel.upper())
    if not (match and 1 <= int(match[1]) <= 126):
        return 0.0
    number, is_y = int(match[1]), match[2] == "Y"
    for run, first_khz in _PAIRED_RUNS.items():
        if number in run:
            return float(first_khz + 100 * (number - run.start) + 50 * is_y)
    # The rest have no pair, and FlightGear knows them by the frequency on which the station replies.
    return 1000.0 * (number + (961 if (number < 64) != is_y else 1087))


def transmitters(
    station: str,
    ident: str,
    name: str,
    *,
    khz: float,
    channel: str,
    site: tuple[Place, float | None],
    ranging_site: tuple[Place, float | None],
    range_m: float | None,
    variation_deg: float | None,
    origin: Origin,
) -> tuple[Navaid, ...]:
    """A station such as a VORTAC as its transmitters. A site is a place and its elevation in metres."""
    if station not in _STATIONS:
        raise BadRow("unknown-navaid", f"{station!r} is not a kind of navaid")
    if not ident:
        raise BadRow("no-identifier", "it has no identifier")
    found = []
    for kind in _STATIONS[station]:
        if kind in (NavaidKind.VOR, NavaidKind.NDB):
            (place, elevation_m), tuned = site, khz
            if int(khz) not in (VOR_KHZ if kind is NavaidKind.VOR else NDB_KHZ):
                raise BadRow("no-frequency", f"{khz:g} kHz is outside the band of a {station}")
        else:
            (place, elevation_m), tuned = ranging_site, paired_khz(channel) or (khz if int(khz) in VOR_KHZ else 0.0)
        if tuned:
            variation = variation_deg if kind is NavaidKind.VOR else None
            full_name = f"{name} {station}".strip()
            found.append(
                Navaid(
                    kind, ident, full_name, *place, elevation_m, tuned, range_m, variation_deg=variation, origin=origin
                )
            )
    if not found:
        raise BadRow("no-frequency", "it has neither a channel nor a frequency")
    return tuple(found)

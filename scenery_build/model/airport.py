"""Airports and navaids, whatever their source. Metres above sea level, WGS 84 degrees and true headings.

Where a source does not say, a field is None or empty: what to draw then is the layout's choice.
"""

from enum import StrEnum
from typing import TypeAlias

import msgspec


class Origin(StrEnum):
    """The format that a record was read from."""

    APT_DAT = "apt.dat"
    DAFIF = "dafif"
    NAV_DAT = "nav.dat"
    OURAIRPORTS = "ourairports"


class AirportKind(StrEnum):
    LAND = "land"
    SEAPLANE_BASE = "seaplane-base"
    HELIPORT = "heliport"


class SurfaceKind(StrEnum):
    ASPHALT = "asphalt"
    CONCRETE = "concrete"
    GRASS = "grass"
    DIRT = "dirt"
    GRAVEL = "gravel"
    LAKEBED = "lakebed"
    SNOW = "snow"
    TRANSPARENT = "transparent"  # level ground that shows no pavement
    UNKNOWN = "unknown"


class Markings(StrEnum):
    NONE = "none"
    VISUAL = "visual"
    NON_PRECISION = "non-precision"
    PRECISION = "precision"
    UK_NON_PRECISION = "uk-non-precision"
    UK_PRECISION = "uk-precision"


class Intensity(StrEnum):
    NONE = "none"
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"


class Reil(StrEnum):
    NONE = "none"
    ALL_ROUND = "all-round"
    ONE_WAY = "one-way"


class IndicatorKind(StrEnum):
    VASI = "vasi"
    PAPI_LEFT = "papi-left"  # of the runway, as the landing pilot sees it
    PAPI_RIGHT = "papi-right"
    SHUTTLE_PAPI = "shuttle-papi"
    TRICOLOUR = "tricolour"
    GUARD = "guard"  # the wig-wag at a holding point
    APAPI_LEFT = "apapi-left"
    APAPI_RIGHT = "apapi-right"


class NavaidKind(StrEnum):
    """One transmitter each: a VORTAC is a VOR and a TACAN, and a VOR/DME is a VOR and a DME."""

    NDB = "ndb"
    VOR = "vor"
    DME = "dme"
    TACAN = "tacan"
    LOCALISER = "localiser"
    GLIDE_SLOPE = "glide-slope"
    OUTER_MARKER = "outer-marker"
    MIDDLE_MARKER = "middle-marker"
    INNER_MARKER = "inner-marker"


class Value(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """What all the values here share: they cannot change, and their JSON leaves defaults out."""


class RunwayEnd(Value, frozen=True):
    """The middle of the pavement's end, before any displacement. A take-off on `designator` starts here."""

    designator: str  # "09L", always with two digits; or whatever else the source calls it, such as "NE"
    lon: float
    lat: float
    height_m: float | None = None  # as published
    displaced_m: float = 0.0  # from the end inward to the landing threshold
    stopway_m: float = 0.0  # from the end outward
    markings: Markings | None = None
    # A system's name: alsf-1, alsf-2, calvert, calvert-2, ssalr, ssalf, sals, malsr, malsf, mals, odals or rail.
    approach_lights: str = ""
    touchdown_lights: bool = False
    reil: Reil = Reil.NONE
    indicator: IndicatorKind | None = None  # a PAPI or VASI whose source gives no position


class Runway(Value, frozen=True):
    ends: tuple[RunwayEnd, RunwayEnd]
    width_m: float  # 0 if it is not published
    surface: SurfaceKind = SurfaceKind.UNKNOWN
    shoulder: SurfaceKind | None = None
    shoulder_width_m: float | None = None
    edge_lights: Intensity = Intensity.NONE
    centre_lights: bool = False
    distance_signs: bool = False
    roughness: float = 0.25  # 0 to 1
    closed: bool = False


class WaterRunway(Value, frozen=True):
    ends: tuple[RunwayEnd, RunwayEnd]
    width_m: float
    buoys: bool = False


class Helipad(Value, frozen=True):
    designator: str
    lon: float
    lat: float
    heading_deg: float
    length_m: float
    width_m: float
    surface: SurfaceKind = SurfaceKind.UNKNOWN
    shoulder: SurfaceKind | None = None
    edge_lights: bool = False
    height_m: float | None = None


class Node(Value, frozen=True, array_like=True):
    """A point of an outline. Its line and light hold for the segment that starts here.

    The curve leaves toward `control`, and arrives from the mirror image of `control` in the node. A segment with one
    control point is quadratic, and with two cubic. Nodes repeat in one place to make a corner between curves.
    """

    lon: float
    lat: float
    control: tuple[float, float] | None = None  # lon, lat
    line: int = 0  # apt.dat's code of the paint, 1 to 99
    light: int = 0  # apt.dat's code of the string of lights, from 101


Ring: TypeAlias = tuple[Node, ...]  # the last node joins the first, and does not repeat it


class PavedArea(Value, frozen=True):
    """A taxiway or an apron."""

    rings: tuple[Ring, ...]  # the outline, then its holes
    surface: SurfaceKind
    texture_heading_deg: float = 0.0
    name: str = ""
    roughness: float = 0.25


class Line(Value, frozen=True):
    """Paint or a string of lights."""

    nodes: tuple[Node, ...]
    closed: bool = False
    name: str = ""


class Boundary(Value, frozen=True):
    rings: tuple[Ring, ...]
    name: str = ""


class Sign(Value, frozen=True):
    lon: float
    lat: float
    heading_deg: float  # the course on which its front is read
    size: int  # 1 to 5
    text: str  # in apt.dat's sign language, with no white space


class Indicator(Value, frozen=True):
    lon: float
    lat: float
    kind: IndicatorKind
    heading_deg: float  # the course of the aircraft that sees it
    slope_deg: float = 3.0
    runway: str = ""


class Windsock(Value, frozen=True):
    lon: float
    lat: float
    lit: bool = False


class Beacon(Value, frozen=True):
    lon: float
    lat: float
    code: int = 1  # apt.dat's: 1 civil, 2 seaplane base, 3 heliport, 4 military, 5 strobe


class Tower(Value, frozen=True):
    lon: float
    lat: float
    above_ground_m: float
    drawn: bool = False  # else it is only a viewpoint
    name: str = ""


class Stand(Value, frozen=True):
    """A place to park or start."""

    lon: float
    lat: float
    heading_deg: float
    name: str = ""
    use: str = ""  # as FlightGear names it: gate, cargo, ga, mil-cargo or mil-fighter
    radius_m: float = 0.0  # half the widest span that fits; 0 if it is not published
    airlines: tuple[str, ...] = ()


class TaxiRoute(Value, frozen=True, array_like=True):
    """One straight stretch of the network that aircraft taxi on. Stretches join where their ends are equal."""

    start: tuple[float, float]  # lon, lat
    stop: tuple[float, float]
    name: str = ""
    one_way: bool = False
    protected: bool = False  # on or near a runway, so that aircraft hold short of it


class Frequency(Value, frozen=True):
    service: str  # atis, unicom, clearance, ground, tower, approach or departure
    khz: int
    name: str = ""


class Airport(Value, frozen=True):
    ident: str
    name: str
    lon: float
    lat: float
    elevation_m: float | None = None
    kind: AirportKind = AirportKind.LAND
    origin: Origin = Origin.APT_DAT  # of the layout
    stock: bool = False  # it comes from FlightGear's own file, or from a part of that
    aliases: tuple[str, ...] = ()  # its other identifiers
    runways: tuple[Runway, ...] = ()
    water_runways: tuple[WaterRunway, ...] = ()
    helipads: tuple[Helipad, ...] = ()
    pavements: tuple[PavedArea, ...] = ()  # in apt.dat's order: the EARLIER one lies on top
    lines: tuple[Line, ...] = ()
    boundaries: tuple[Boundary, ...] = ()
    signs: tuple[Sign, ...] = ()
    indicators: tuple[Indicator, ...] = ()
    windsocks: tuple[Windsock, ...] = ()
    beacons: tuple[Beacon, ...] = ()
    tower: Tower | None = None
    stands: tuple[Stand, ...] = ()
    taxi_routes: tuple[TaxiRoute, ...] = ()
    frequencies: tuple[Frequency, ...] = ()

    @property
    def idents(self) -> tuple[str, ...]:
        """Its identifier, and then its aliases."""
        return self.ident, *self.aliases

    @property
    def is_closed(self) -> bool:
        """Whether apt.dat's mark begins its name, or it has nothing but closed runways."""
        has_open = self.helipads or self.water_runways or not all(runway.closed for runway in self.runways)
        return self.name.upper().startswith("[X]") or bool(self.runways and not has_open)


FIELD_OF_LANDING_AREA = {Runway: "runways", WaterRunway: "water_runways", Helipad: "helipads"}  # in an Airport


class Navaid(Value, frozen=True):
    kind: NavaidKind
    ident: str  # "" for a marker
    name: str  # as nav.dat has it, ending in what it is part of: "HONOLULU VORTAC", "ILS-cat-I", "GS"
    lon: float
    lat: float
    elevation_m: float | None = None
    khz: float = 0.0  # for a DME or TACAN, the VHF frequency that is paired with its channel; 0 for a marker
    range_m: float | None = None
    course_deg: float | None = None  # inbound, of a localiser, glide slope or marker
    slope_deg: float | None = None
    variation_deg: float | None = None  # east is positive: where a VOR's radial 0 points
    bias_m: float = 0.0  # that a DME takes off its reading
    airport: str = ""  # with `runway`, for the parts of an ILS
    runway: str = ""
    origin: Origin = Origin.NAV_DAT

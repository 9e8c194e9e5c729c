"""The documents of airport and navaid records: what one source says of one place.

DAFIF comes as a full set and as changes to it, each in entries under a key. The entries are stored as they are, and
applied in order of cycle when they are read, so the order of ingest does not matter.
"""

from scenery_build.model.airport import Airport, Frequency, Helipad, Navaid, Runway, Value


class Amendable(Value, frozen=True, kw_only=True):
    key: str = ""  # the same in each cycle; "" if the source has no cycles
    cycle: int = 0  # of the file
    is_change: bool = False


class AirportPart(Value, frozen=True):
    """A part of an airport that a change replaces whole. An empty piece deletes it."""

    runways: tuple[Runway, ...] = ()
    helipads: tuple[Helipad, ...] = ()
    frequencies: tuple[Frequency, ...] = ()


class AirportEntry(Amendable, frozen=True):
    airport: Airport | None = None  # None in a change that touches only pieces
    pieces: tuple[tuple[str, AirportPart], ...] = ()  # to add to the airport, by their own keys
    deleted: bool = False


class NavaidEntry(Amendable, frozen=True):
    """The transmitters of one station, or of one part of an ILS. A change with none deletes it."""

    lon: float
    lat: float
    navaids: tuple[Navaid, ...] = ()
    system: str = ""  # shared by the parts of one ILS, if they depend on the localiser for ident and course

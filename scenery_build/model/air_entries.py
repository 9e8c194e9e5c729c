"""The documents of airport and navaid records: what one source says of one place.

DAFIF comes as a full set and as changes to it, each in entries under a key. The entries are stored as they are, and
applied in order of cycle when they are read, so the order of ingest does not matter.
"""

from typing import NamedTuple

from scenery_build.model.airport import Airport, Frequency, Helipad, Navaid, Runway, Value

# A file of this many airports is a published collection. A smaller one is taken to be a maker's own choice.
WORLD_FILE_AIRPORTS = 300
# The identifiers of the records that hold a StockIndex.
STOCK_AIRPORTS, STOCK_ILS = "(FlightGear's airports)", "(FlightGear's ILS)"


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
    file_airports: int = WORLD_FILE_AIRPORTS  # how many its file has, counted up to that


class NavaidEntry(Amendable, frozen=True):
    """The transmitters of one station, or of one part of an ILS. A change with none deletes it."""

    lon: float
    lat: float
    navaids: tuple[Navaid, ...] = ()
    system: str = ""  # shared by the parts of one ILS, if they depend on the localiser for ident and course


class StockIndex(Value, frozen=True):
    """What the whole of one of FlightGear's own files holds, of which only an area may be stored."""

    idents: str  # of its airports, or of those that have an ILS; with a space between them


class MergedAirport(NamedTuple):
    """An airport, with where it came from and what FlightGear itself knows of it."""

    airport: Airport
    sources: tuple[str, ...]  # the names of all that describe it, that of its layout first
    is_edited: bool  # its layout is a small file's, and took the place of another apt.dat's
    stock: Airport | None  # FlightGear's own record, if that is stored
    free_idents: tuple[str, ...] | None  # those of its identifiers that FlightGear lacks; None if that is not known
    stock_has_ils: bool | None  # None if FlightGear's navaids are not stored

"""What a file of airports is as a whole: whose it is, how many it holds, and which of them an area needs."""

import re
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from scenery_build.formats.air_rows import one_line
from scenery_build.formats.apt_dat.read import STOCK_NOTICE
from scenery_build.geometry.courses import Located
from scenery_build.geometry.grid import Box
from scenery_build.ingest.airports_records import AnyEntry
from scenery_build.ingest.paths import InputFile
from scenery_build.model.air_entries import WORLD_FILE_AIRPORTS, AirportEntry, NavaidEntry
from scenery_build.model.airport import Origin
from scenery_build.runtime.flightgear import AIRPORTS_FILE, NAVAIDS_FILE

# An airport's parts, and the markers of its ILS, lie within this of any one of its runways.
_REACH_M = 40_000.0
_WHOLE_STOCK_ROWS = 20_000  # FlightGear has 34,000 airports and 26,000 navaids
_STOCK_FILES = {Origin.APT_DAT: AIRPORTS_FILE, Origin.NAV_DAT: NAVAIDS_FILE}
_DATA_FOLDER_MARK = "defaults.xml"
# In the version lines of the files that FlightGear 2020.3 and 2024.1 both have.
_STOCK_NOTICES = {Origin.APT_DAT: STOCK_NOTICE, Origin.NAV_DAT: "build 20131334, metadata navxp810"}
_CREDITS = {
    Origin.APT_DAT: "Airports from FlightGear's apt.dat: Robin Peel and the FlightGear team, GPL 2+",
    Origin.NAV_DAT: "Navaids from FlightGear's nav.dat: Robin Peel, GPL 2+",
    Origin.DAFIF: "DAFIF: US National Geospatial-Intelligence Agency",
    Origin.OURAIRPORTS: "OurAirports and its contributors, public domain",
}
_VERSION_LINE = re.compile(r"^\s*\d{3,4}\b(?!\s+-?\d).*", re.MULTILINE)
_COPYRIGHT = re.compile(r"(?:copyright|©|\(c\)).*?(?=\.\s\s|\.\s+This\b|\.?\s*$)", re.IGNORECASE)


def is_in_data_folder(file: InputFile, origin: Origin) -> bool:
    """Return whether a file lies where FlightGear keeps its own of that format."""
    return origin in _STOCK_FILES and file.path.match(_STOCK_FILES[origin])


def without_rest_of_data_folders(files: list[InputFile]) -> list[InputFile]:
    """Return the files; but of FlightGear's whole data folder, only its two files of airports and navaids."""
    folders = [file.path.parents[1] for file in files if is_in_data_folder(file, Origin.APT_DAT)]
    folders = [folder for folder in folders if (folder / _DATA_FOLDER_MARK).is_file()]
    stock = {folder / name for folder in folders for name in _STOCK_FILES.values()}
    return [
        file for file in files if file.named or file.path in stock or not any(map(file.path.is_relative_to, folders))
    ]


def is_stock(file: InputFile, origin: Origin, head: bytes) -> bool:
    """Return whether a file is FlightGear's own, or was cut from that."""
    notice = _STOCK_NOTICES.get(origin)
    return notice is not None and (is_in_data_folder(file, origin) or notice in _version_line(head).lower())


def credit_of(file: InputFile, origin: Origin, head: bytes) -> str:
    """Return the credit. Another party's apt.dat or nav.dat has the copyright in its version line, or none."""
    if origin not in _STOCK_FILES or is_stock(file, origin, head):
        return _CREDITS[origin]
    line = _version_line(head)
    if not (notice := _COPYRIGHT.search(line)):
        return ""
    licence = ", GPL 2+" if "either version 2 of the License" in line else ""
    return f"{'Airports' if origin is Origin.APT_DAT else 'Navaids'}: {one_line(notice[0])[:200]}{licence}"


class AirportSelection:
    """Picks what the buckets within some bounds need, and notes what the whole file holds."""

    def __init__(self, served: Box | None, *, in_data_folder: bool) -> None:
        self._is_in_data_folder = in_data_folder
        self._boxes = [part for part, _ in served.grown_m(_REACH_M).parts()] if served else None
        self.idents: set[str] = set()
        self.idents_with_ils: set[str] = set()
        self.navaids = 0

    @property
    def is_whole(self) -> bool:
        """Whether, if the file is FlightGear's, it is all of that and no cut from it."""
        return self._is_in_data_folder or len(self.idents) + self.navaids >= _WHOLE_STOCK_ROWS

    def wants(self, ident: str, place: Located) -> bool:
        """Note an airport, and return whether it is needed."""
        self.idents.add(ident)
        return self._holds(place)

    def select(self, entries: Iterable[AnyEntry]) -> Iterator[AnyEntry]:
        """Yield the entries that are needed. An airport of a small file is told how many that has."""
        waiting: list[AirportEntry] = []
        for entry in entries:
            if isinstance(entry, NavaidEntry):
                self.navaids += 1
                self.idents_with_ils.update(navaid.airport for navaid in entry.navaids if navaid.airport)
                if entry.is_change or self._holds(entry):
                    yield entry
            elif entry.is_change or not entry.airport:  # DAFIF's changes may have no position, or move an airport
                yield entry
            elif not entry.key or self.wants(entry.key, entry.airport):  # other formats ask as they are read
                if self._is_in_data_folder or len(self.idents) >= WORLD_FILE_AIRPORTS:
                    yield entry
                else:
                    waiting.append(entry)
        yield from (replace(entry, file_airports=min(len(self.idents), WORLD_FILE_AIRPORTS)) for entry in waiting)

    def _holds(self, place: Located) -> bool:
        return self._boxes is None or any(
            box.west <= place.lon <= box.east and box.south <= place.lat <= box.north for box in self._boxes
        )


def _version_line(head: bytes) -> str:
    top = b"\n".join(head.splitlines()[:3])
    try:
        text = top.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = top.decode("latin-1")  # as Robin Peel's files are
    return found[0] if (found := _VERSION_LINE.search(text)) else ""

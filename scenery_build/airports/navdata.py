"""The simulator's airport and navigation data for one quad, agreeing with the mesh."""

import logging
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from msgspec.structs import replace

from scenery_build.airports.navdata_ils import on_our_runways
from scenery_build.airports.navdata_records import Listing, Stock, listing, needs_stock
from scenery_build.formats.airport_xml import ils_xml, threshold_xml, xml_path
from scenery_build.formats.apt_dat.stock import find_stock_file, stock_airports
from scenery_build.formats.apt_dat.write import apt_dat_text
from scenery_build.formats.nav_dat import nav_dat_text
from scenery_build.geometry.courses import Located
from scenery_build.geometry.grid import Quad
from scenery_build.model.airport import Airport, Navaid, NavaidKind
from scenery_build.model.layout import HeightsAt
from scenery_build.settings.airports import AirportSettings

logger = logging.getLogger(__name__)

# A published elevation further than this from the built ground gives way to it.
MAX_ELEVATION_GAP_M = 30.0
_STOCK_CREDIT = "may hold rows of FlightGear's apt.dat: Robin Peel and the FlightGear team, GPL 2+"


def stock_records(airports: Iterable[Airport], settings: AirportSettings) -> Stock | None:
    """What FlightGear knows of these airports. The only step here that reads a file, and only if it has to."""
    idents = [ident for airport in filter(needs_stock, airports) for ident in (airport.ident, *airport.aliases)]
    sources = settings.sources
    path = find_stock_file(sources.flightgear_data) if idents and sources.use_flightgear_data else None
    return stock_airports(path, idents) if path else None


def navdata_files(
    quad: Quad,
    airports: Sequence[Airport],
    navaids: Sequence[Navaid],
    ground_m: HeightsAt,
    settings: AirportSettings,
    stock: Stock | None,
    credits: Iterable[str] = (),
) -> dict[str, bytes]:
    """Contents by path in the scenery folder. `ground_m` gives NaN where nothing is built."""
    listings: dict[str, Listing] = {}
    listed_as: dict[str, list[Airport]] = defaultdict(list)
    left_to_flightgear = []
    for airport, height_m in zip(airports, _heights_m(airports, ground_m), strict=True):
        idents = airport.ident, *airport.aliases
        forced = settings.sources.choice(*idents).simulator_record
        listed = listing(replace(airport, elevation_m=_settled_m(airport.elevation_m, height_m)), stock, forced)
        if listed and listings.setdefault(listed.airport.ident, listed) is listed:
            for ident in idents:
                listed_as[ident].append(listed.airport)
            if not listed.is_written and forced is None and stock is None:
                left_to_flightgear.append(airport.ident)
    if left_to_flightgear:
        logger.warning(
            "FlightGear's own airport data is not at hand, so %d airports in %s, such as %s, get no record that might "
            "hide a fuller one. To start at those that FlightGear lacks, set `airports.sources.flightgear_data`.",
            *(len(left_to_flightgear), quad.name, left_to_flightgear[0]),
        )

    radios = [navaid for navaid in on_our_runways(_grounded(navaids, ground_m), listed_as) if _is_tunable(navaid)]
    files = _xml_files([listed.airport for listed in listings.values()], radios)
    notice = "; ".join(["written by scenery-build", *sorted(set(credits))])
    if written := [listed.airport for _, listed in sorted(listings.items()) if listed.is_written]:
        text = apt_dat_text(written, f"{notice}; {_STOCK_CREDIT}" if stock else notice)
        files[f"NavData/apt/{quad.name}.dat"] = text.encode()
    if radios:
        files[f"NavData/nav/{quad.name}.dat"] = nav_dat_text(radios, notice).encode()
    return files


def _xml_files(airports: list[Airport], navaids: list[Navaid]) -> dict[str, bytes]:
    """Written even beside our own record, or those of another scenery folder would move our runways."""
    localisers = defaultdict(list)
    for navaid in navaids:
        if navaid.kind is NavaidKind.LOCALISER:
            localisers[navaid.airport].append(navaid)
    files = {}
    for airport in airports:
        if airport.runways and (path := xml_path(airport.ident, "threshold")):
            files[path] = threshold_xml(airport.runways)
        if localisers[airport.ident] and (path := xml_path(airport.ident, "ils")):
            files[path] = ils_xml(localisers[airport.ident])
    return files


def _heights_m(places: Sequence[Located], ground_m: HeightsAt) -> list[float]:
    lon, lat = np.array([place.lon for place in places]), np.array([place.lat for place in places])
    return list(map(float, ground_m(lon, lat))) if places else []


def _settled_m(published_m: float | None, ground_m: float) -> float | None:
    agrees = published_m is not None and abs(published_m - ground_m) <= MAX_ELEVATION_GAP_M
    return published_m if agrees or math.isnan(ground_m) else ground_m


def _grounded(navaids: Sequence[Navaid], ground_m: HeightsAt) -> list[Navaid]:
    """A glide path starts at its antenna's elevation, so that one must be the built ground's exactly."""
    return [
        replace(navaid, elevation_m=height_m)
        if not math.isnan(height_m) and (navaid.elevation_m is None or navaid.kind is NavaidKind.GLIDE_SLOPE)
        else navaid
        for navaid, height_m in zip(navaids, _heights_m(navaids, ground_m), strict=True)
    ]


def _is_tunable(navaid: Navaid) -> bool:
    if navaid.kind in (NavaidKind.NDB, NavaidKind.VOR, NavaidKind.DME, NavaidKind.TACAN):
        return bool(navaid.khz and navaid.ident)
    is_beam = navaid.kind in (NavaidKind.LOCALISER, NavaidKind.GLIDE_SLOPE)
    return bool(navaid.airport and navaid.runway and (not is_beam or (navaid.khz and navaid.course_deg is not None)))

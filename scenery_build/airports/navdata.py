"""The simulator's airport and navigation data for one quad, agreeing with the mesh."""

import logging
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from scenery_build.airports.navdata_ils import localisers_by_airport, tie_to_runways
from scenery_build.airports.navdata_records import SimulatorRecord, simulator_record
from scenery_build.airports.navdata_xml import describe_built_airport
from scenery_build.airports.taxiways import FeatureReader
from scenery_build.formats.apt_dat.write import apt_dat_text
from scenery_build.formats.nav_dat import nav_dat_text
from scenery_build.geometry.courses import Located
from scenery_build.geometry.grid import Quad
from scenery_build.model.air_entries import MergedAirport
from scenery_build.model.airport import AirportKind, Navaid, NavaidKind
from scenery_build.model.layout import HeightsAt
from scenery_build.runtime.phrases import first_few
from scenery_build.settings.airports import AirportSettings

log = logging.getLogger(__name__)

# A published elevation further than this from the built ground gives way to it.
MAX_ELEVATION_GAP_M = 30.0
_NAMED_AIRPORTS = 8  # in one message
_STOCK_REMEDY = (
    "Set `flightgear_data` under [airports.sources] to FlightGear's data folder and run `build`, or ingest that "
    "folder's Airports/apt.dat.gz and Navaids/nav.dat.gz."
)


class QuadAirports(NamedTuple):
    """What was built in one quad."""

    quad: Quad
    airports: Sequence[MergedAirport]
    navaids: Sequence[Navaid]  # those in the quad, and those of its airports
    ground_m: HeightsAt  # at these airports and navaids; NaN where nothing is built
    features: FeatureReader


def navdata_files(built: QuadAirports, settings: AirportSettings, credits: Iterable[str] = ()) -> dict[str, bytes]:
    """Return the files of `NavData/` and `Airports/`, by path from the scenery's root."""
    _log_sources(built.airports)
    records = _records(built, settings)
    by_ident = defaultdict(list)
    for merged, record in records:
        for ident in merged.airport.idents:
            by_ident[ident].append(record)
    radios = list(filter(_is_tunable, tie_to_runways(_seat_antennas(built.navaids, built.ground_m), by_ident)))
    localisers = localisers_by_airport(radios)

    files: dict[str, bytes] = {}
    written = []
    for merged, record in records:
        own = localisers.get(record.airport.ident, [])
        airport, xml_files = describe_built_airport(merged.airport, record, own, built.features, settings)
        files |= xml_files
        written += [airport] if record.is_written else []
    notice = "; ".join(["written by scenery-build", *sorted(set(credits))])
    if written:
        files[f"NavData/apt/{built.quad.name}.dat"] = apt_dat_text(written, notice).encode()
    if radios:
        files[f"NavData/nav/{built.quad.name}.dat"] = nav_dat_text(radios, notice).encode()
    return files


def _log_sources(airports: Sequence[MergedAirport]) -> None:
    """Say which source gave the layout, wherever there was a choice."""
    idents = defaultdict(list)
    for airport, (chosen, *others), *_ in airports:
        if others:
            idents[chosen, tuple(sorted(others))].append(airport.ident)
    for (chosen, passed_over), alike in sorted(idents.items()):
        log.info(
            "%s: the layout is that of %s, not of %s.",
            first_few(alike, _NAMED_AIRPORTS),
            chosen,
            " or ".join(passed_over),
        )


def _records(built: QuadAirports, settings: AirportSettings) -> list[tuple[MergedAirport, SimulatorRecord]]:
    """Return one for each identifier, in their order, and warn of what could not be said."""
    records: dict[str, tuple[MergedAirport, SimulatorRecord]] = {}
    with_navaids, unlisted = {navaid.airport for navaid in built.navaids}, []
    heights_m = _heights_m([merged.airport for merged in built.airports], built.ground_m)
    for merged, height_m in zip(built.airports, heights_m, strict=True):
        airport, idents = merged.airport, merged.airport.idents
        published_m = airport.elevation_m
        may_be_raised = airport.kind is AirportKind.HELIPORT and (published_m or 0.0) > height_m
        if not (may_be_raised or math.isnan(height_m)) and (
            published_m is None or abs(published_m - height_m) > MAX_ELEVATION_GAP_M
        ):
            merged = merged._replace(airport=replace(airport, elevation_m=height_m))
        forced = settings.sources.choice(*idents).simulator_record
        if record := simulator_record(merged, forced, not with_navaids.isdisjoint(idents)):
            records.setdefault(record.airport.ident, (merged, record))
            unlisted += [airport.ident] if not record.is_written and forced is None else []
    if unlisted:
        log.warning(
            "The store lacks FlightGear's airports, so no record that might hide a fuller one is written for %s. %s",
            *(first_few(unlisted, _NAMED_AIRPORTS), _STOCK_REMEDY),
        )
    if kept := [ident for ident, (_, record) in records.items() if record.keeps_old_numbers]:
        log.warning(
            "The store lacks FlightGear's own navaids, so the simulator keeps its old runway numbers, and with them "
            "any ILS, at %s. %s",
            *(first_few(kept, _NAMED_AIRPORTS), _STOCK_REMEDY),
        )
    return [records[ident] for ident in sorted(records)]


def _heights_m(places: Sequence[Located], ground_m: HeightsAt) -> list[float]:
    lon, lat = np.array([place.lon for place in places]), np.array([place.lat for place in places])
    return list(map(float, ground_m(lon, lat))) if places else []


def _seat_antennas(navaids: Sequence[Navaid], ground_m: HeightsAt) -> list[Navaid]:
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

"""Warns of airports and models that an area or a setting leaves out, which the maker may not expect."""

import difflib
import logging
from collections.abc import Callable, Container, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from scenery_build.geometry.grid import WORLD, Area, Box, Bucket, Quad
from scenery_build.model.airport import Airport
from scenery_build.model.records import AIRPORT
from scenery_build.model.sources import Source, SourceKind
from scenery_build.outputs.record import read_record
from scenery_build.settings.airports import AirportSettings
from scenery_build.store import Store

if TYPE_CHECKING:
    from scenery_build.geometry.courses import Located

log = logging.getLogger(__name__)

_HAIR_DEG = 1e-5


def warn_of_unknown_airports(store: Store, area: Area, settings: AirportSettings) -> None:
    """Name each identifier in the settings that no airport has."""
    places = {ident.upper(): f"[airports.sources.of.{ident}] names {ident}" for ident in settings.sources.of}
    places |= {key.split()[0]: f"`airports.approach_lights` names {key.split()[0]}" for key in settings.approach_lights}
    if not places or not (
        unknown := places.keys() - {record.ident for _, record in store.records_named(AIRPORT, list(places))}
    ):
        return
    known = {ident for airport in _airports_in(store, area, AirportSettings()) for ident in airport.idents}
    for ident in sorted(unknown - known):
        nearest = difflib.get_close_matches(ident, sorted(known), 1)
        remedy = f"Did you mean {nearest[0]}?" if nearest else "Mend the identifier, or take it out."
        log.warning("%s, which matches no airport. %s", places[ident], remedy)


def warn_of_what_is_left_out(store: Store, area: Area, settings: AirportSettings, out: Path) -> None:
    """Look at the area's edge, the sources' bounds and the models at sea, once the folder `out` is written."""

    @cache
    def built_in(quad: Quad) -> Container[int]:
        return read_record(out, quad).buckets.keys()

    def is_built(bucket: Bucket) -> bool:
        return bucket.number in built_in(bucket.cell.quad)

    sources = store.sources()
    _warn_of_cut_airports(store, area, settings, is_built)
    _warn_of_narrow_sources(sources, area)
    if any(source.kind == SourceKind.MODELS for source in sources):
        _warn_of_models_at_sea(store, area, is_built)


def _warn_of_models_at_sea(store: Store, area: Area, is_built: Callable[[Bucket], bool]) -> None:
    import shapely

    from scenery_build.model.features import Features, Layer

    parts = [part for box in area.all_boxes() for part, _ in box.whole_buckets().parts()]
    models = Features.joined([store.features([Layer.MODEL], part) for part in parts])
    places = shapely.get_coordinates(shapely.get_geometry(models.geometry, -1)).tolist()
    buckets = [Bucket.at(*place) for place in places]
    if lost := [row for row, bucket in enumerate(buckets) if area.holds(bucket) and not is_built(bucket)]:
        log.warning(
            "%d models, such as %s at %.5f %.5f, are left out, as their buckets have no tile. Check the positions, or "
            "list models at sea in the scenery's Objects/ yourself.",
            *(len(lost), models.name[lost[0]], *places[lost[0]]),
        )


def _warn_of_cut_airports(
    store: Store, area: Area, settings: AirportSettings, is_built: Callable[[Bucket], bool]
) -> None:
    """Name each airport that lies partly in the area, and partly in buckets that the folder lacks."""

    def is_cut(buckets: set[Bucket]) -> bool:
        return any(map(area.holds, buckets)) and not all(area.holds(bucket) or is_built(bucket) for bucket in buckets)

    boxes = [] if WORLD in area.boxes else [box.whole_buckets() for box in area.all_boxes()]
    # The records' boxes tell, at no cost, which few airports are worth reading.
    doubtful = {record.box for box in boxes for _, record in store.records(AIRPORT, box)}
    doubtful = {box for box in doubtful if box.west < box.east and is_cut(set(box.buckets()))}
    for airport in _airports_in(store, Area(boxes=tuple(sorted(doubtful))), settings):
        if not airport.is_closed and is_cut(buckets := _buckets_under(airport)):
            west, south, east, north = zip(*(bucket.box for bucket in buckets), strict=True)
            log.warning(
                "The area's edge cuts %s (%s) in two. To build it whole, take in %g %g %g %g.",
                *(airport.ident, airport.name, min(west), min(south), max(east), max(north)),
            )


def _warn_of_narrow_sources(sources: Iterable[Source], area: Area) -> None:
    """Name each source of airports that was ingested with bounds that the area goes beyond."""
    for source in sources:
        if source.kind == SourceKind.AIRPORTS and (extent := source.extent):
            corners = (corner for box in area.all_boxes() for corner in _corner_buckets(box))
            if not all(map(Area(boxes=(extent,)).holds, corners)):
                log.warning(
                    "%s was ingested only for %g %g %g %g, so airports beyond that lack it. Ingest it with wider "
                    "--bounds, or widen the project's bounds.",
                    *(source.name, *extent.sides()),
                )


def _corner_buckets(box: Box) -> list[Bucket]:
    west, south, east, north = box.whole_buckets().grown(-_HAIR_DEG, -_HAIR_DEG)
    return [Bucket.at(west, south), Bucket.at(east, north)]


def _airports_in(store: Store, area: Area, settings: AirportSettings) -> Iterator[Airport]:
    seen = set()
    for box in area.all_boxes():
        from scenery_build.pipeline.cache.places import airports_around

        for airport, *_ in airports_around(store, box, settings, with_stock=False):
            if (key := (airport.ident, airport.lon)) not in seen:
                seen.add(key)
                yield airport


def _buckets_under(airport: Airport) -> set[Bucket]:
    ends = [end for runway in airport.runways if not runway.closed for end in runway.ends]
    nodes = [node for area in airport.pavements for node in area.rings[0]]
    places: list[Located] = [*ends, *airport.helipads, *nodes]
    return {Bucket.at(place.lon, place.lat) for place in places}

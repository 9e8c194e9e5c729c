"""`NavData/`, `Airports/` and `Models/`: what the simulator needs of airports besides their triangles."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

import numpy as np

from scenery_build.geometry.arrays import Floats
from scenery_build.geometry.grid import Bucket, Quad
from scenery_build.model.features import Layer
from scenery_build.model.inputs import Inputs
from scenery_build.model.records import MERGE_REACH_DEG
from scenery_build.outputs.own_files import airport_of
from scenery_build.outputs.places import lies_in, surroundings
from scenery_build.outputs.writer import OutputWriter, Product, QuadContents


class NavDataWriter(OutputWriter):
    settings = ("airports",)

    def products(self, contents: QuadContents) -> Iterator[Product]:
        settings, own_models = contents.settings.airports, None
        if settings.fixture_tables or settings.models:
            from scenery_build.airports.fixtures import model_files

            own_models = model_files(settings)  # a table names further files
        values = list(contents.buckets), contents.grounds, contents.credits, own_models
        yield Product("files", values, partial(_files, contents))


def _files(contents: QuadContents, inputs: Inputs) -> dict[str, bytes]:
    settings, quad = inputs.settings.airports, contents.quad
    box = surroundings(quad)
    nearby, navaids = inputs.merged_airports(box), inputs.navaids(box)
    # An airport next door may have a windsock here, and an obstacle may be a model file of the user's.
    if not (nearby or navaids or settings.models or settings.fixture_tables):
        return {}
    from scenery_build.airports.fixtures import model_files
    from scenery_build.airports.navdata import QuadAirports, navdata_files

    # Where the matched scenery's airport is kept, FlightGear's record of it must stay too.
    kept = set(inputs.features([Layer.OVERHANG], box).name)
    airports = [
        merged
        for merged in nearby
        if Bucket.at(merged.airport.lon, merged.airport.lat).number in contents.buckets
        and merged.airport.ident not in kept
    ]
    idents = {ident for merged in airports for ident in merged.airport.idents}
    # The ILS of an airport that is not built here is left to the quad, or to the other pack, that builds it.
    unbuilt = {merged.airport.ident for merged in nearby} - idents
    navaids = [n for n in navaids if n.airport in idents or (lies_in(quad, n) and n.airport not in unbuilt)]
    known = {(lon, lat): ground_m for lon, lat, ground_m in contents.grounds}

    def ground_m(lon: Floats, lat: Floats) -> Floats:
        return np.array([known.get(place, np.nan) for place in zip(lon.tolist(), lat.tolist(), strict=True)])

    files = navdata_files(QuadAirports(quad, airports, navaids, ground_m, inputs.features), settings, contents.credits)
    return _without_files_of_namesakes(files, quad, inputs) | model_files(settings)


def _without_files_of_namesakes(files: dict[str, bytes], quad: Quad, inputs: Inputs) -> dict[str, bytes]:
    """Files in `Airports/` are named by identifier alone. Of two airports that share one, FlightGear keeps the one
    whose quad comes first by name, so the files are that one's."""
    ident_of = {path: ident for path in files if (ident := airport_of(path))}
    near = quad.box.grown(MERGE_REACH_DEG, MERGE_REACH_DEG)
    quads_of = defaultdict(set)
    for ident, place in inputs.airport_positions(set(ident_of.values())) if ident_of else ():
        quads_of[ident].add(quad.name if near.overlaps(place) else Bucket.at(place.west, place.south).cell.quad.name)
    ours = {ident for ident in ident_of.values() if min(quads_of[ident], default=quad.name) == quad.name}
    return {path: content for path, content in files.items() if path not in ident_of or ident_of[path] in ours}


WRITER = NavDataWriter()

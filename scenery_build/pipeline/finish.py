"""What a quad has besides its tiles: the quad file, and the simulator's airport data and models."""

import numpy as np

from scenery_build.geometry.arrays import Floats
from scenery_build.geometry.grid import Box, Bucket, Quad
from scenery_build.model.airport import Airport, Navaid
from scenery_build.model.records import AIRPORT, MERGE_REACH_DEG, NAVAID
from scenery_build.pipeline.codec import fingerprint
from scenery_build.pipeline.output import QuadOutput
from scenery_build.pipeline.record import QuadRecord
from scenery_build.pipeline.stages import Run
from scenery_build.pipeline.stamps import Degrees

# DAFIF's changes of frequency have no position, and are stored here.
_NOWHERE = Degrees(90, 91, 180, 181)


class Finisher:
    def __init__(self, run: Run) -> None:
        from scenery_build.airports.fixtures import model_files

        self._run = run
        self._models = model_files(run.choices.airports)
        self._credits = sorted({source.credit for source in run.store.sources() if source.credit})
        sources = run.choices.airports.sources
        stock = sources.use_flightgear_data, sources.flightgear_data and sources.flightgear_data.name
        self._settings = fingerprint(run.job.key, self._models, self._credits, stock)

    def finish(self, output: QuadOutput, formats: tuple[str, ...]) -> None:
        run, record, quad = self._run, output.record, output.quad
        if not record.buckets:
            formats = ("btg", "quad")
        elif output.holds_unwritten_parts():
            formats = (*formats, "quad")
        where = [*Degrees.under(_surroundings(quad)), _NOWHERE]
        digests = [run.coverage.digest(topic, degrees) for topic in (AIRPORT, NAVAID) for degrees in where]
        grounds = [stamp.summary.grounds for _, stamp in sorted(record.sectors.items()) if stamp.summary.grounds]
        own = fingerprint(self._settings, digests, grounds)
        finished = {name: value for name, value in record.finished.items() if name not in formats}
        stale = [name for name in formats if not output.is_finished(name, own)]
        record.credits, record.quality, record.inland = self._credits, run.choices.quality, run.choices.inland
        places = self._places(quad) if stale else None
        if "quad" in stale:
            output.write_quad_file(*places or ([], []))
        if "btg" in stale:
            files = self._simulator_files(quad, record, *places) if places and record.buckets else {}
            if record.buckets and (places or run.choices.airports.models):
                files |= self._models
            output.write_simulator_files(files)
        record.finished = finished | dict.fromkeys(formats, own)
        output.close()

    def _places(self, quad: Quad) -> tuple[list[Airport], list[Navaid]] | None:
        """The quad's own; None if there is none even near it."""
        run, box = self._run, _surroundings(quad)
        if not (run.coverage.holds(AIRPORT, box) or run.coverage.holds(NAVAID, box)):
            return None
        from scenery_build.pipeline.places import airports_around, navaids_around

        def is_own(place: Airport | Navaid) -> bool:
            return Bucket.at(place.lon, place.lat).cell.quad == quad

        airports, navaids = airports_around(run.store, box, run.choices.airports), navaids_around(run.store, box)
        return list(filter(is_own, airports)), list(filter(is_own, navaids))

    def _simulator_files(
        self, quad: Quad, record: QuadRecord, airports: list[Airport], navaids: list[Navaid]
    ) -> dict[str, bytes]:
        from scenery_build.airports.navdata import navdata_files, stock_records

        settings = self._run.choices.airports
        airports = [airport for airport in airports if Bucket.at(airport.lon, airport.lat).number in record.buckets]
        grounds = (ground for stamp in record.sectors.values() for ground in stamp.summary.grounds)
        known = {(lon, lat): ground_m for lon, lat, ground_m in grounds}

        def ground_m(lon: Floats, lat: Floats) -> Floats:
            return np.array([known.get(place, np.nan) for place in zip(lon.tolist(), lat.tolist(), strict=True)])

        stock = stock_records(airports, settings)
        return navdata_files(quad, airports, navaids, ground_m, settings, stock, self._credits)


def _surroundings(quad: Quad) -> Box:
    """Takes in the polar buckets that overhang it, and the airports next door that reach into it."""
    return quad.box.grown(12 if quad.south in (-90, 80) else MERGE_REACH_DEG, MERGE_REACH_DEG)

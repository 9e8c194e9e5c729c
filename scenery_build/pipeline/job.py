"""The settings of one run: all that a worker needs to be told."""

import uuid
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

import xxhash

from scenery_build.errors import StoreError
from scenery_build.geometry.grid import Box
from scenery_build.model.sources import SourceKind
from scenery_build.pipeline.codec import fingerprint
from scenery_build.settings.airports import AirportSettings
from scenery_build.settings.fixtures import fixture_table
from scenery_build.settings.lights import light_table
from scenery_build.settings.quality import Quality
from scenery_build.store import Store


class Choices(NamedTuple):
    quality: Quality
    airports: AirportSettings
    inland: bool


@dataclass(frozen=True)
class Job:
    address: str = field(repr=False)  # may hold a password, and Dask logs the arguments of a task that fails
    choices: Choices = field(repr=False)
    known_coast: tuple[Box, ...]  # where every coastline has an extent, those; else empty
    program: str
    key: str  # of the program, the choices, and the facts about the store that no one place holds
    run: str = field(default_factory=lambda: uuid.uuid4().hex)

    @classmethod
    def of(cls, store: Store, choices: Choices) -> "Job":
        sources = store.sources()
        coasts = [source for source in sources if source.kind == SourceKind.COASTLINE]
        if not (coasts or choices.inland):
            raise StoreError(
                f"{store} holds no coastline, so land cannot be told from sea. "
                "Run `scenery-build ingest coastline`, or give --inland if it is all land."
            )
        extents = tuple(sorted(source.extent for source in coasts if source.extent))
        known_coast = extents if len(extents) == len(coasts) and not choices.inland else ()
        airports = choices.airports
        key = fingerprint(
            program_fingerprint(),
            (choices.quality, choices.inland, known_coast),
            (light_table(airports), fixture_table(airports).sites, airports.models),
            (airports.approach_lights, airports.customary_taxiways, airports.customary_equipment),
            (airports.sources.layout, airports.sources.heights, airports.sources.of),
            [list(store.lattices(kind)) for kind in (SourceKind.DEM, SourceKind.LANDCOVER)],
        )
        return cls(store.address, choices, known_coast, program_fingerprint(), key)


@cache
def program_fingerprint() -> str:
    """Of the source itself, so that a nightly build from a branch never keeps what older code made."""
    digest, package = xxhash.xxh3_64(), Path(__file__).parents[1]
    for path in sorted(package.rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()

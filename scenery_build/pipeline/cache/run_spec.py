"""All that a worker needs to be told of a run."""

import uuid
from dataclasses import dataclass, field

from scenery_build.errors import StoreError
from scenery_build.geometry.grid import Box
from scenery_build.model.sources import SourceKind
from scenery_build.outputs.writer import WRITER_NAMES, writer_module, writer_named
from scenery_build.pipeline.cache.codec import fingerprint
from scenery_build.pipeline.stages import BUCKET_STAGES, STORED_STAGES, BucketStage, StoredStage
from scenery_build.runtime.code_digest import code_digest
from scenery_build.settings.build import BuildSettings
from scenery_build.store import Store
from scenery_build.store.schema import RASTER_KINDS

_READER = "scenery_build.pipeline.cache.reader"
_STAGES: list[StoredStage | BucketStage] = [*STORED_STAGES.values(), *BUCKET_STAGES.values()]


@dataclass(frozen=True)
class RunSpec:
    address: str = field(repr=False)  # may hold a password, and Dask logs the arguments of a task that fails
    revision: int  # of the store's sources, which must not change during the run
    settings: BuildSettings = field(repr=False)
    known_coast: tuple[Box, ...]  # where every coastline has an extent, those; else empty
    program: str
    # By stage and writer: of its code, its settings, and the facts about the store that no one place holds.
    keys: dict[str, str] = field(repr=False)
    run: str = field(default_factory=lambda: uuid.uuid4().hex)

    @classmethod
    def of(cls, store: Store, settings: BuildSettings) -> "RunSpec":
        """For the store as it is now. Raises StoreError if it has no coastline and the run is not inland."""
        revision = store.revision()
        coasts = [source for source in store.sources() if source.kind == SourceKind.COASTLINE]
        if not (coasts or settings.inland):
            raise StoreError(
                f"{store} holds no coastline, so land cannot be told from sea. "
                "Run `scenery-build ingest coastline`, or give --inland if it is all land."
            )
        extents = tuple(sorted(source.extent for source in coasts if source.extent))
        known_coast = extents if len(extents) == len(coasts) and not settings.inland else ()
        facts = known_coast, [list(store.lattices(kind)) for kind in RASTER_KINDS]
        digests = {name: fingerprint(getattr(settings, name)) for name in settings.__struct_fields__}
        keys = {
            maker: fingerprint(code_digest(module, _READER), [digests[name] for name in declared], facts)
            for maker, (module, declared) in _makers().items()
        }
        return cls(store.address, revision, settings, known_coast, program_digest(), keys)


def writer_key_name(writer: str) -> str:
    """Its name among the makers of a stamp, where a stage may have the same."""
    return f"write {writer}"


def program_digest() -> str:
    """Of all the code that makes scenery."""
    return code_digest(_READER, *(module for module, _ in _makers().values()))


def _makers() -> dict[str, tuple[str, tuple[str, ...]]]:
    """The module and the declared settings of each stage and writer."""
    writers = {writer_key_name(name): (writer_module(name), writer_named(name).settings) for name in WRITER_NAMES}
    return {stage.name: (stage.module_name, stage.settings) for stage in _STAGES} | writers

"""Reads datasets into the store, one transaction each. Other processes may do the reading, but this one writes."""

import pickle
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from scenery_build.errors import InputError
from scenery_build.ingest.checks import check_items
from scenery_build.ingest.checks.snapshot import StoreSnapshot
from scenery_build.ingest.credits import credit_for
from scenery_build.ingest.patch_order import rank_by_file
from scenery_build.ingest.paths import close_archives
from scenery_build.ingest.readers import Dataset, SourceReader, reader_for
from scenery_build.ingest.report import IngestProgress, Notes
from scenery_build.model.sources import Source, SourceKind
from scenery_build.runtime.workers import results_in_order
from scenery_build.settings.sources import IngestOptions
from scenery_build.store import Store, open_store
from scenery_build.store.rows import PreparedRows

# Less than this is read in about a second, and further processes would cost more than they save.
MIN_BYTES_TO_SHARE = 8 * 2**20


class PendingSource(NamedTuple):
    source: Source
    files: Dataset


def load_all(
    store: Store, kind: SourceKind, loads: list[PendingSource], options: IngestOptions, jobs: int
) -> Iterator[tuple[PendingSource, Notes | InputError]]:
    """Each with what its reader had to say, once it is committed; or with the reason why it changed nothing."""
    progress = IngestProgress(len(loads))
    if _bytes_of(loads) < MIN_BYTES_TO_SHARE:
        jobs = 1
    # A large OSM file spreads its own work over all the processes.
    shared = [load for load in loads if kind != SourceKind.OSM or _bytes_of([load]) < MIN_BYTES_TO_SHARE]
    shared = shared if jobs > 1 and len(shared) > 1 else []

    def commit(load: PendingSource, batches: Iterable[PreparedRows], notes: Notes) -> Notes | InputError:
        try:
            with store.replacing(load.source) as writer:
                writer.add_prepared(progress.track(batches, str(load.files[0]), notes))
                credit = notes.credit if options.credit is None else options.credit
                writer.source = replace(load.source, credit=credit, legend=notes.legend, extent=notes.extent)
        except InputError as error:
            return error
        return notes

    if shared:
        close_archives()  # a child would share their places in the files
        with tempfile.TemporaryDirectory(prefix="scenery-build-") as folder:
            spooled = results_in_order(_Spooler(store.address, kind, options, folder), shared, jobs)
            for load, result in zip(shared, spooled, strict=True):
                yield load, result if isinstance(result, InputError) else commit(load, _unspool(result[0]), result[1])
    done = {load.source.name for load in shared}
    if rest := [load for load in loads if load.source.name not in done]:
        reader, snapshot = reader_for(kind, options, jobs), StoreSnapshot(store)
        for load in rest:
            yield load, commit(load, *_read(load, reader, options, snapshot))


def _bytes_of(loads: list[PendingSource]) -> int:
    return sum(path.stat().st_size for path in {file.path for load in loads for file in load.files})


def _read(
    load: PendingSource, reader: SourceReader, options: IngestOptions, snapshot: StoreSnapshot
) -> tuple[Iterator[PreparedRows], Notes]:
    """The notes are filled in as the rows are taken."""
    source, files = load
    notes = Notes(credit=credit_for(files[0].name))
    items = check_items(reader.read(files, options, notes), snapshot, source, files[0], notes)
    if source.kind == SourceKind.PATCHES:
        items = rank_by_file(items, source.priority)
    return snapshot.store.prepare(source.kind, items), notes


@dataclass
class _Spooler:
    """In a worker, reads a dataset into a file of rows."""

    address: str
    kind: SourceKind
    options: IngestOptions
    folder: str

    @cached_property
    def _tools(self) -> tuple[SourceReader, StoreSnapshot]:
        return reader_for(self.kind, self.options), StoreSnapshot(open_store(self.address))

    def __call__(self, load: PendingSource) -> tuple[Path, Notes] | InputError:
        reader, snapshot = self._tools
        try:
            batches, notes = _read(load, reader, self.options, snapshot)
            with tempfile.NamedTemporaryFile(dir=self.folder, delete=False) as spool:
                for batch in batches:
                    pickle.dump(batch, spool)
        except InputError as error:
            return InputError(str(error))  # without its cause: GDAL's errors cannot be unpickled
        except OSError as error:
            return InputError(
                f"cannot hold {load.files[0]} on disk: {error.strerror}. Set TMPDIR to a folder with room."
            )
        return Path(spool.name), notes


def _unspool(path: Path) -> Iterator[PreparedRows]:
    with path.open("rb") as spool:
        while spool.peek(1):
            yield pickle.load(spool)
    path.unlink()

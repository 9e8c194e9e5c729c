"""Finds the sources that some paths hold, and loads those that have changed."""

import itertools
import logging
from collections.abc import Sequence
from pathlib import Path

from scenery_build.errors import InputError, SettingsError, StoreError
from scenery_build.ingest import names
from scenery_build.ingest.finding import find_files
from scenery_build.ingest.loading import PendingSource, load_all
from scenery_build.ingest.patch_order import PatchOrder
from scenery_build.ingest.paths import InputFile, close_archives
from scenery_build.ingest.readers import Dataset, SourceReader, reader_for
from scenery_build.ingest.report import IngestReport, SourceOutcome
from scenery_build.model.sources import Source, SourceKind
from scenery_build.runtime.workers import all_cores
from scenery_build.settings.sources import IngestOptions
from scenery_build.store import Store

_log = logging.getLogger(__name__)


class Ingester:
    """For one command, which may name several groups of paths. With `jobs` None it uses all cores."""

    def __init__(self, store: Store, jobs: int | None = 1) -> None:
        self._store, self._jobs, self._patch_order = store, jobs or all_cores(), PatchOrder(store)

    def ingest(self, kind: SourceKind, paths: Sequence[Path], options: IngestOptions) -> IngestReport:
        """A file that is bad changes nothing and is listed in the report; one that is unchanged is skipped."""
        report, reader = IngestReport(kind), reader_for(kind, options)
        stored = {source.name: source.fingerprint for source in self._store.sources() if source.kind == kind}
        try:
            found = find_files(paths, report.failures)
            loads = self._loads(_datasets(found, reader, report), reader, options, report)
            changed = [load for load in loads if stored.get(load.source.name) != load.source.fingerprint]
            outcomes = {source.name: SourceOutcome(kind, source.name, str(files[0]), None) for source, files in loads}
            for (source, files), result in load_all(self._store, kind, changed, options, self._jobs):
                if isinstance(result, InputError):
                    report.failures.append(result)
                    del outcomes[source.name]
                else:
                    result.log(str(files[0]))
                    outcomes[source.name].notes = result
        finally:
            close_archives()
        report.outcomes += outcomes.values()
        if not (report.failures or options.name):
            _remove_lost_members(self._store, kind, found, stored)
        if not options.name:
            _warn_of_namesakes(report, stored)
        return report

    def _loads(
        self, datasets: list[Dataset], reader: SourceReader, options: IngestOptions, report: IngestReport
    ) -> list[PendingSource]:
        if options.name and len(datasets) > 1:
            raise SettingsError(
                f"--name names one source, and these paths hold {len(datasets)}. Give them one at a time."
            )
        loads, fingerprints = {}, names.Fingerprints(options, reader.table, reader.code_digest)
        for files in datasets:
            name = options.name or names.source_name(files[0], self._store.address)
            priority = self._patch_order.next_place(name) if report.kind == SourceKind.PATCHES else options.priority
            try:
                _check_spelling(files[0])
                loads[name] = PendingSource(
                    Source(report.kind, name, fingerprints.of(files, priority), priority=priority), files
                )
            except InputError as error:
                report.failures.append(error)
        return list(loads.values())


def remove(store: Store, kind: SourceKind, what: str) -> list[str]:
    """Takes a source's name, the path that it was read from, or a file name that only one source has."""
    known = [source.name for source in store.sources() if source.kind == kind]
    paths = (Path(what), *Path(what).rglob("*")) if what else ()  # a script's unset variable is not this folder
    tags = {names.place_tag(path, store.address) for path in paths}
    chosen = [name for name in known if name == what] or [name for name in known if names.tag_of(name) in tags]
    if not chosen:
        chosen = [name for name in known if names.file_name(name) == what]
        if len(chosen) > 1:
            raise StoreError(f"several {kind} sources are called {what}. Name one of {', '.join(chosen)}.")
    if not chosen:
        raise StoreError(f"{store} has no {kind} source {what}. `scenery-build status` lists what it has.")
    for name in chosen:
        store.remove(kind, name)
    return chosen


def _datasets(found: dict[Path, list[InputFile]], reader: SourceReader, report: IngestReport) -> list[Dataset]:
    every = list(itertools.chain(*found.values()))
    named = {file.place: file for file in every if file.named}
    # A shell's * names a shapefile's .dbf as well as its .shp.
    sidecars = {sidecar.place for file in every for sidecar in file.sidecars}
    distinct = {file.place: named.get(file.place, file) for file in every if file.place not in sidecars}
    datasets = reader.datasets(list(distinct.values()))
    used = {file.place for file in itertools.chain(*datasets)}
    for path, own in found.items():
        if not any(file.named or file.place in used for file in own):
            report.failures.append(InputError(f"{path} holds no {reader.wanted}. If it does, name that file itself."))
    return datasets


def _check_spelling(file: InputFile) -> None:
    """GDAL and osmium take only UTF-8 paths."""
    path = file.place
    if (shown := path.encode(errors="replace").decode()) != path:
        raise InputError(f"{shown} has a letter that is not UTF-8 in its path. Rename it.")


def _remove_lost_members(
    store: Store, kind: SourceKind, found: dict[Path, list[InputFile]], stored: dict[str, str]
) -> None:
    """A newer edition of an archive replaces the old one as a whole, even where its files have other names."""
    whole = [file for path, files in found.items() for file in files if file.members and file.path.is_relative_to(path)]
    present = {names.source_name(file, store.address) for file in whole}
    tags = set(map(names.tag_of, present))
    for name in stored:
        if name not in present and names.tag_of(name) in tags:
            store.remove(kind, name)
            _log.info("Removed %s, which its archive no longer holds.", name)


def _warn_of_namesakes(report: IngestReport, stored: dict[str, str]) -> None:
    given = {outcome.name for outcome in report.outcomes}
    others = {names.file_name(name): name for name in stored if name not in given}
    for outcome in report.outcomes:
        other = others.get(names.file_name(outcome.name))
        if other and outcome.name not in stored and names.tag_of(other) != names.tag_of(outcome.name):
            _log.warning(
                "%s was added beside %s, which came from another path. If it replaces that one, run: "
                "scenery-build ingest remove %s %s",
                *(outcome.label, other, outcome.kind, other),
            )

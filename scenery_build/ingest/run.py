"""Reads sources into the store, one transaction each."""

import itertools
import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from scenery_build.errors import InputError, SettingsError, StoreError
from scenery_build.ingest import names
from scenery_build.ingest.checks import checked
from scenery_build.ingest.checks.known import Known
from scenery_build.ingest.credits import credit_for
from scenery_build.ingest.finding import find_files
from scenery_build.ingest.paths import InputFile, close_archives
from scenery_build.ingest.readers import Dataset, Item, SourceReader, reader_for
from scenery_build.ingest.report import IngestProgress, IngestReport, Notes, Outcome
from scenery_build.model.features import Features
from scenery_build.model.rasters import Block
from scenery_build.model.sources import Source, SourceKind
from scenery_build.settings.sources import IngestOptions
from scenery_build.store import Store, Writer

_log = logging.getLogger(__name__)


def ingest(store: Store, kind: SourceKind, paths: Sequence[Path], options: IngestOptions) -> IngestReport:
    """A file that is bad changes nothing and is listed in the report; one that is unchanged is skipped."""
    try:
        return _ingest(store, kind, paths, options)
    finally:
        close_archives()


def _ingest(store: Store, kind: SourceKind, paths: Sequence[Path], options: IngestOptions) -> IngestReport:
    report, reader = IngestReport(), reader_for(kind, options)
    found = find_files(paths, report.failures)
    datasets = _datasets(found, reader, report)
    if options.name and len(datasets) > 1:
        raise SettingsError(f"--name names one source, and these paths hold {len(datasets)}. Give them one at a time.")
    stored = {source.name: source.fingerprint for source in store.sources() if source.kind == kind}
    fingerprints, known = names.Fingerprints(options, reader.table), Known(store)
    progress = IngestProgress(len(datasets))
    for number, files in enumerate(datasets, 1):
        name, label = options.name or names.source_name(files[0], store.address), str(files[0])
        try:
            _check_spelling(files[0])
            source, notes = Source(kind, name, fingerprints.of(files), priority=options.priority), None
            if stored.get(name) != source.fingerprint:
                notes = Notes(credit=credit_for(files[0].name))
                items = checked(reader.read(files, options, notes), known, source, files[0], notes)
                _store(store, source, progress.shown(items, number, label, notes), options, notes)
                notes.log(label)
            report.outcomes.append(Outcome(kind, name, label, notes))
        except InputError as error:
            report.failures.append(error)
    if not (report.failures or options.name):
        _remove_lost_members(store, kind, found, stored)
    if not options.name:
        _warn_of_namesakes(report, stored)
    return report


def remove(store: Store, kind: SourceKind, what: str) -> list[str]:
    """Takes a source's name, the path that it was read from, or a file name that only one source has."""
    known = [source.name for source in store.sources() if source.kind == kind]
    tags = {names.place_tag(path, store.address) for path in (Path(what), *Path(what).rglob("*"))}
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
    every = sorted(itertools.chain(*found.values()), key=lambda file: file.named)
    # A shell's * names a shapefile's .dbf as well as its .shp.
    sidecars = {sidecar.place for file in every for sidecar in file.sidecars}
    datasets = reader.datasets(list({file.place: file for file in every if file.place not in sidecars}.values()))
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


def _store(store: Store, source: Source, items: Iterator[Item], options: IngestOptions, notes: Notes) -> None:
    with store.replacing(source) as writer:
        for item_type, group in itertools.groupby(items, type):
            _write(writer, item_type, group)
        credit = notes.credit if options.credit is None else options.credit
        writer.source = replace(source, credit=credit, legend=notes.legend, extent=notes.extent)


def _write(writer: Writer, item_type: type, items: Iterable[Any]) -> None:
    if item_type is Features:
        for features in items:
            writer.add_features(features)
    elif item_type is Block:
        writer.add_blocks(items)
    else:
        writer.add_records(items)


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

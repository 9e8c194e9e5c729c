"""One quad's share of the output folder. It removes only files that its record names."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

import msgspec
from msgspec.structs import replace

from scenery_build.errors import InputError, OutputError
from scenery_build.formats.quad.layout import quad_path
from scenery_build.geometry.grid import Bucket, Quad
from scenery_build.model.airport import Airport, Navaid
from scenery_build.pipeline.messages import Built, Wanted
from scenery_build.pipeline.record import BucketEntry, Journal, Note, files_of_others, read_record, record_path
from scenery_build.runtime.files import PARTIAL_SUFFIX, write_atomically, writing


class QuadOutput:
    def __init__(self, out: Path, quad: Quad) -> None:
        self.out, self.quad, self.quad_file = out, quad, quad_path(Path(), quad).as_posix()
        self.record, self._journal = read_record(out, quad), Journal(out, quad)
        self._interrupted = self._journal.path.exists()
        self._journal.replay(self.record)
        self._listing = cache(self._names_in)
        self._stored_parts = cache(self._read_quad_file)
        if self.quad_file not in self.record.files:
            # With no record of them, the quad file's buckets are out of date, but must outlast a run on other ones.
            self.record.buckets = {
                bucket.number: BucketEntry() for bucket in self._stored_parts()
            } | self.record.buckets

    def wanted(self, bucket: int, formats: tuple[str, ...]) -> Wanted:
        """Which of these formats of a bucket are really on disk."""
        entry = self.record.buckets.get(bucket, BucketEntry())
        present = {
            "btg": lambda: self._listing(Bucket.from_index(bucket).folder).issuperset(entry.files),
            "quad": lambda: self._journal.holds_part(bucket) or Bucket.from_index(bucket) in self._stored_parts(),
        }
        return Wanted(bucket, entry.fingerprint, tuple(f for f in entry.formats if f not in formats or present[f]()))

    def take(self, built: Built) -> None:
        old = self.record.buckets.get(built.bucket, BucketEntry())
        if not built.formats:
            self.record.buckets[built.bucket] = replace(old, scene=built.scene)
            return
        names = old.files
        if built.files:
            names = tuple(path.rpartition("/")[2] for path in built.files)
            self._journal.add(self.record, Note({built.bucket: BucketEntry(files=tuple(sorted({*old.files, *names})))}))
            for path, content in built.files.items():
                write_atomically(self.out / path, content)
            self._delete(f"{Bucket.from_index(built.bucket).folder}/{name}" for name in old.files if name not in names)
        formats = tuple(sorted({*built.formats, *(old.formats if old.fingerprint == built.fingerprint else ())}))
        entry = BucketEntry(built.fingerprint, built.scene, formats, names, built.triangles, built.error_m)
        self._journal.add(self.record, Note({built.bucket: entry}), built.quad_part)

    def remove(self, bucket: int) -> None:
        names = self.record.buckets[bucket].files
        self._journal.add(self.record, Note({bucket: BucketEntry(files=names)}))
        self._delete(f"{Bucket.from_index(bucket).folder}/{name}" for name in reversed(names))
        self._journal.add(self.record, Note({bucket: None}))

    def is_finished(self, name: str, fingerprint: str) -> bool:
        return self.record.finished.get(name) == fingerprint and all((self.out / p).exists() for p in self.record.files)

    def write_quad_file(self, airports: list[Airport], navaids: list[Navaid]) -> None:
        from scenery_build.formats.quad import write_quad

        journal, stored = self._journal, self._stored_parts()
        buckets = [Bucket.from_index(number) for number in sorted(self.record.buckets)]
        buckets = [bucket for bucket in buckets if journal.holds_part(bucket.number) or bucket in stored]
        journal.add(self.record, Note(files=[self.quad_file]))
        if buckets:
            parts = ((b, journal.part(b.number) if journal.holds_part(b.number) else stored[b]) for b in buckets)
            try:
                write_quad(self.out / self.quad_file, self.quad, parts, airports, navaids, self.record.credits)
            except InputError as error:
                self._delete([self.quad_file])
                raise OutputError(f"{self.out / self.quad_file} was damaged and is removed. Run this again.") from error
        else:
            self._forget({self.quad_file}, kept=set())

    def write_simulator_files(self, files: Mapping[str, bytes]) -> None:
        self._journal.add(self.record, Note(files=list(files)))
        for path, content in files.items():
            if not (self.out / path).exists() or (self.out / path).read_bytes() != content:
                write_atomically(self.out / path, content)
        if gone := {path for path in self.record.files if path not in files and path != self.quad_file}:
            self._forget(gone, kept=files_of_others(self.out, self.quad))

    def close(self) -> None:
        path = record_path(self.out, self.quad)
        if self._interrupted:
            folders = {Bucket.from_index(bucket).folder for bucket in self.record.buckets}
            for folder in folders.union(os.path.dirname(name) for name in self.record.files) | {path.parent.name}:  # noqa: PTH120
                self._delete(f"{folder}/{found.name}" for found in (self.out / folder).glob(f".*{PARTIAL_SUFFIX}"))
        record = self.record
        record.sectors, record.buckets = dict(sorted(record.sectors.items())), dict(sorted(record.buckets.items()))
        record.finished, record.failed = dict(sorted(record.finished.items())), sorted(record.failed)
        content = msgspec.json.encode(record)
        with writing(path):
            if not self.record.buckets:
                path.unlink(missing_ok=True)
            elif not path.exists() or path.read_bytes() != content:
                write_atomically(path, content)
            self._journal.path.unlink(missing_ok=True)

    def holds_unwritten_parts(self) -> bool:
        return any(map(self._journal.holds_part, self.record.buckets))

    def _forget(self, paths: set[str], kept: set[str]) -> None:
        self._delete(paths - kept)
        self.record.files = [path for path in self.record.files if path not in paths]

    def _delete(self, paths: Iterable[str]) -> None:
        for relative in map(Path, list(paths)):
            if relative.is_absolute() or ".." in relative.parts:
                continue
            with writing(self.out / relative):
                (self.out / relative).unlink(missing_ok=True)
            with suppress(OSError):
                for folder in relative.parents[:-1]:
                    (self.out / folder).rmdir()

    def _names_in(self, folder: str) -> set[str]:
        return set(os.listdir(self.out / folder)) if (self.out / folder).is_dir() else set()  # noqa: PTH208

    def _read_quad_file(self) -> Mapping[Bucket, memoryview]:
        """Empty if it is missing or damaged, so that its buckets are built again."""
        from scenery_build.formats.quad import stored_buckets

        try:
            return stored_buckets(self.out / self.quad_file)
        except InputError:
            return {}

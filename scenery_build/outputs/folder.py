"""One quad's share of the scenery folder. It removes only files that its record names."""

import os
import time
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from functools import cache
from itertools import chain
from pathlib import Path

import msgspec

from scenery_build.errors import InputError
from scenery_build.geometry.grid import Bucket, Quad
from scenery_build.model.results import BucketSummary, Stamp
from scenery_build.outputs import own_files, own_lines
from scenery_build.outputs.file_sets import FileChecker, FileSet
from scenery_build.outputs.journal import Journal, RecordChange
from scenery_build.outputs.record import BucketEntry, ProductEntry, files_of_others, read_record, record_path
from scenery_build.outputs.writer import WRITER_NAMES, EncodedBucket, FileContent, writer_named
from scenery_build.runtime.files import PARTIAL_SUFFIX, write_atomically, writing


class QuadFolder:
    """On opening, whatever is lost or damaged loses its fingerprint, and so counts as out of date."""

    def __init__(self, out: Path, quad: Quad) -> None:
        self.out, self.quad = out, quad
        self.record, self._journal = read_record(out, quad), Journal(out, quad)
        self._interrupted = self._journal.path.exists()
        self._journal.replay(self.record)
        for sector in self.record.sectors.values() if self._interrupted else ():
            sector.current = []
        self._checker = FileChecker(out, 0 if self._interrupted else self._trusted_until_ns())
        self._stored_parts = cache(self._sound_parts)
        self._doubt_what_is_damaged()

    def writers_in_use(self) -> set[str]:
        """Those that have anything left on disk."""
        products = ((name.partition("/")[0], entry.files) for name, entry in self.record.products.items())
        found = set()
        for name, files in chain(products, *(entry.written.items() for entry in self.record.buckets.values())):
            if name not in found and (files.fingerprint or any(map(self._exists, files.paths))):
                found.add(name)
        return {name for name in WRITER_NAMES if name in found or self._stored_parts(name)}

    def forget_other_writers(self, writers: Collection[str]) -> None:
        """For those whose files the user has deleted."""
        for entry in self.record.buckets.values():
            for name in entry.written.keys() - writers:
                del entry.written[name]

    def damaged_buckets(self) -> list[int]:
        """The numbers of those whose output from any writer is in doubt."""
        entries = self.record.buckets.items()
        return [number for number, entry in entries if not all(files.fingerprint for files in entry.written.values())]

    def fingerprints(self, bucket: int) -> dict[str, str]:
        """Of what each writer has on disk, whole, for a bucket."""
        entry = self.record.buckets.get(bucket)
        return {name: files.fingerprint for name, files in entry.written.items() if files.fingerprint} if entry else {}

    def write_bucket(
        self, bucket: int, encoded: Mapping[str, tuple[str, EncodedBucket]], summaries: Mapping[str, BucketSummary]
    ) -> int:
        """Takes each writer's fingerprint and output, and returns the number of bytes that it had to write."""
        old, written_bytes = self.record.buckets.get(bucket, BucketEntry()), 0
        doubted = {name: old.written.get(name, FileSet()).in_doubt(new.files) for name, (_, new) in encoded.items()}
        self._change(RecordChange({bucket: BucketEntry(old.written | doubted, old.summaries)}))
        written = dict(old.written)
        for name, (fingerprint, new) in encoded.items():
            files = {
                path: own_lines.with_own_lines(content, self.out / path) if own_lines.is_shared(path) else content
                for path, content in new.files.items()
            }
            is_new = name not in old.written
            written_bytes += sum(self._write(path, content, is_new) for path, content in files.items()) + len(new.part)
            written[name] = FileSet.of_contents(fingerprint, files)
        kept = {path for own in written.values() for path in own.paths}
        self._delete(path for own in doubted.values() for path in own.paths if path not in kept)
        entry = BucketEntry(dict(sorted(written.items())), dict(sorted((old.summaries | dict(summaries)).items())))
        self._change(
            RecordChange({bucket: entry}, parts={name: new.part for name, (_, new) in encoded.items() if new.part})
        )
        return written_bytes

    def remove_bucket(self, bucket: int) -> None:
        """Deletes its files, but for a maker's own lines, and takes it out of the record."""
        written = self.record.buckets[bucket].written
        self._change(RecordChange({bucket: BucketEntry({name: files.in_doubt() for name, files in written.items()})}))
        # Backward, so that an STG file goes before the files that it names.
        self._delete(path for files in written.values() for path in reversed(files.paths))
        self._change(RecordChange({bucket: None}))

    def has_part(self, writer: str, bucket: int) -> bool:
        """Whether `part` has anything for that writer and bucket."""
        return self._journal.holds_part(writer, bucket) or Bucket.from_index(bucket) in self._stored_parts(writer)

    def part(self, writer: str, bucket: Bucket) -> bytes | memoryview:
        """A bucket's share of a writer's product: from the journal, or else from the product as it stands."""
        if self._journal.holds_part(writer, bucket.number):
            return self._journal.part(writer, bucket.number)
        return self._stored_parts(writer)[bucket]

    def write_product(self, name: str, files: Mapping[str, FileContent], fingerprint: str, stamp: Stamp) -> None:
        """Writes its files, given by path, and deletes those that it no longer has. A maker's own are left alone."""
        doubted = self.record.products.get(name, ProductEntry(FileSet())).files.in_doubt(files)
        self._change(RecordChange(products={name: ProductEntry(doubted)}))
        for path, content in files.items():
            if not isinstance(content, bytes):
                content(self.out / path)
                continue
            signed = own_files.sign(content) if own_files.may_be_makers(path) else content
            if not self._is_makers(path, signed):
                self._write(path, signed, is_new=False)
        self._delete_unshared(name, {*doubted.paths} - files.keys())
        with writing(self.out):
            entry = ProductEntry(FileSet.on_disk(fingerprint, self.out, files), stamp)
        self._change(RecordChange(products={name: entry}))

    def remove_product(self, name: str) -> None:
        """Deletes the files that no other product shares, and takes it out of the record."""
        files = self.record.products[name].files
        self._change(RecordChange(products={name: ProductEntry(files.in_doubt())}))
        self._delete_unshared(name, {*files.paths})
        self._change(RecordChange(products={name: None}))

    def close(self) -> None:
        """Writes the record, in an order that does not depend on how the quad came to be, and ends the journal."""
        path, record = record_path(self.out, self.quad), self.record
        record.sectors, record.buckets = dict(sorted(record.sectors.items())), dict(sorted(record.buckets.items()))
        record.products, record.failed = dict(sorted(record.products.items())), sorted(record.failed)
        record.files = sorted({name for entry in record.products.values() for name in entry.files.paths})
        if self._interrupted:
            self._delete_partial_files()
        content = msgspec.json.encode(record)
        with writing(path):
            if not record.buckets:
                path.unlink(missing_ok=True)
            elif not path.exists() or path.read_bytes() != content:
                write_atomically(path, content)
            elif self._checker.has_read_files or self._journal.path.exists():
                path.touch()
            self._journal.remove()

    def _trusted_until_ns(self) -> int:
        """When the record was last checked or written; but never if the machine has started since, as it does after a
        power cut, which can leave a file with its size and without its content."""
        try:
            checked_ns = record_path(self.out, self.quad).stat().st_mtime_ns
        except OSError:
            return 0
        return checked_ns if checked_ns > time.time_ns() - time.monotonic_ns() else 0

    def _doubt_what_is_damaged(self) -> None:
        record, is_whole = self.record, self._checker.is_whole
        for name, product in record.products.items():
            if not (product.files.fingerprint and is_whole(product.files)):
                record.products[name] = ProductEntry(product.files.in_doubt())
        unsure = [name for name in WRITER_NAMES if writer_named(name).has_parts and not self._has_whole_products(name)]
        for name in unsure:
            # With no record of them, a product's buckets are out of date, but must outlast a run on other ones.
            for bucket in self._stored_parts(name):
                record.buckets.setdefault(bucket.number, BucketEntry()).written.setdefault(name, FileSet())
        for number, entry in record.buckets.items():
            for name, files in entry.written.items():
                if not is_whole(files) or (name in unsure and not self.has_part(name, number)):
                    entry.written[name] = files.in_doubt()

    def _has_whole_products(self, writer: str) -> bool:
        own = [entry for name, entry in self.record.products.items() if name.partition("/")[0] == writer]
        return bool(own) and all(entry.files.fingerprint for entry in own)

    def _sound_parts(self, writer: str) -> Mapping[Bucket, bytes | memoryview]:
        try:
            parts = writer_named(writer).stored_parts(self.out, self.quad)
            return parts if self._has_whole_products(writer) else dict(parts)  # which reads and checks each
        except InputError:
            return {}

    def _change(self, change: RecordChange) -> None:
        self._journal.add(self.record, change)

    def _exists(self, path: str) -> bool:
        return (self.out / path).exists()

    def _is_makers(self, path: str, ours: bytes = b"") -> bool:
        with writing(self.out / path):
            return own_files.may_be_makers(path) and own_files.is_makers(self.out / path, ours)

    def _write(self, path: str, content: bytes, is_new: bool) -> int:
        """A file that would not change is left alone, so that a mirror need not copy it again."""
        with suppress(OSError):
            if not is_new and (self.out / path).read_bytes() == content:
                return 0
        write_atomically(self.out / path, content)
        return len(content)

    def _delete_unshared(self, product: str, paths: set[str]) -> None:
        if paths:
            others = (entry.files.paths for name, entry in self.record.products.items() if name != product)
            self._delete(paths.difference(files_of_others(self.out, self.quad), *others))

    def _delete(self, paths: Iterable[str]) -> None:
        for path in list(paths):
            relative = Path(path)
            if relative.is_absolute() or ".." in relative.parts or self._is_makers(path):
                continue
            with writing(self.out / path):
                if own_lines.is_shared(path) and (kept := own_lines.own_lines(self.out / path)):
                    write_atomically(self.out / path, kept)
                else:
                    (self.out / path).unlink(missing_ok=True)
            with suppress(OSError):
                for folder in relative.parents[:-1]:
                    (self.out / folder).rmdir()

    def _delete_partial_files(self) -> None:
        sets = [files for entry in self.record.buckets.values() for files in entry.written.values()]
        paths = [*self.record.files, *(path for files in sets for path in files.paths)]
        for folder in {self._journal.path.parent.name, *map(os.path.dirname, paths)}:
            self._delete(f"{folder}/{found.name}" for found in (self.out / folder).glob(f".*{PARTIAL_SUFFIX}"))

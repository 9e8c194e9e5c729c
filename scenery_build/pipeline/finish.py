"""Brings up to date what a quad has besides its buckets' own files."""

from collections.abc import Iterator, Sequence
from functools import partial

from scenery_build.outputs.folder import QuadFolder
from scenery_build.outputs.writer import Product, QuadContents, writer_named
from scenery_build.pipeline.cache.codec import fingerprint
from scenery_build.pipeline.cache.run_spec import writer_key_name
from scenery_build.pipeline.cache.worker_state import worker_state
from scenery_build.pipeline.namesakes import namesake_refusal
from scenery_build.pipeline.run import BuildRun


def finish_quad(run: BuildRun, folder: QuadFolder, writers: Sequence[str]) -> None:
    """Makes the products that are stale, removes those that are gone, and writes the record."""
    record, names = folder.record, set()
    for writer, product in _products(run, folder, writers):
        names.add(name := f"{writer}/{product.name}")
        old, own = record.products.get(name), fingerprint(product.values)
        if not (old and old.stamp and old.files.fingerprint == own) or run.coverage.changes(old.stamp):
            from scenery_build.pipeline.cache.reader import RecordingReader

            worker = worker_state(run.spec)
            reader = RecordingReader(worker, writer_key_name(writer), writer_named(writer).settings)
            files = product.make(reader)
            worker.require_same_sources()
            if reason := namesake_refusal(run, folder, files):
                run.report.errors.append(reason)
            else:
                folder.write_product(name, files, own, reader.stamp())
    for name in sorted(record.products.keys() - names):
        folder.remove_product(name)
    record.credits, record.edition = run.credits, run.editions.current(folder.quad)
    folder.close()


def _products(run: BuildRun, folder: QuadFolder, writers: Sequence[str]) -> Iterator[tuple[str, Product]]:
    record = folder.record
    grounds = [ground for _, sector in sorted(record.sectors.items()) for ground in sector.summary.grounds]
    our_files = frozenset(path for product in record.products.values() for path in product.files.paths)
    for name in writers:
        if buckets := _buckets_of(folder, name):
            part = partial(folder.part, name)
            contents = QuadContents(
                folder.quad, folder.out, run.settings, run.credits, buckets, part, grounds, our_files
            )
            yield from ((name, product) for product in writer_named(name).products(contents))


def _buckets_of(folder: QuadFolder, name: str) -> dict[int, str]:
    """The fingerprint of each bucket that a writer has; or all buckets, for a writer that has only products."""
    writer, entries = writer_named(name), sorted(folder.record.buckets.items())
    if not writer.stages:
        return {number: "" for number, _ in entries}
    found = {number: entry.written[name].fingerprint for number, entry in entries if name in entry.written}
    return {number: own for number, own in found.items() if own or (writer.has_parts and folder.has_part(name, number))}

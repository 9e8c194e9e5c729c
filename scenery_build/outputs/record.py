"""The record in `Build/` of what has been written for one quad, and from what."""

import re
from contextlib import suppress
from pathlib import Path

import msgspec

from scenery_build.geometry.grid import Bucket, Quad
from scenery_build.model.results import BucketSummary, Stamp
from scenery_build.model.sources import StageSummary
from scenery_build.outputs.file_sets import FileSet
from scenery_build.settings.quality import Quality

BUILD_FOLDER = "Build"
_VERSION = 2
_RECORD_NAME = re.compile(r"([ew]\d\d0[ns]\d0)\.(?:json|journal)")


# A world has millions of these and their parts. None can be in a cycle, so the garbage collector need not see them.
class BucketEntry(msgspec.Struct, frozen=True, array_like=True, gc=False):
    written: dict[str, FileSet] = {}  # by writer
    summaries: dict[str, BucketSummary] = {}  # by stage


class SectorEntry(msgspec.Struct, array_like=True):
    stamp: Stamp  # of its scene and of its current buckets
    summary: StageSummary  # of its scene
    quality: Quality
    inland: bool
    with_objects: bool
    current: list[int]  # the buckets that are up to date for as long as the stamp holds


class ProductEntry(msgspec.Struct, frozen=True, array_like=True):
    files: FileSet
    stamp: Stamp | None = None


class QuadRecord(msgspec.Struct):
    version: int = _VERSION
    edition: str = ""  # a digest of what the store held under the quad
    files: list[str] = []  # those of all its products
    credits: list[str] = []
    failed: list[int] = []
    products: dict[str, ProductEntry] = {}  # by writer and name, as in "quad/file"
    sectors: dict[str, SectorEntry] = {}
    buckets: dict[int, BucketEntry] = {}


class Manifest(msgspec.Struct):
    """The part of a record that others need, which is quick to decode. A record that lacks any of it is damaged."""

    files: list[str]
    credits: list[str]
    failed: list[int]


def record_path(out: Path, quad: Quad) -> Path:
    """Where a quad's record lies in the scenery folder `out`."""
    return out / BUILD_FOLDER / f"{quad.name}.json"


def recorded_quads(out: Path) -> list[Quad]:
    """Those with a record or a journal."""
    matches = (_RECORD_NAME.fullmatch(path.name) for path in (out / BUILD_FOLDER).glob("*"))
    quads = set()
    for match in filter(None, matches):
        with suppress(ValueError):  # a name that is off the globe is no record of ours
            quads.add(Quad.named(match[1]))
    return sorted(quads)


def read_record(out: Path, quad: Quad) -> QuadRecord:
    """A record that is missing or cannot be read only means that everything is built again."""
    with suppress(FileNotFoundError, msgspec.DecodeError, UnicodeDecodeError):
        content = record_path(out, quad).read_bytes()
        if content.startswith(b'{"version":'):
            return msgspec.json.decode(content, type=QuadRecord)
        return _migrated(msgspec.json.decode(content, type=_FirstRecord))
    return QuadRecord()


def read_manifest(out: Path, quad: Quad) -> Manifest:
    """Raises OSError or msgspec.DecodeError."""
    return msgspec.json.decode(record_path(out, quad).read_bytes(), type=Manifest)


def files_of_others(out: Path, quad: Quad) -> set[str]:
    """Those of other quads' products, some of which are shared, such as models."""
    files: set[str] = set()
    for other in set(recorded_quads(out)) - {quad}:
        with suppress(FileNotFoundError, msgspec.DecodeError, UnicodeDecodeError):
            files.update(read_manifest(out, other).files)
    return files


class _FirstEntry(msgspec.Struct, array_like=True):
    fingerprint: str
    scene: str
    formats: list[str]
    files: list[str]  # within the bucket's folder


class _FirstRecord(Manifest):
    """As release 0.1.0 wrote it."""

    buckets: dict[int, _FirstEntry]


def _migrated(first: _FirstRecord) -> QuadRecord:
    """It keeps which files are ours. None is up to date, since the program has changed."""
    record = QuadRecord(files=first.files, credits=first.credits, failed=first.failed)
    quad_files = tuple(path for path in first.files if path.endswith(".quad"))
    other_files = tuple(path for path in first.files if path not in quad_files)
    for name, paths in (("quad/file", quad_files), ("navdata/files", other_files)):
        if paths:
            record.products[name] = ProductEntry(FileSet(paths=paths))
    for number, entry in first.buckets.items():
        paths = tuple(f"{Bucket.from_index(number).folder}/{name}" for name in entry.files)
        ground = tuple(path for path in paths if path.endswith(f"/{number}.btg.gz"))
        written = {"ground": ground, "terrain": tuple(path for path in paths if path not in ground)}
        record.buckets[number] = BucketEntry({name: FileSet(paths=own) for name, own in written.items() if own})
    return record

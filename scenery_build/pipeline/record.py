"""The record of what has been written for one quad, in OUT/Build, and the journal that carries it through a crash."""

import struct
from contextlib import suppress
from pathlib import Path

import msgspec

from scenery_build.geometry.grid import Quad
from scenery_build.pipeline.stamps import Stamp
from scenery_build.runtime.files import writing
from scenery_build.settings.quality import Quality

BUILD_FOLDER = "Build"
_FRAME = struct.Struct("<QQ")


class BucketEntry(msgspec.Struct, array_like=True):
    fingerprint: str = ""  # of all that the bucket's bytes depend on
    scene: str = ""  # of its sector's scene when that was last worked out
    formats: tuple[str, ...] = ()  # those on disk that have this fingerprint
    files: tuple[str, ...] = ()  # ours, in the bucket's folder, whether up to date or not
    triangles: int = 0
    error_m: float = 0.0


class QuadRecord(msgspec.Struct):
    files: list[str] = []  # ours outside Terrain, from the scenery's root
    credits: list[str] = []
    finished: dict[str, str] = {}  # for each format, the fingerprint of what lies outside Terrain
    quality: Quality | None = None
    inland: bool = False
    sectors: dict[str, Stamp] = {}
    buckets: dict[int, BucketEntry] = {}
    failed: list[int] = []


def record_path(out: Path, quad: Quad) -> Path:
    return out / BUILD_FOLDER / f"{quad.name}.json"


def recorded_quads(out: Path) -> list[Quad]:
    names = {path.stem for path in (out / BUILD_FOLDER).glob("[ew]???[ns]??.*")}
    return sorted(map(Quad.named, names))


def read_record(out: Path, quad: Quad) -> QuadRecord:
    """A record that is missing or cannot be read only means that everything is built again."""
    try:
        return msgspec.json.decode(record_path(out, quad).read_bytes(), type=QuadRecord)
    except (FileNotFoundError, msgspec.DecodeError):
        return QuadRecord()


class Manifest(msgspec.Struct):
    """The part of a record that others need, which is quick to decode. A record that lacks any of it is damaged."""

    files: list[str]
    credits: list[str]
    failed: list[int]


def read_manifest(out: Path, quad: Quad) -> Manifest:
    return msgspec.json.decode(record_path(out, quad).read_bytes(), type=Manifest)


def files_of_others(out: Path, quad: Quad) -> set[str]:
    """Those outside Terrain that other quads need, such as models."""
    files: set[str] = set()
    for other in set(recorded_quads(out)) - {quad}:
        with suppress(FileNotFoundError, msgspec.DecodeError):
            files.update(read_manifest(out, other).files)
    return files


class Note(msgspec.Struct, array_like=True):
    """A change to a record."""

    buckets: dict[int, BucketEntry | None] = {}  # None: removed
    files: list[str] = []


class Journal:
    """Notes appended as the work goes, each before or after the writing that it tells of.

    It also holds the buckets' parts of the quad file until that is written. A torn last note is ignored.
    """

    def __init__(self, out: Path, quad: Quad) -> None:
        self.path = record_path(out, quad).with_suffix(".journal")
        self._parts: dict[int, tuple[int, int]] = {}
        self._size = 0

    def replay(self, record: QuadRecord) -> None:
        if not self.path.exists():
            return
        end = self.path.stat().st_size
        with self.path.open("rb") as stream:
            while self._size + _FRAME.size <= end:
                stream.seek(self._size)
                note_size, part_size = _FRAME.unpack(stream.read(_FRAME.size))
                if self._size + _FRAME.size + note_size + part_size > end:
                    break
                try:
                    note = msgspec.msgpack.decode(stream.read(note_size), type=Note)
                except msgspec.DecodeError:
                    break
                self._apply(record, note, note_size, part_size)

    def add(self, record: QuadRecord, note: Note, quad_part: bytes = b"") -> None:
        plain = msgspec.msgpack.encode(note)
        with writing(self.path), self.path.open("ab") as stream:
            if stream.tell() != self._size:
                stream.truncate(self._size)
            stream.write(_FRAME.pack(len(plain), len(quad_part)) + plain + quad_part)
        self._apply(record, note, len(plain), len(quad_part))

    def holds_part(self, bucket: int) -> bool:
        return bucket in self._parts

    def part(self, bucket: int) -> bytes:
        start, size = self._parts[bucket]
        with self.path.open("rb", buffering=0) as stream:
            stream.seek(start)
            return stream.read(size)

    def _apply(self, record: QuadRecord, note: Note, note_size: int, part_size: int) -> None:
        self._size += _FRAME.size + note_size + part_size
        record.files = sorted({*record.files, *note.files})
        record.finished = {}
        for bucket, entry in note.buckets.items():
            if entry is None:
                record.buckets.pop(bucket, None)
            else:
                record.buckets[bucket] = entry
            if part_size:
                self._parts[bucket] = self._size - part_size, part_size

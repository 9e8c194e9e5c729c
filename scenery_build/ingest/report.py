"""What an ingest found: for each source as its reader goes, and for the whole run."""

import logging
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TypeVar

from scenery_build.errors import InputError
from scenery_build.geometry.grid import Box
from scenery_build.model.sources import Repair, SourceKind

MAX_LISTED_REPAIRS = 10_000
_PROGRESS_EVERY_S = 10

_Item = TypeVar("_Item")
_log = logging.getLogger(__name__)


@dataclass
class Notes:
    """What a reader has to say besides its data."""

    credit: str = ""
    legend: dict[int, str] = field(default_factory=dict)
    extent: Box | None = None
    unit_is_assumed: bool = False  # a DEM's heights were taken for metres
    counts: Counter[str] = field(default_factory=Counter)  # by a plural noun, such as "roads"
    warnings: list[str] = field(default_factory=list)  # whole sentences, always shown
    repair_counts: Counter[str] = field(default_factory=Counter)  # by code
    repairs: list[Repair] = field(default_factory=list)  # the first of each code

    def repaired(self, repair: Repair) -> None:
        """Counts it, and lists it unless too many of its code are listed already."""
        self.repair_counts[repair.code] += 1
        if self.repair_counts[repair.code] <= MAX_LISTED_REPAIRS:
            self.repairs.append(repair)

    def add_repairs(self, other: "Notes") -> None:
        """Takes over those of a part of the same file."""
        for repair in other.repairs:
            self.repaired(repair)
        self.repair_counts += other.repair_counts - Counter(repair.code for repair in other.repairs)

    def log(self, label: str) -> None:
        """Warnings are always shown, and repairs with -v."""
        for repair in self.repairs:
            _log.debug("%s: %s: %s %s", label, repair.where, repair.code, repair.detail)
        for warning in self.warnings:
            _log.warning("%s", warning)

    def __str__(self) -> str:
        counts = ", ".join(f"{count:,} {noun}" for noun, count in self.counts.items() if count)
        repairs = ", ".join(f"{count:,} {code}" for code, count in sorted(self.repair_counts.items()))
        return (counts or "nothing to store") + (f"; repairs: {repairs}" if repairs else "")


class IngestProgress:
    """A line now and then, which reads as well in a nightly log as on a terminal."""

    def __init__(self, file_count: int) -> None:
        self._file_count, self._number, self._last_s = file_count, 0, time.monotonic()

    def track(self, items: Iterable[_Item], label: str, notes: Notes) -> Iterator[_Item]:
        """The same items, which are those of the next file."""
        self._number += 1
        for item in items:
            if time.monotonic() - self._last_s > _PROGRESS_EVERY_S:
                self._last_s = time.monotonic()
                _log.info("File %d of %d, %s: so far %s", self._number, self._file_count, label, notes)
            yield item


@dataclass
class SourceOutcome:
    kind: SourceKind
    name: str  # the source's
    label: str  # the user's path
    notes: Notes | None  # None if the file was unchanged, and so skipped

    def __str__(self) -> str:
        return f"{self.label}: {self.notes or 'unchanged'}"


@dataclass
class IngestReport:
    kind: SourceKind
    outcomes: list[SourceOutcome] = field(default_factory=list)
    failures: list[InputError] = field(default_factory=list)

    def raise_failures(self) -> None:
        """As one InputError, if there are any."""
        if self.failures:
            raise InputError("\n".join(map(str, self.failures)))

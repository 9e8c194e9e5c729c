"""What a run did: for the summary, and as JSON."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from scenery_build.errors import SceneryError
from scenery_build.geometry.grid import Area
from scenery_build.model.results import BucketSummary
from scenery_build.model.sources import Repair, StageSummary
from scenery_build.pipeline.messages import Failure

_LISTED_FAILURES = 20


@dataclass
class RunReport:
    quads: list[str] = field(default_factory=list)
    seconds: dict[str, float] = field(default_factory=dict)  # of wall time, by stage
    counts: Counter[str] = field(default_factory=Counter)
    objects: Counter[str] = field(default_factory=Counter)  # by a plural, such as "buildings"
    points: dict[str, tuple[int, int]] = field(default_factory=dict)
    repair_counts: Counter[str] = field(default_factory=Counter)
    repairs: list[Repair] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    max_error_m: float = 0.0
    over_budget: dict[int, float] = field(default_factory=dict)  # the error reached, by bucket
    omissions: dict[int, tuple[str, ...]] = field(default_factory=dict)  # what the budget cost, in words, by bucket
    would_do: list[str] = field(default_factory=list)  # of a dry run
    area: Area | None = None  # repairs that are known to lie elsewhere are not this run's
    _is_new: dict[Repair, bool] = field(default_factory=dict)
    _waiting: dict[int, list[Repair]] = field(default_factory=dict)  # an earlier run's, by the bucket that holds them

    @contextmanager
    def timing(self, stage: str) -> Iterator[None]:
        """Adds the block's wall time to that stage's seconds."""
        start = time.perf_counter()
        try:
            yield
        finally:
            self.seconds[stage] = round(self.seconds.get(stage, 0) + time.perf_counter() - start, 3)

    def add(self, summary: StageSummary, *, is_new: bool = True) -> None:
        """`is_new` says that this run did the work. A repair that comes twice counts once."""
        for repair in summary.repairs:
            buckets = repair.buckets()
            if self.area and buckets and not any(map(self.area.holds, buckets)):
                continue
            if repair not in self._is_new:
                self.repairs.append(repair)
                self.repair_counts[repair.code] += 1
            self._is_new[repair] = is_new or self._is_new.get(repair, False)
            for bucket in () if is_new else buckets:
                self._waiting.setdefault(bucket.number, []).append(repair)
        for what, (before, after) in summary.points.items():
            so_far = self.points.get(what, (0, 0))
            self.points[what] = so_far[0] + before, so_far[1] + after

    def add_bucket(self, bucket: int, summary: BucketSummary, error_bound_m: float, *, is_new: bool) -> None:
        """Counts what a stage made of one bucket. `is_new` says that this run built it."""
        if is_new:
            self._is_new |= dict.fromkeys(self._waiting.pop(bucket, ()), True)
        self.counts["triangles"] += summary.triangles
        self.max_error_m = max(self.max_error_m, summary.error_m or 0.0)
        if summary.error_m and summary.error_m > error_bound_m + 0.1:
            self.over_budget[bucket] = summary.error_m
        if summary.omissions:
            self.omissions[bucket] = summary.omissions
        if summary.counts or summary.repairs:
            self.objects.update(summary.counts)
            self.add(StageSummary(repairs=summary.repairs), is_new=is_new)

    def new_repairs(self) -> list[Repair]:
        """Return those of this run's own work, and those that lie in the buckets that it built."""
        return [repair for repair in self.repairs if self._is_new[repair]]

    def as_json(self) -> dict[str, object]:
        """What `--report` writes."""
        return {
            "succeeded": not (self.failures or self.errors),
            "quads": self.quads,
            "seconds": self.seconds,
            "counts": dict(sorted(self.counts.items())),
            "objects": dict(sorted(self.objects.items())),
            "max_error_m": self.max_error_m,
            "over_budget": {str(bucket): error_m for bucket, error_m in sorted(self.over_budget.items())},
            "omissions": {str(bucket): list(texts) for bucket, texts in sorted(self.omissions.items())},
            "points": {what: {"before": before, "after": after} for what, (before, after) in self.points.items()},
            "repair_counts": dict(sorted(self.repair_counts.items())),
            "repairs": [repair._asdict() for repair in sorted(self.repairs)],
            "errors": self.errors,
            "failures": [{"cell": f.cell.name, "bucket": f.bucket, "message": f.message} for f in self._in_order()],
        }

    def raise_failures(self) -> None:
        """One line for each cell and cause."""
        alike = defaultdict(list)
        for failure in self._in_order():
            alike[failure.cell, "" if failure.lacks_dem else failure.message].append(failure)
        lines = []
        for first, *others in alike.values():
            what = "the cell" if first.bucket is None else f"bucket {first.bucket}"
            more = f" and {len(others)} more were" if others else " was"
            lines.append(f"{first.cell.name}: {what}{more} not built: {first.message}")
        if len(lines) > _LISTED_FAILURES:
            lines[_LISTED_FAILURES:] = [f"... and {len(lines) - _LISTED_FAILURES:,} more; --report lists them all."]
        if lines or self.errors:
            raise SceneryError("\n".join(self.errors + lines))

    def _in_order(self) -> list[Failure]:
        return sorted(self.failures, key=lambda failure: (failure.cell, failure.bucket or 0))

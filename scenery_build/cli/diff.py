"""The `diff` command."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from scenery_build.cli.bar import progress_bar
from scenery_build.cli.context import Context, pass_context
from scenery_build.cli.options import area_options, jobs_option, json_option
from scenery_build.geometry.grid import Area
from scenery_build.runtime.files import write_atomically

if TYPE_CHECKING:
    from scenery_build.release.compare import Comparison


@click.command()
@click.argument("before", metavar="A", type=click.Path(path_type=Path))
@click.argument("after", metavar="B", type=click.Path(path_type=Path))
@area_options
@click.option("--kml", type=click.Path(dir_okay=False, path_type=Path), help="Also write a map of the changes.")
@click.option("--max-buckets", type=click.IntRange(min=0), metavar="N", help="Exit 1 if more buckets differ.")
@click.option("--max-land", type=click.FloatRange(min=0), metavar="KM2", help="Exit 1 if more land is gained and lost.")
@click.option("--max-height", type=click.FloatRange(min=0), metavar="METRES", help="Exit 1 if a height changes more.")
@click.option("--max-objects", type=click.IntRange(min=0), metavar="N", help="Exit 1 if more are gained and lost.")
@jobs_option
@json_option
@pass_context
def diff(
    context: Context,
    before: Path,
    after: Path,
    area: Area | None,
    kml: Path | None,
    max_buckets: int | None,
    max_land: float | None,
    max_height: float | None,
    max_objects: int | None,
    jobs: int | None,
    as_json: bool,
) -> None:
    """List what changed from scenery folder A to B.

    \b
    Example:
      scenery-build diff yesterday scenery --max-land 5 --kml changes.kml
    """
    from scenery_build.release.compare import compare_folders

    with progress_bar("Comparing", quiet=context.quiet) as progress:
        comparison = compare_folders(before, after, area=area, jobs=jobs, progress=progress)
    click.echo(json.dumps(_as_json(comparison), indent=2) if as_json else "\n".join(_lines(comparison)))
    if kml:
        from scenery_build.release.change_map import change_map

        write_atomically(kml, change_map(comparison, f"Changes from {before} to {after}"))
    limits = [
        ("--max-buckets", max_buckets, len(comparison.changes), "buckets differ"),
        ("--max-land", max_land, comparison.land_change_km2, "km2 of land were gained or lost"),
        ("--max-height", max_height, comparison.height_change_m, "m is the largest change of height"),
        ("--max-objects", max_objects, comparison.objects_gained_or_lost, "objects were gained or lost"),
    ]
    exceeded = [
        f"{round(value, 4):,} {what}, over {option} {limit:g}"
        for option, limit, value, what in limits
        if limit is not None and not value <= limit
    ]
    if exceeded:
        raise click.ClickException("; ".join(exceeded) + ".")


def _lines(comparison: "Comparison") -> list[str]:
    lines = [
        f"{change.status:7} {change.bucket.folder}/{change.bucket.number}: "
        f"land {change.land_before_km2:,.2f} -> {change.land_after_km2:,.2f} km2, "
        f"height {change.height_change_m:+.2f} m at {change.height_change_at[0]:.6f} {change.height_change_at[1]:.6f} "
        f"(RMS {change.height_change_rms_m:.2f} m), triangles {change.triangles_before:,} -> {change.triangles_after:,}"
        for change in comparison.changes
    ]
    for objects in comparison.object_changes:
        counted = [f"{name} {before:,} -> {after:,}" for name, (before, after) in objects.counts.items()]
        place = f"{objects.bucket.objects_folder}/{objects.bucket.number}"
        lines.append(f"{objects.status:7} {place}: {', '.join([f'{len(objects.files):,} files', *counted])}")
    lines += [
        f"changed {click.format_filename(folder)}: {files:,} files, height {height_m:+.2f} m"
        for folder, files, height_m in comparison.ws3_changes
    ]
    lines += [f"{status:7} {click.format_filename(name)}" for name, status in comparison.other_files.items()]
    statuses = comparison.statuses
    counts = ", ".join(f"{statuses[status]:,} {status}" for status in ("added", "removed", "changed"))
    if differing := len(comparison.object_changes):
        lines.append(f"Objects differ in {differing:,} buckets: {comparison.objects_gained_or_lost:,} gained or lost.")
    return [
        *lines,
        f"Buckets: {counts}, {comparison.unchanged:,} unchanged. Land gained or lost: "
        f"{comparison.land_change_km2:,.2f} km2. Largest change of height: {comparison.height_change_m:,.2f} m.",
    ]


def _as_json(comparison: "Comparison") -> dict[str, object]:
    return {
        "unchanged": comparison.unchanged,
        "land_change_km2": round(comparison.land_change_km2, 4),
        "height_change_m": comparison.height_change_m,
        "buckets": [
            change._asdict() | {"bucket": change.bucket.number, "bounds": change.bucket.box}
            for change in comparison.changes
        ],
        "objects": [change._asdict() | {"bucket": change.bucket.number} for change in comparison.object_changes],
        "ws3": [change._asdict() for change in comparison.ws3_changes],
        "other_files": comparison.other_files,
    }

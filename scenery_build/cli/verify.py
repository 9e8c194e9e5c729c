"""The `verify` command."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from scenery_build.cli.bar import progress_bar
from scenery_build.cli.context import Context, pass_context
from scenery_build.cli.options import area_options, jobs_option, json_option, match_option, scenery_argument
from scenery_build.geometry.grid import Area

if TYPE_CHECKING:
    from scenery_build.store import Store
    from scenery_build.verify.report import VerifyReport


@click.command()
@scenery_argument
@area_options
@click.option("--no-store", is_flag=True, help="Do not check heights and missing tiles against the store.")
@match_option
@jobs_option
@json_option
@pass_context
def verify(
    context: Context,
    folder: Path,
    area: Area | None,
    no_store: bool,
    match: tuple[Path, ...],
    jobs: int | None,
    as_json: bool,
) -> None:
    """Check scenery for cracks, holes and other faults.

    It reads any FlightGear scenery, prints each fault with its longitude and latitude, and exits 1 if there is one.
    With the store that built the scenery, it also checks heights, looks for missing tiles, and lists water and
    roads that the DEM does not bear out.
    With --match, it checks the join to other scenery.

    \b
    Example:
      scenery-build verify scenery --quad w160n20
    """
    from scenery_build.verify.listing import require_scenery

    require_scenery(folder)
    store = context.open_store() if not no_store and (folder / "Build").is_dir() and context.has_store() else None
    if not match and folder.resolve() == context.project.out.resolve():
        match = context.project.match
    report = check_folder(context, folder, area, jobs, store, match)
    if report.passed and not any(report.totals[name] for name in ("tiles", "ws3_tiles", "quad_files")):
        raise click.ClickException(f"{folder} holds no tile to check{' in that area' if area else ''}.")
    if as_json:
        click.echo(json.dumps(_as_json(report), indent=2))
    else:
        print_report(report)
    if not report.passed:
        raise click.exceptions.Exit(1)


def check_folder(
    context: Context,
    folder: Path,
    area: Area | None,
    jobs: int | None,
    store: "Store | None",
    match: Sequence[Path] = (),
) -> "VerifyReport":
    """Return the report on a folder; with a store, heights and missing tiles are checked too."""
    from scenery_build.verify.run import verify_folder

    reference = None
    if store:
        from scenery_build.pipeline.reference import store_reference

        reference = store_reference(store, context.project, folder)
    with progress_bar("Verifying", quiet=context.quiet) as progress:
        return verify_folder(folder, jobs=jobs, reference=reference, area=area, progress=progress, match=match)


def budget_notice(bucket: int, omissions: Sequence[str]) -> str:
    """The sentence that tells what a bucket gave up to its triangle budget."""
    return f"Bucket {bucket} met its triangle budget: {'; '.join(omissions)}. Raise `max_triangles` to keep it all."


def print_report(report: "VerifyReport") -> None:
    """Prints each doubt and fault on a line, and then the totals."""
    for bucket, omissions in report.omissions.items():
        click.echo(budget_notice(bucket, omissions))
    for doubt in report.doubts:
        click.echo(f"Doubt: {_line(*doubt)}")
    for fault in report.faults:
        click.echo(_line(*fault))
    totals, faults = report.totals, report.counts.total()
    checked = [f"{totals['tiles']:,} tiles", f"{totals['triangles']:,} triangles"]
    checked += [f"the objects of {totals['object_tiles']:,} tiles"] if totals["object_tiles"] else []
    checked += [f"{totals['ws3_tiles']:,} tiles of World Scenery 3.0"] if totals["ws3_tiles"] else []
    checked += [f"{totals['quad_files']:,} quad files"] if totals["quad_files"] else []
    checked += [f"{totals['joins']:,} sides against other scenery"] if totals["joins"] else []
    checked += [f"{totals['posts']:,} DEM posts" if totals["posts"] else "no heights against a store"]
    found = ", ".join(f"{count:,} {kind}" for kind, count in sorted(report.counts.items()))
    unlisted = f" {faults - len(report.faults):,} of them are not listed." if faults > len(report.faults) else ""
    cut_down = f", but {len(report.omissions):,} tiles were cut down to the budget" if report.omissions else ""
    verdict = f"Faults: {found}.{unlisted}" if faults else f"No faults{cut_down}."
    doubts = f" Doubts, where the DEM disagrees: {len(report.doubts):,}." if report.doubts else ""
    click.echo(f"Checked {', '.join(checked)}. {verdict}{doubts}")


def _line(kind: str, lon: float, lat: float, file: str, message: str) -> str:
    return f"{kind} at {lon:.6f} {lat:.6f}, {click.format_filename(file)}: {message}"


def _as_json(report: "VerifyReport") -> dict[str, object]:
    totals = ("tiles", "object_tiles", "ws3_tiles", "files", "triangles", "quad_files", "posts", "joins", "open_edges")
    return {
        "passed": report.passed,
        "totals": {name: report.totals[name] for name in totals},
        "counts": dict(sorted(report.counts.items())),
        "omissions": {str(bucket): omissions for bucket, omissions in report.omissions.items()},
        "faults": [fault._asdict() for fault in report.faults],
        "doubts": [doubt._asdict() for doubt in report.doubts],
    }

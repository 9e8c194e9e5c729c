"""Checks that the quad files load."""

from pathlib import Path

from scenery_build.errors import InputError
from scenery_build.formats.quad.layout import FOLDER
from scenery_build.formats.quad.reader import QuadFile
from scenery_build.geometry.grid import Area, Quad
from scenery_build.runtime.workers import results_in_order
from scenery_build.verify.listing import listed_quads
from scenery_build.verify.report import FaultKind, VerifyReport, without_path


def check_quad_files(root: Path, area: Area | None, jobs: int | None, report: VerifyReport) -> None:
    """Reads each quad file that the area touches, and reports those that are damaged."""
    files = listed_quads(root / FOLDER, ".quad")
    wanted = {cell.quad for cell in area.cells()} if area else files.keys()
    tasks = [(quad, path) for quad, path in files.items() if quad in wanted]
    for found in results_in_order(_check_file, tasks, jobs):
        report.absorb(found)


def _check_file(task: tuple[Quad, Path]) -> VerifyReport:
    quad, path = task
    report = VerifyReport()
    report.totals["quad_files"] = 1
    try:
        QuadFile.open(path).check()
    except InputError as error:
        report.add(FaultKind.UNREADABLE, *quad, f"{FOLDER}/{path.name}", without_path(error, path))
    return report

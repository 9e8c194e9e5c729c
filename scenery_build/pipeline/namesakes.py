"""Keeps a run from overwriting the files of another store's airport that has the same identifier as one of its own."""

from collections.abc import Collection

from scenery_build.outputs.folder import QuadFolder
from scenery_build.outputs.own_files import airport_of
from scenery_build.outputs.record import read_record, recorded_quads
from scenery_build.pipeline.run import BuildRun


def namesake_refusal(run: BuildRun, folder: QuadFolder, paths: Collection[str]) -> str:
    """Return why these files of a quad may not be written; empty if they may.

    FlightGear knows one airport by each identifier, so it would move the runways of one to those of the other.
    """
    out, held = folder.out, set(map(airport_of, folder.record.files))
    folders = {ident: path.rpartition("/")[0] for path in paths if (ident := airport_of(path)) and ident not in held}
    on_disk = {file.name.partition(".")[0] for name in set(folders.values()) for file in (out / name).glob("*.xml")}
    if not (taken := on_disk & folders.keys()):
        return ""
    for other in recorded_quads(out):
        record = read_record(out, other)
        shared = sorted(taken.intersection(map(airport_of, record.files)))
        if shared and run.editions.is_foreign(other, record.edition):
            return (
                f"{', '.join(shared)}: another store has built an airport of this identifier in {other.name} of {out}, "
                f"and FlightGear can know only one. The airport data of {folder.quad.name} is not written. Give ours "
                f"another identifier, set `skip = true` under [airports.sources.of.{shared[0]}], or give another --out."
            )
    return ""

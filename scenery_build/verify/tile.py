"""Loads one bucket as FlightGear would, and reports the faults that show in a file alone."""

from pathlib import Path
from typing import NamedTuple

from scenery_build.errors import InputError
from scenery_build.formats import stg
from scenery_build.formats.btg.read import BadIndexError, Btg, read_btg
from scenery_build.formats.ws3.layout import TileId
from scenery_build.geometry.geodesy import to_geodetic
from scenery_build.geometry.grid import Bucket
from scenery_build.settings.materials import known_materials
from scenery_build.verify.listing import stg_name
from scenery_build.verify.named_files import read_listing, stored_as
from scenery_build.verify.report import FaultKind, VerifyReport, without_path

# FlightGear draws a group of these lights only if it has one of these sizes.
_GROUP_SIZES = {"RWY_VASI_LIGHTS": (4, 6, 12)}


class TileFile(NamedTuple):
    """One BTG file of a bucket's ground."""

    name: str  # from the scenery's root
    is_base: bool
    btg: Btg


class LoadedTile(NamedTuple):
    """What FlightGear would draw as one bucket's ground."""

    bucket: Bucket
    files: list[TileFile]  # none if FlightGear draws sea here
    whole: bool  # False if a file of its ground could not be read, or it has only World Scenery 3.0
    ours: bool = False  # this program wrote it
    joined_to: tuple[Bucket, ...] = ()  # other scenery's buckets, whose vertices it took


def load_tile(root: Path, bucket: Bucket, report: VerifyReport) -> LoadedTile:
    """Return the bucket's base file and airports. Whatever is wrong with them goes in the report."""
    name = stg_name(bucket)
    if not (listing := read_listing(root, name, bucket, report)):
        return LoadedTile(bucket, [], whole=False)
    ground = [entry for entry in listing.entries if entry.verb in (stg.BASE, stg.OBJECT)]
    if not any(entry.verb == stg.BASE for entry in ground):
        if (root / TileId.at(0, *bucket).root_path).exists():
            # World Scenery 3.0 is the only ground here, and is judged apart.
            for entry in ground:
                load_btg(root, name, bucket, entry, report)
            return LoadedTile(bucket, [], whole=False)
        if ground or listing.ours or not listing.entries:
            report.add(
                FaultKind.STG, *bucket.centre, name, f"there is no {stg.BASE}, so FlightGear draws only sea here"
            )
        return LoadedTile(bucket, [], whole=True)
    unique = {(entry.verb, entry.name): entry for entry in ground}
    if len(unique) < len(ground):
        report.add(FaultKind.STG, *bucket.centre, name, "a file is named twice, so FlightGear draws it twice")
    files = [load_btg(root, name, bucket, entry, report) for entry in unique.values()]
    return LoadedTile(bucket, [file for file in files if file], all(files), listing.ours, listing.joined_to)


def load_btg(root: Path, listed_in: str, bucket: Bucket, entry: stg.StgEntry, report: VerifyReport) -> TileFile | None:
    """Return the file that an entry of the STG at `listed_in` names, or None. Its faults go in the report."""
    name = stored_as(root, f"{listed_in.rpartition('/')[0]}/{entry.name}")
    if name is None:
        message = f"line {entry.line} names {entry.name!r}, which is not there"
        report.add(FaultKind.MISSING_FILE, *bucket.centre, listed_in, message)
        return None
    try:
        btg = read_btg(root / name)
    except InputError as error:
        kind = FaultKind.INDEX if isinstance(error, BadIndexError) else FaultKind.UNREADABLE
        report.add(kind, *bucket.centre, name, without_path(error, root / name))
        return None
    report.totals["files"] += 1
    file = TileFile(name, entry.verb == stg.BASE, btg)
    _check_contents(file, report)
    return file


def _check_contents(file: TileFile, report: VerifyReport) -> None:
    name, is_base, btg = file

    def add(kind: FaultKind, vertex: int, message: str) -> None:
        lon, lat, _ = to_geodetic(btg.positions_m[vertex])
        report.add(kind, float(lon), float(lat), name, message)

    lights = [each for each in btg.lights if len(each.vertices)]
    used = {each.material: each.triangles[0, 0] for each in btg.surfaces}
    used |= {each.material: each.vertices[0] for each in lights}
    for material in sorted(used.keys() - known_materials()):
        add(FaultKind.MATERIAL, used[material], f"FlightGear has no material {material!r}, and draws it white")
    for material, vertex in sorted(btg.negative_uv.items()):
        # Pavement and paint, which alone have an underscore in their names, have no masks.
        if is_base and "_" not in material:
            add(
                FaultKind.TEXTURE,
                vertex,
                f"{material} has a negative texture coordinate, on which FlightGear can crash",
            )
    if lights and not btg.surfaces:
        add(FaultKind.LIGHTS, lights[0].vertices[0], "its lights are never drawn, since it has no triangles")
    for material, vertices, sizes in lights:
        if allowed := _GROUP_SIZES.get(material):
            for size, stop in zip(sizes.tolist(), sizes.cumsum().tolist(), strict=True):
                if size and size not in allowed:
                    add(
                        FaultKind.LIGHTS,
                        vertices[stop - 1],
                        f"a group of {size} {material} is not drawn; use {allowed}",
                    )

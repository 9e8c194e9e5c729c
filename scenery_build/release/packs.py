"""Packs a scenery folder for download: as one named archive for pilots, or as an archive of each quad for a mirror."""

import functools
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from scenery_build.errors import InputError, SettingsError
from scenery_build.formats.quad.layout import FOLDER
from scenery_build.geometry.grid import Area
from scenery_build.release.archive import WrittenArchive, write_archive
from scenery_build.release.inventory import GROUND_FOLDERS, Inventory, take_inventory
from scenery_build.runtime.files import PARTIAL_SUFFIX, locked
from scenery_build.runtime.progress import Advance
from scenery_build.runtime.workers import results_in_order

_PACK_NAME = re.compile(r"\w([\w.-]{0,62}\w)?")
_QUAD_NAV_DATA = re.compile(r"(NavData/\w+/[ew]\d{3}[ns]\d\d)(\.dat(?:\.gz)?)")
_INSTALLING = """\
{name}: scenery for FlightGear

1. Unpack this archive anywhere. Keep the folder {name} whole.
2. In FlightGear's launcher, open Add-ons and add that folder under "Additional scenery folders".
   On the command line, give --fg-scenery=/path/to/{name} before any other scenery.
3. Start FlightGear. The first start takes longer, as it reads the new airports.

To remove the scenery, take the folder off that list. Credits/{name}.txt names its sources and their terms.
"""
_WORLD_SCENERY_3 = "\nThe terrain in vpb/ needs FlightGear 2024.1, started with --prop:/scenery/use-vpb=true.\n"


def package_named(
    root: Path, out: Path, name: str, *, area: Area | None = None, with_quad_files: bool = False
) -> WrittenArchive:
    """Write `out/NAME.zip`, which unpacks to a scenery folder of that name, from the quads that an area touches."""
    if not _PACK_NAME.fullmatch(name):
        raise SettingsError(f"{name!r} cannot name a pack. Use up to 64 letters and digits, with - _ or . between.")
    inventory = take_inventory(root, area, out)
    paths = set(inventory.loose_files).union(*map(inventory.files_of, inventory.records))
    paths = {path for path in paths if with_quad_files or not path.startswith(f"{FOLDER}/")}
    tops = {path.partition("/")[0] for path in paths}
    if tops.isdisjoint((*GROUND_FOLDERS, FOLDER)):
        raise InputError(f"{root} holds only quad files. Build it with `--format btg`, or give --with-quad-files.")
    # With these named for the pack, even two that are merged into one folder keep each other's airports.
    files = {_QUAD_NAV_DATA.sub(rf"\1-{name}\2", path): root / path for path in paths}
    credits = sorted({credit for record in inventory.records.values() for credit in record.credits})
    notes = {
        f"Install-{name}.txt": _INSTALLING.format(name=name) + _WORLD_SCENERY_3 * ("vpb" in tops),
        f"Credits/{name}.txt": _credits_text(name, credits),
    }
    with _writing_archives(out):
        return _write_pack(out / f"{name}.zip", files, notes, f"{name}/")


def package_quads(
    root: Path, out: Path, *, area: Area | None = None, jobs: int | None = None, progress: Advance | None = None
) -> list[WrittenArchive]:
    """Write an archive of each quad that an area touches. Every record is checked before any archive is written."""
    inventory = take_inventory(root, area, out)
    tasks = [inventory._replace(records={quad: record}) for quad, record in inventory.records.items()]
    with _writing_archives(out):
        return list(results_in_order(functools.partial(_package_quad, out), tasks, jobs, progress))


def _package_quad(out: Path, inventory: Inventory) -> WrittenArchive:
    ((quad, record),) = inventory.records.items()
    files = {path: inventory.root / path for path in inventory.files_of(quad).union(inventory.loose_files)}
    # The extra files are named for the quad, so that many archives unpack into one folder.
    notes = {f"Credits/{quad.name}.txt": _credits_text(quad.name, record.credits)}
    return _write_pack(out / f"{quad.name}.zip", files, notes)


def _write_pack(path: Path, files: dict[str, Path], notes: dict[str, str], folder: str = "") -> WrittenArchive:
    """Where the maker has a file by the name of one of our notes, ours follows their text."""
    for name in notes.keys() & files.keys():
        own = files.pop(name).read_text("utf-8-sig", errors="replace")
        notes[name] = own if notes[name] in own else f"{own}\n{notes[name]}"
    return write_archive(path, files, notes, folder)


@contextmanager
def _writing_archives(out: Path) -> Iterator[None]:
    with locked(out / ".lock", f"Another run is writing to {out}; waiting for it to end."):
        for leftover in out.glob(f".*.zip*{PARTIAL_SUFFIX}"):
            leftover.unlink()
        yield


def _credits_text(name: str, credits: Iterable[str]) -> str:
    return f"The scenery of {name} was made from:\n\n" + "".join(f"{credit}\n" for credit in credits)

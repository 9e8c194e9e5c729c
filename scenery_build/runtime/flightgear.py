"""Where FlightGear keeps its data and scenery on this machine.

Only commands that write a project file, or give advice, look here. A build reads the store alone.
"""

import os
from collections.abc import Iterable
from pathlib import Path

AIRPORTS_FILE = "Airports/apt.dat.gz"
NAVAIDS_FILE = "Navaids/nav.dat.gz"

_INSTALLED_DATA = (
    "/usr/share/games/flightgear",
    "/usr/share/flightgear/data",
    "/usr/share/flightgear",
    "/Applications/FlightGear.app/Contents/Resources/data",
)
# Under the user's home: where the simulator downloads to on Linux, in a Flatpak, on macOS and on Windows.
_DOWNLOADS = (
    ".fgfs",
    ".var/app/org.flightgear.FlightGear/.fgfs",
    "Library/Application Support/FlightGear",
    "FlightGear/Downloads",
)


def find_data_folders() -> list[Path]:
    """Return FlightGear's data folders: $FG_ROOT, then those that it downloaded, newest first, then installed ones."""
    downloaded = [data for folder in _download_folders() for data in sorted(folder.glob("fgdata_*"), reverse=True)]
    installed = list(map(Path, _INSTALLED_DATA))
    for programs in _from_environment("PROGRAMFILES"):
        installed += sorted(programs.glob("FlightGear*/data"), reverse=True)
    return _holding(AIRPORTS_FILE, [*_from_environment("FG_ROOT"), *downloaded, *installed])


def find_scenery_folders() -> list[Path]:
    """Return FlightGear's own scenery folders that hold terrain, in the order that it reads them: TerraSync first."""
    terrasync = [folder / "TerraSync" for folder in _download_folders()]
    return _holding("Terrain", [*terrasync, *(folder / "Scenery" for folder in find_data_folders())])


def _download_folders() -> list[Path]:
    return [*_from_environment("FG_HOME"), *(Path.home() / name for name in _DOWNLOADS)]


def _from_environment(variable: str) -> list[Path]:
    return [Path(value).absolute()] if (value := os.environ.get(variable)) else []


def _holding(member: str, folders: Iterable[Path]) -> list[Path]:
    # Unlike pathlib's, this test does not raise for a folder that may not be entered.
    return [folder for folder in dict.fromkeys(folders) if os.path.exists(folder / member)]  # noqa: PTH110

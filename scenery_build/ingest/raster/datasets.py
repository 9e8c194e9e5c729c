"""Which files are rasters."""

import os
import re
from pathlib import Path

from scenery_build.errors import InputError
from scenery_build.ingest.paths import InputFile

_SUFFIXES = frozenset(
    {".tif", ".tiff", ".hgt", ".dt0", ".dt1", ".dt2", ".bil", ".dem", ".img", ".asc", ".flt", ".nc", ".grd", ".bt"}
)
# The quality layers that ASTER, ALOS, Copernicus and WorldCover put beside their data.
_AUXILIARY = re.compile(r"_(num|msk|stk|edm|flm|hem|wbm|ql|inputquality)\.\w+$|_ql_\w+\.\w+$", re.IGNORECASE)


def raster_datasets(files: list[InputFile]) -> list[tuple[InputFile, ...]]:
    """A VRT counts only if it is named: in a folder, its parts are found by themselves."""
    return [
        (file, *_parts_of(file))
        for file in files
        if file.named or (file.suffix in _SUFFIXES and not _AUXILIARY.search(file.name))
    ]


def _parts_of(file: InputFile) -> list[InputFile]:
    if file.suffix not in (".vrt", ".adf") or not file.is_plain:
        return []
    from scenery_build.ingest.raster.files import open_raster  # GDAL is slow to load.

    try:
        with open_raster(file) as dataset:
            return [InputFile(path) for path in map(Path, dataset.files) if os.path.isfile(path)]  # noqa: PTH113
    except InputError:
        return []  # It is reported when it is read.

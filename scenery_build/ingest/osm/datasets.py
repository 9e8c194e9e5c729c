"""Which files are OSM data, and which of them are read together."""

import re

from scenery_build.ingest.paths import InputFile

_FORMATS = (".pbf", ".osm", ".o5m")
# Geofabrik's shapefiles that the rules can use: the names of today's editions, and then of the old ones.
_THEME = re.compile(
    r"(gis[._]osm_(roads|railways|waterways|water_a|landuse_a|natural_a|buildings_a)(_free)?(_\d+)?"
    r"|roads|railways|waterways|landuse|natural|buildings)\.shp"
)


def osm_datasets(files: list[InputFile]) -> list[tuple[InputFile, ...]]:
    """Each extract with the changes that are named after it; with all the changes, if it is the only one."""
    wanted = [file for file in files if file.named or file.suffix in (*_FORMATS, ".osc") or _is_theme(file)]
    if sum(not is_change(file) for file in wanted) == 1:
        return [tuple(sorted(wanted, key=is_change))]
    datasets: list[list[InputFile]] = []
    for file in wanted:
        if is_change(file) and datasets and datasets[-1][0].named:
            datasets[-1].append(file)
        else:
            datasets.append([file])  # a change with no extract is refused when it is read
    return list(map(tuple, datasets))


def is_change(file: InputFile) -> bool:
    """Whether its name ends in .osc, packed or not."""
    return file.suffix == ".osc"


def _is_theme(file: InputFile) -> bool:
    return _THEME.fullmatch(file.name.lower()) is not None

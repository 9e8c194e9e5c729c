"""The text of a new, commented project file."""

import json
import re
from collections.abc import Iterable, Mapping

from scenery_build.geometry.grid import WORLD, Area
from scenery_build.runtime.files import shipped
from scenery_build.runtime.flightgear import find_data_folders, find_scenery_folders

_AREA_HEADER = "\n[area]\n"
_MATCH_EXAMPLE = re.compile(r"^#match = .*\n", re.MULTILINE)
_DATA_EXAMPLE = re.compile(r"^#flightgear_data = .*\n", re.MULTILINE)


def project_text(area: Area | None, sources: Iterable[Mapping[str, object]] = ()) -> str:
    """The template with the area and sources filled in, and FlightGear's folders if this machine has them."""
    template = shipped("configs/scenery.toml").read_text(encoding="utf-8")
    text = template.replace(_AREA_HEADER, _AREA_HEADER + _assignments(_area_table(area or Area())))
    if scenery := [folder.as_posix() for folder in find_scenery_folders()]:
        text = _MATCH_EXAMPLE.sub(lambda _: _assignments({"match": scenery}), text)
    if data := find_data_folders():
        text = _DATA_EXAMPLE.sub(lambda _: _assignments({"flightgear_data": data[0].as_posix()}), text)
    return text + "".join(f"\n[[source]]\n{_assignments(source)}" for source in sources)


def _area_table(area: Area) -> dict[str, object]:
    table: dict[str, object] = {"quads": [quad.name for quad in area.quads]} if area.quads else {}
    for box in area.boxes:
        table |= {"world": True} if box == WORLD else {"bounds": box.sides()}
    return table


def _assignments(table: Mapping[str, object]) -> str:
    """TOML spells strings, numbers, booleans and their lists as JSON does."""
    return "".join(
        f"{key} = {json.dumps(value, ensure_ascii=False, indent=4 if key == 'paths' else None)}\n"
        for key, value in table.items()
    )

"""The material names that FlightGear draws, and a map colour for each."""

import functools
import itertools
import re
import tomllib

from scenery_build.runtime.files import shipped

Colour = tuple[int, int, int]
UNKNOWN_COLOUR: Colour = (255, 0, 255)
# FlightGear 2020.3 draws these blank white in winter, so another is written in their place.
STAND_INS = {"Cemetery": "Greenspace"}


@functools.cache
def known_materials() -> frozenset[str]:
    """Their names, as FlightGear spells them."""
    return frozenset(_colours())


def material_colour(name: str) -> Colour:
    """Red, green and blue, from 0 to 255. Magenta for a name that FlightGear does not know."""
    return _colours().get(name, UNKNOWN_COLOUR)


@functools.cache
def _colours() -> dict[str, Colour]:
    colours: dict[str, Colour] = {}
    for group in tomllib.loads(shipped("configs/materials.toml").read_text("utf-8")).values():
        for code, patterns in group.items():
            red, green, blue = bytes.fromhex(code.removeprefix("#"))
            colours.update((name, (red, green, blue)) for pattern in patterns for name in _expanded(pattern))
    return colours


def _expanded(pattern: str) -> list[str]:
    choices = (piece.split(",") for piece in re.split("[{}]", pattern))
    return ["".join(pieces) for pieces in itertools.product(*choices)]

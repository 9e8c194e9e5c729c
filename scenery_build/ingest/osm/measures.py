"""Numbers as mappers write them."""

import re

from scenery_build.geometry.geodesy import FOOT_M

_NUMBER = re.compile(r"[-+]?\d{1,9}(?:[.,]\d+)?")
_METRES = re.compile(r"(\d{1,9}(?:[.,]\d+)?) *(?:m|met(?:er|re)s?)?")
_FEET = re.compile(r"(\d{1,9}(?:[.,]\d+)?) *(?:ft|feet|foot|')\.?(?: *(\d{1,9}(?:\.\d+)?) *(?:\"|''|in))?")


def parse_number(text: str) -> float | None:
    """Such as -1, 2.5 or 2,5. None for anything else."""
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text := text.strip()) else None


def parse_length_m(text: str) -> float | None:
    """Such as 7.5, 7,5, 7 m, 20 ft or 20'6". None for anything else."""
    text = text.strip().lower()
    if match := _METRES.fullmatch(text):
        return parse_number(match[1])
    if match := _FEET.fullmatch(text):
        return round((float(match[1].replace(",", ".")) + float(match[2] or 0) / 12) * FOOT_M, 3)
    return None

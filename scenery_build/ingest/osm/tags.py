"""From tags to rules, and from rules to features."""

import functools
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

import numpy as np
import shapely

from scenery_build.geometry.arrays import Geometries
from scenery_build.geometry.geodesy import FOOT_M
from scenery_build.ingest import shapes
from scenery_build.model.features import Features
from scenery_build.settings.rules import AreaRule, LineRule, Rule, Rules

TagOf = Callable[[str], str | None]
AnyRule = TypeVar("AnyRule", bound=Rule)

_NO = frozenset({None, "", "no", "false", "0"})
_METRES = re.compile(r"(\d+(?:[.,]\d+)?) *(?:m|met(?:er|re)s?)?")
_FEET = re.compile(r"(\d+(?:[.,]\d+)?) *(?:ft|feet|foot|')\.?(?: *(\d+(?:\.\d+)?) *(?:\"|''|in))?")


class Attributes(NamedTuple):
    """The columns of `Features` that tags give."""

    layer: str
    key: str
    name: str
    material: str
    rank: int
    width_m: float
    off_ground: bool


class Classifier:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self.line_tags, self.area_tags = _pairs(rules.lines), _pairs(rules.areas)
        self._keys = sorted({key for key, _ in self.line_tags + self.area_tags})
        self._matches = functools.lru_cache(2**16)(self._first_matches)

    def rules_for(self, tag: TagOf) -> tuple[LineRule | None, AreaRule | None]:
        return self._matches(*map(tag, self._keys))

    def _first_matches(self, *values: str | None) -> tuple[LineRule | None, AreaRule | None]:
        tags = dict(zip(self._keys, values, strict=True))

        def first(rules: Sequence[AnyRule]) -> AnyRule | None:
            return next((rule for rule in rules if any(tags[key] in rule.tags[key] for key in rule.tags)), None)

        return first(self._rules.lines), first(self._rules.areas)


def line_attributes(rule: LineRule, key: str, tag: TagOf) -> Attributes:
    width_m = rule.width_m
    if rule.width_range_m and (text := tag("width")):
        tagged_m = parse_width_m(text)
        if tagged_m and rule.width_range_m[0] <= tagged_m <= rule.width_range_m[1]:
            width_m = tagged_m
    off_ground = tag("bridge") not in _NO or tag("tunnel") not in _NO
    # A taxiway's signs show its letter.
    name = (rule.layer == "taxiway" and tag("ref")) or tag("name") or ""
    return Attributes(rule.layer, key, name, rule.material, rule.rank, width_m, off_ground)


def area_attributes(rule: AreaRule, key: str, tag: TagOf) -> Attributes:
    hidden = tag("tunnel") not in _NO or tag("covered") == "yes" or tag("location") in ("underground", "roof")
    return Attributes(rule.layer, key, tag("name") or "", rule.material, rule.rank, 0.0, hidden)


def features_of(geometry: Geometries, rows: Sequence[Attributes]) -> Features:
    """What reaches past 180 degrees is cut there, and its further pieces get keys such as way/7#2."""
    features = Features.of(geometry, **dict(zip(Attributes._fields, zip(*rows, strict=True), strict=False)))
    over = (np.abs(shapely.bounds(geometry)) > 180).any(axis=1)
    parts = [features[~over]]
    for index in np.flatnonzero(over):
        pieces, _ = shapes.on_globe(geometry[[index]], shapely.get_dimensions(geometry[index]))
        copies = features[np.full(len(pieces), index)]
        copies.key[1:] += [f"#{number}" for number in range(2, len(pieces) + 1)]
        parts.append(replace(copies, geometry=pieces))
    return Features.joined(parts)


def parse_width_m(text: str) -> float | None:
    """Such as 7.5, 7,5, 7 m, 20 ft or 20'6". None for anything else."""
    text = text.strip().lower()
    if match := _METRES.fullmatch(text):
        return float(match[1].replace(",", "."))
    if match := _FEET.fullmatch(text):
        return round((float(match[1].replace(",", ".")) + float(match[2] or 0) / 12) * FOOT_M, 3)
    return None


def _pairs(rules: Sequence[Rule]) -> list[tuple[str, str]]:
    return sorted({(key, value) for rule in rules for key, values in rule.tags.items() for value in values})

"""From tags to layers and attributes. Objects with the same tags, as most buildings have, are looked at once."""

import functools
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import replace
from enum import IntEnum
from typing import NamedTuple, TypeVar

import numpy as np
import shapely

from scenery_build.geometry.arrays import Array, Bools, Geometries, Ints
from scenery_build.ingest import shapes
from scenery_build.ingest.osm.measures import parse_length_m, parse_number
from scenery_build.model.features import Features, attribute_column
from scenery_build.model.layers import EMPTY_VALUES, AttributeValue, Layer
from scenery_build.settings.rules import ANY_VALUE, Rule, Rules, TagChoices

Tags = tuple[tuple[str, str], ...]
_Value = TypeVar("_Value", bound=Hashable)

_REMEMBERED = 2**16
_NO = frozenset({"", "no", "false", "0"})


class OsmShape(IntEnum):
    """By its number of dimensions."""

    POINT = 0
    LINE = 1
    AREA = 2


class TagTable(NamedTuple):
    """The tags of many objects."""

    distinct: list[Tags]  # with only the keys that the rules ask about
    row: Ints  # of each object in `distinct`
    name: Array  # of each object

    @classmethod
    def of(cls, tags: Iterable[_Value], names: list[str], parse: Callable[[_Value], Tags]) -> "TagTable":
        """`tags` has a value for each object, and `parse` is called once for each distinct one."""
        tags = list(tags)
        row_of = {value: row for row, value in enumerate(dict.fromkeys(tags))}
        rows = np.fromiter(map(row_of.__getitem__, tags), np.int64, len(tags))
        return cls(list(map(parse, row_of)), rows, np.array(names, object))

    def having(self, key: str, value: str) -> Bools:
        """For each object, whether it has this tag."""
        found: Bools = np.array([(key, value) in tags for tags in self.distinct], bool)[self.row]
        return found

    def having_any(self, keys: set[str]) -> Bools:
        """For each object, whether it has a tag with one of these keys."""
        found: Bools = np.array([not keys.isdisjoint(dict(tags)) for tags in self.distinct], bool)[self.row]
        return found


class LayerSelection(NamedTuple):
    """The objects of a `TagTable` that belong in one layer."""

    layer: Layer
    objects: Ints  # rising
    attributes: dict[str, Array]  # a value for each of them

    def take(self, rows: Ints | Bools) -> "LayerSelection":
        """Those at these places in `objects`."""
        attributes = {name: column[rows] for name, column in self.attributes.items()}
        return LayerSelection(self.layer, self.objects[rows], attributes)

    def features(self, geometry: Geometries, keys: list[str], versions: Ints | int = 0) -> Features:
        """What is empty is left out. What reaches past 180 degrees is cut there, with keys such as way/7#2."""
        features = Features.of(geometry, self.layer.value, keys, **self.attributes | {"version": versions})
        reach_deg = np.abs(shapely.bounds(geometry)).max(axis=1, initial=0)
        parts = [features[reach_deg <= 180]]
        for index in np.flatnonzero(reach_deg > 180):
            pieces, _ = shapes.on_globe(geometry[[index]], shapely.get_dimensions(geometry[index]))
            copies = features[np.full(len(pieces), index)]
            copies.key[1:] += [f"#{number}" for number in range(2, len(pieces) + 1)]
            parts.append(replace(copies, geometry=pieces))
        return Features.joined(parts)


class TagClassifier:
    def __init__(self, rules: Rules) -> None:
        self.rules = {OsmShape.POINT: rules.points, OsmShape.LINE: rules.lines, OsmShape.AREA: rules.areas}
        self._attribute_tags = rules.attributes
        self._rules_of_key: dict[tuple[OsmShape, str], list[int]] = defaultdict(list)
        self._rule_keys: set[str] = set()
        for shape, own in self.rules.items():
            for number, rule in enumerate(own):
                self._rule_keys.update(rule.tags, rule.also, rule.unless)
                for key in rule.tags:
                    self._rules_of_key[shape, key].append(number)
        self.point_keys = {key for shape, key in self._rules_of_key if shape == OsmShape.POINT}
        # All that is asked about, but for the name.
        self.keys = self._rule_keys.union(["area", "type"], *rules.attributes.values())
        self._matches = functools.lru_cache(_REMEMBERED)(self._match)
        self._rules_for = functools.lru_cache(_REMEMBERED)(self._find_rules)
        self._readings_of = functools.lru_cache(_REMEMBERED)(self._read_tag)

    def select(self, shape: OsmShape, table: TagTable) -> Iterator[LayerSelection]:
        """For each layer that any of the objects belongs in, if it has this shape."""
        by_layer: dict[Layer, dict[int, dict[str, AttributeValue]]] = defaultdict(dict)
        for row, tags in enumerate(table.distinct):
            for layer, values in self._matches(shape, tags):
                by_layer[layer][row] = values
        for layer, found in sorted(by_layer.items()):
            place = np.full(len(table.distinct), -1)
            place[list(found)] = np.arange(len(found))
            objects = np.flatnonzero(place[table.row] >= 0)
            places, attributes = place[table.row[objects]], {}
            for name in sorted(set().union(*found.values())):
                column = [values.get(name, EMPTY_VALUES[name]) for values in found.values()]
                attributes[name] = attribute_column(name, len(found), column)[places]
            name_given = attributes.get("name", "")
            attributes["name"] = np.where(name_given != "", name_given, table.name[objects])
            yield LayerSelection(layer, objects, attributes)

    def _match(self, shape: OsmShape, tags: Tags) -> list[tuple[Layer, dict[str, AttributeValue]]]:
        rules = self._rules_for(shape, tuple(tag for tag in tags if tag[0] in self._rule_keys))
        # The first key of an attribute comes last, and so wins.
        readings = (
            sorted((reading for tag in tags for reading in self._readings_of(tag)), reverse=True) if rules else []
        )
        tagged = {name: value for _, name, value in readings}
        return [(rule.layer, _attributes(rule, kind, tagged)) for rule, kind in rules]

    def _find_rules(self, shape: OsmShape, pairs: Tags) -> list[tuple[Rule, str]]:
        """Each with the kind that it gives."""
        tags, found = dict(pairs), {}
        for number in sorted({number for key in tags for number in self._rules_of_key.get((shape, key), ())}):
            rule = self.rules[shape][number]
            kinds = _values_among(tags, rule.tags)
            if not kinds or rule.rivals in found or _values_among(tags, rule.unless):
                continue
            if len(_values_among(tags, rule.also)) == len(rule.also):
                found[rule.rivals] = rule, rule.kind or kinds[0]
        return list(found.values())

    def _read_tag(self, tag: tuple[str, str]) -> list[tuple[int, str, AttributeValue]]:
        """For each attribute that it sets: its key's place among that attribute's, the attribute, and the value."""
        key, text = tag
        return [
            (list(keys).index(key), name, value)
            for name, keys in self._attribute_tags.items()
            if key in keys and (value := _read(name, keys, key, text)) is not None
        ]


def _attributes(rule: Rule, kind: str, tagged: dict[str, AttributeValue]) -> dict[str, AttributeValue]:
    values: dict[str, AttributeValue] = {**tagged, "kind": kind, "material": rule.material, "rank": rule.rank}
    width_m, limits_m = values.get("width_m"), rule.width_range_m
    if not (isinstance(width_m, float) and limits_m and limits_m[0] <= width_m <= limits_m[1]):
        values["width_m"] = rule.width_m
    if rule.layer in (Layer.TAXIWAY, Layer.TAXILANE):
        values["name"] = values.get("ref", "")  # its signs show its letter
    return {name: values[name] for name in values.keys() & rule.layer.attributes}


def _values_among(tags: Mapping[str, str], choices: TagChoices) -> list[str]:
    return [
        value
        for key, values in choices.items()
        if (value := tags.get(key)) is not None and (value in values or (ANY_VALUE in values and value not in _NO))
    ]


def _read(name: str, keys: TagChoices | tuple[str, ...], key: str, text: str) -> AttributeValue | None:
    """None if the tag says nothing."""
    if isinstance(keys, dict):
        return bool(_values_among({key: text}, keys)) or None
    if isinstance(EMPTY_VALUES[name], str):
        return text or None
    number = parse_length_m(text) if name.endswith("_m") else parse_number(text)
    return number if number is None or isinstance(EMPTY_VALUES[name], float) else round(number)

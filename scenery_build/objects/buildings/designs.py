"""Chooses each block's height, roof and textures: from its tags where it has them, and else by its kind and size."""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, get_args

import numpy as np
import shapely

from scenery_build.geometry.arrays import Array, Bools, Floats, Ints, offsets_of
from scenery_build.geometry.tables import rows_of
from scenery_build.model.features import Features
from scenery_build.objects.buildings.blocks import Blocks
from scenery_build.objects.buildings.heights import TaggedHeights
from scenery_build.objects.buildings.plans import Plans
from scenery_build.objects.buildings.sources import BuildingSources
from scenery_build.settings.buildings import AtlasStrip, BuildingKind, BuildingTable, RoofShape

ROOF_SHAPES: tuple[RoofShape, ...] = get_args(RoofShape)
FLAT, GABLED, HIPPED, PYRAMID = range(len(ROOF_SHAPES))
# From this height a building has its kind's `tall_walls`, and a flat roof unless it is tagged.
TALL_M = 15.0
LOWEST_WALL_M = 2.2
CANOPY_THICKNESS_M = 0.5
_TALLEST_GUESSED_ROOF_M = 5.5
_LOWEST_PITCHED_ROOF_M = 0.4
# One ridge does not suit an outline that fills less of its box than this.
_LEAST_PITCHED_FILL = 0.55


class Designs(NamedTuple):
    """Heights are metres above the building's floor."""

    base_m: Floats  # of the underside; 0 for what stands on the ground
    eave_m: Floats
    roof_m: Floats  # from the eaves to the top; 0 if it is flat
    roof_shape: Ints  # an index in ROOF_SHAPES
    wall: Ints  # an index in the table's walls
    painted_storeys: Floats  # on that wall's strip; 0 if it has no windows
    roofing: Ints  # an index in its roofings
    open_sided: Bools


def design_blocks(
    sources: BuildingSources, area_m2: Floats, tagged: TaggedHeights, blocks: Blocks, plans: Plans, span_m: Floats
) -> Designs:
    """Return a design for each block, whose roof spans `span_m`. Areas and tags have a row for each feature."""
    features, building, table = sources.features, sources.building, sources.table
    kinds, whole = list(table.kinds.values()), building[blocks.feature]
    kind = _kinds(features, building, area_m2, table)[blocks.feature]
    # A building's id gives it a byte for each choice, so its parts match and no neighbour's edit changes it.
    seeds = np.array([zlib.crc32(key.encode()) for key in features.key[whole]], "<u4").view(np.uint8).reshape(-1, 4)
    top_m, eave_m, roof_m, base_m = rows_of(tagged, blocks.feature)
    carries_parts = np.isfinite(blocks.ceiling_m) & np.isnan(top_m) & np.isnan(eave_m)
    eave_m[carries_parts] = blocks.ceiling_m[carries_parts]
    for number in np.unique(kind):
        own = (kind == number) & np.isnan(eave_m)
        eave_m[own] = base_m[own] + _stepped(kinds[number].wall_heights, area_m2[whole[own]])
    has_top = ~np.isnan(top_m)
    is_tall = np.where(has_top, top_m, eave_m) >= TALL_M

    may_pitch = blocks.is_whole & ~is_tall & (plans.fill >= _LEAST_PITCHED_FILL)
    may_pitch &= span_m <= np.array([each.widest_pitched_m for each in kinds])[kind]
    may_pitch &= shapely.get_num_interior_rings(blocks.outline) == 0
    usual = np.where(may_pitch, _pick(kinds, "roofs", ROOF_SHAPES, kind, seeds[:, 0]), FLAT)
    named = {tag: ROOF_SHAPES.index(shape) for shape, tags in table.roof_shapes.items() for tag in tags}
    shape = _looked_up(named, features.roof_shape[blocks.feature], usual)

    rise_m = span_m / 2 * np.tan(np.radians([each.pitch_deg for each in kinds]))[kind]
    room_m = np.where(has_top, top_m - base_m, np.inf)
    guessed_m = np.minimum(np.minimum(rise_m, _TALLEST_GUESSED_ROOF_M), room_m - LOWEST_WALL_M)
    roof_m = np.where(np.isnan(roof_m), guessed_m, np.minimum(roof_m, room_m))
    is_flat = (shape == FLAT) | (roof_m < _LOWEST_PITCHED_ROOF_M) | carries_parts
    shape[is_flat], roof_m[is_flat] = FLAT, 0
    eave_m = np.where(has_top, top_m - roof_m, eave_m)
    # A part that is all roof needs some thickness if its roof is drawn flat.
    eave_m = np.where(is_flat & (eave_m <= base_m), base_m + CANOPY_THICKNESS_M, eave_m)

    open_sided = np.array([each.open_sided for each in kinds])[kind]
    base_m = np.where(open_sided, np.maximum(base_m, eave_m - CANOPY_THICKNESS_M), base_m)
    wall, tall_wall = (_pick(kinds, name, table.walls, kind, seeds[:, 1]) for name in ("walls", "tall_walls"))
    tiles, felt = (_pick(kinds, name, table.roofings, kind, seeds[:, 2]) for name in ("roofings", "flat_roofings"))
    wall = np.where(is_tall, tall_wall, _looked_up(_by_tag(table.walls), features.wall_material[blocks.feature], wall))
    roofing = np.where(is_flat, felt, tiles)
    for tags in (features.roof_material, features.roof_colour):
        roofing = _looked_up(_by_tag(table.roofings), tags[blocks.feature], roofing)
    painted = np.array([strip.storeys for strip in table.walls.values()], np.float64)[wall]
    return Designs(base_m, eave_m, roof_m, shape, wall, painted, roofing, open_sided)


def _kinds(features: Features, building: Ints, area_m2: Floats, table: BuildingTable) -> Ints:
    """Each feature's index in the table's kinds. A part whose tag names none has its building's."""
    names = list(table.kinds)
    named = _by_tag(table.kinds)
    by_area = _stepped([(least_m2, names.index(name)) for least_m2, name in table.kind_by_area], area_m2)
    own = _looked_up(named, features.kind, _looked_up(named, features.use, np.full(len(features), -1)))
    return np.where(own >= 0, own, np.where(own >= 0, own, by_area)[building]).astype(np.int64)


def _by_tag(entries: Mapping[str, BuildingKind | AtlasStrip]) -> dict[str, int]:
    """The index of the last entry that has each tag."""
    return {tag: number for number, entry in enumerate(entries.values()) for tag in entry.tags}


def _looked_up(numbers: dict[str, int], tags: Array, otherwise: Array) -> Ints:
    return np.fromiter(map(numbers.get, tags, otherwise.tolist()), np.int64, len(tags))


def _stepped(steps: Iterable[tuple[float, float]], area_m2: Floats) -> Floats:
    """The value of the last step that each area has reached, or else of the first."""
    starts_m2, values = np.array(sorted(steps)).T
    return np.asarray(values[np.maximum(np.searchsorted(starts_m2, area_m2, side="right") - 1, 0)])


def _pick(kinds: Sequence[BuildingKind], field: str, names: Iterable[str], kind: Ints, seed: Ints) -> Ints:
    """One of the choices that each row's kind has in a field, as an index in `names`."""
    number = {name: index for index, name in enumerate(names)}
    choices = [getattr(each, field) for each in kinds]
    counts = np.array(list(map(len, choices)))
    numbers = np.array([number[name] for own in choices for name in own])
    return np.asarray(numbers[offsets_of(counts)[kind] + seed % counts[kind]])

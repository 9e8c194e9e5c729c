"""Power lines and cableways: a support at each point of the line, and wires that sag from one to the next."""

from typing import NamedTuple

import numpy as np
import shapely

from scenery_build.airports.models import model_size_m
from scenery_build.geometry.arrays import Bools, Floats, Ints, offsets_of, row_of_each
from scenery_build.geometry.grid import Box
from scenery_build.geometry.nearness import left_of, offsets_m
from scenery_build.geometry.thinning import stations
from scenery_build.model.features import Features, Layer
from scenery_build.model.objects import BucketObjects
from scenery_build.objects.ground import MeshGround
from scenery_build.objects.structures.solids import bands, moved
from scenery_build.settings.fixtures import FixtureTable
from scenery_build.settings.structures import CableRules
from scenery_build.simplify.lines import distinct_points, place_keys

_PIECE_M, _FEWEST_PIECES, _MOST_PIECES = 55.0, 2, 16
# Where the mesh has a hump between two supports, a wire keeps this far above it.
_CLEAR_M = 3.0
_DEEPEST_SAG_M = 40.0


class Spans(NamedTuple):
    """Cables from one support to the next."""

    ends: Floats  # [span, start or stop]: longitude and latitude
    line: Ints  # the row of its cable among the features
    point: Ints  # the number of its start along that cable


class Wires(NamedTuple):
    """Each wire of each span."""

    ends: Floats  # [wire, start or stop]: longitude and latitude of the support
    arms_m: Floats  # [wire, start or stop]: east, north and up from the support's foot
    # The DEM under each support, for a span that leaves the bucket: the neighbour can read that too. Else NaN.
    dem_m: Floats


class CableSources(NamedTuple):
    wires: Wires
    spans: int
    rules: CableRules


def spans_of(cables: Features) -> Spans:
    """In the order of the cables, and along each."""
    lonlat, line = distinct_points(cables)
    starts = np.flatnonzero(line[1:] == line[:-1])
    point = starts - np.searchsorted(line, line[starts])
    return Spans(np.stack([lonlat[starts], lonlat[starts + 1]], axis=1), line[starts], point)


def span_lengths_m(ends: Floats) -> Floats:
    """In plan, of spans or wires given as [span, start or stop] in degrees."""
    return np.asarray(np.hypot(*offsets_m(ends[:, 0], ends[:, 1]).T))


def with_supports(mapped: Features, cables: Features, spans: Spans, table: FixtureTable) -> Features:
    """The mapped obstacles with a support at each end of a span, which keeps the id and height of one mapped there."""
    ends = spans.ends.reshape(-1, 2)
    places, first = np.unique(place_keys(ends), return_index=True)
    line, point = spans.line[first // 2], spans.point[first // 2] + first % 2
    keys = np.array([f"{key}:{number}" for key, number in zip(cables.key[line], point.tolist(), strict=True)], object)
    kinds, height_m = [table.cables[kind] for kind in cables.kind[line]], np.full(len(places), np.nan)

    mapped_places = place_keys(shapely.get_coordinates(shapely.centroid(mapped.geometry)))
    carries = np.isin(mapped_places, places)
    support = np.searchsorted(places, mapped_places[carries])
    keys[support], height_m[support] = mapped.key[carries], mapped.height_m[carries]
    supports = Features.of(shapely.points(ends[first]), Layer.OBSTACLE, keys, kind=kinds, height_m=height_m)
    return Features.joined([mapped[~carries], supports])


def support_headings_deg(spans: Spans, support: Ints, count: int) -> Floats:
    """Of each of `count` sites, along the cables that it carries; 0 if none. `support` has each span's two sites."""
    east, north = offsets_m(spans.ends[:, 0], spans.ends[:, 1]).T
    # Doubled angles average lines without regard to the way that each is drawn.
    doubled = np.repeat(2 * np.arctan2(east, north), 2)
    sums = (np.bincount(support.ravel(), part(doubled), count) for part in (np.sin, np.cos))
    return np.asarray(np.degrees(np.arctan2(*sums)) / 2)


def wires_of(
    spans: Spans, model: list[str], heading_deg: Floats, height_m: Floats, dem_m: Floats, table: FixtureTable
) -> Wires:
    """Hung where each span's own `model` says. The other arguments describe its two supports, [span, start or stop]."""
    shares = {name: np.reshape(table.models[name].wires, (-1, 2)) for name in set(model)}
    hangers = [shares[name] for name in model]
    span = row_of_each(offsets_of(np.array([len(some) for some in hangers], np.int64)))
    right_m, up_m = np.concatenate([np.empty((0, 2)), *hangers]).T
    own_height_m = {name: model_size_m(table.models[name])[1] for name in shares}
    scale = np.nan_to_num(height_m / np.array([own_height_m[name] for name in model])[:, None], nan=1.0)[span]

    forward = np.stack([np.sin(np.radians(heading_deg)), np.cos(np.radians(heading_deg))], axis=-1)
    along = offsets_m(spans.ends[:, 0], spans.ends[:, 1])[:, None]
    right = -left_of(np.where((forward * along).sum(axis=-1, keepdims=True) < 0, -forward, forward))
    arms_m = np.dstack([right[span] * (right_m[:, None] * scale)[..., None], up_m[:, None] * scale])
    return Wires(spans.ends[span], arms_m, dem_m[span])


def shares_within(ends: Floats, box: Box) -> tuple[Floats, Bools]:
    """The shares of the way along each segment at which it enters and leaves a box, and whether it does."""
    start, step = ends[:, 0], ends[:, 1] - ends[:, 0]
    # A segment along an axis is inside all the way or none of it; the south and west edges are the box's own.
    step = np.where(step == 0, 1e-300, step)
    to_low, to_high = (box[:2] - start) / step, (box[2:] - start) / step
    enters = np.clip(np.minimum(to_low, to_high).max(axis=1), 0, 1)
    leaves = np.clip(np.maximum(to_low, to_high).min(axis=1), 0, 1)
    return np.column_stack([enters, leaves]), enters < leaves


def build_cables(sources: CableSources, ground: MeshGround) -> BucketObjects:
    """This bucket's share of each wire, as an upright band that shows from both sides."""
    wires, rules = sources.wires, sources.rules
    within, _ = shares_within(wires.ends, ground.bucket.box)
    mesh_m = ground.heights_m(*wires.ends.reshape(-1, 2).T).reshape(-1, 2)
    # Where a wire is cut at the border it hangs as if both supports stood on the DEM, as it does in the neighbour.
    dem_m = np.where(np.isnan(wires.dem_m), mesh_m, wires.dem_m)
    foot_m = np.where(within == (0, 1), mesh_m, dem_m[:, :1] + within * np.diff(dem_m))

    length_m = span_lengths_m(wires.ends)
    pieces = np.clip(np.ceil(length_m / _PIECE_M), _FEWEST_PIECES, _MOST_PIECES).astype(np.int64)
    cuts = np.stack([within, foot_m], axis=-1)
    along, wire = stations(cuts[:, 0], cuts[:, 1], pieces)
    share, foot_m = along[:, :1], along[:, 1]
    lonlat, arms_m = (pair[wire, 0] * (1 - share) + pair[wire, 1] * share for pair in (wires.ends, wires.arms_m))
    sag_m = np.minimum(rules.sag * length_m, _DEEPEST_SAG_M)[wire] * (4 * share * (1 - share))[:, 0]
    height_m = np.maximum(
        foot_m + arms_m[:, 2] - sag_m, ground.heights_m(*lonlat.T) + np.minimum(arms_m[:, 2], _CLEAR_M)
    )
    points = moved(np.column_stack([lonlat, height_m]), arms_m[:, :2])
    part = bands("cables", rules.material, points, wire, rules.thickness_m)
    return BucketObjects(solids=(part,), counts={"cable spans": sources.spans})

"""Ways as lines and areas, many at a time."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import shapely

from scenery_build.geometry.arrays import Bools, Floats, Ints, offsets_of, row_of_each, rows_between
from scenery_build.ingest import shapes
from scenery_build.ingest.osm.tags import LayerSelection
from scenery_build.ingest.report import Notes
from scenery_build.model.features import Features
from scenery_build.model.sources import Repair


class WayNodes(NamedTuple):
    offsets: Ints  # of each way's nodes
    ids: Ints
    points: Floats  # (n, 2) degrees; NaN where the file lacks the node


class WayStretches(NamedTuple):
    """The runs of a way's nodes that the file has, with no point twice in a row. A whole way is one, or none."""

    way: Ints  # rising
    first_node: Ints  # its place in the way
    offsets: Ints
    points: Floats

    @classmethod
    def of(cls, nodes: WayNodes) -> "WayStretches":
        """Those with at least two points."""
        way, is_known = row_of_each(nodes.offsets), ~np.isnan(nodes.points[:, 0])
        follows = np.zeros(len(way), bool)
        follows[1:] = is_known[:-1] & (way[1:] == way[:-1])
        is_first, is_kept = is_known & ~follows, is_known.copy()
        lon, lat = nodes.points.T
        is_kept[1:] &= ~follows[1:] | (lon[1:] != lon[:-1]) | (lat[1:] != lat[:-1])
        firsts = np.flatnonzero(is_first)
        offsets = np.append(np.flatnonzero(is_first[is_kept]), is_kept.sum())
        every = cls(way[firsts], firsts - nodes.offsets[way[firsts]], offsets, nodes.points[is_kept])
        return every.take(np.flatnonzero(np.diff(offsets) > 1))

    def take(self, rows: Ints) -> "WayStretches":
        """Those at these places."""
        starts, stops = self.offsets[rows], self.offsets[rows + 1]
        offsets, places = offsets_of(stops - starts), rows_between(starts, stops)[1]
        return WayStretches(self.way[rows], self.first_node[rows], offsets, self.points.take(places, axis=0))

    def are_rings(self) -> Bools:
        """For each, whether it closes around three points or more."""
        closes = (self.points[self.offsets[:-1]] == self.points[self.offsets[1:] - 1]).all(axis=1)
        return np.asarray(closes & (np.diff(self.offsets) >= 4))


class WayShapes:
    """Some of a file's ways. One that is given no nodes, since nothing needs them, counts as whole."""

    def __init__(self, nodes: WayNodes, versions: Ints, keys_of: Callable[[Ints], list[str]], notes: Notes) -> None:
        """`keys_of` gives the keys of the ways at some places."""
        self._versions, self._keys_of, self._notes = versions, keys_of, notes
        self._stretches, count = WayStretches.of(nodes), len(versions)
        self.is_whole = np.diff(offsets_of(np.isnan(nodes.points[:, 0]).astype(np.int64))[nodes.offsets]) == 0
        self._has_length = np.bincount(self._stretches.way, minlength=count) > 0
        self.is_ring = np.zeros(count, bool)
        self.is_ring[self._stretches.way] = self._stretches.are_rings() & self.is_whole[self._stretches.way]
        ids = np.append(nodes.ids, 0)
        self.is_closed = (ids[nodes.offsets[:-1]] == ids[nodes.offsets[1:] - 1]) & (np.diff(nodes.offsets) > 0)

    def whole_lines(self, wanted: Bools) -> Iterator[tuple[int, Floats]]:
        """The place and the points of each wanted way that the file has all of."""
        lines = self._stretches.take(np.flatnonzero((wanted & self.is_whole)[self._stretches.way]))
        return zip(lines.way.tolist(), np.split(lines.points, lines.offsets[1:-1]), strict=False)

    def lines(self, selection: LayerSelection) -> Features:
        """A feature for each stretch; one that starts at a way's fourth node has a key such as way/7+3."""
        ways = selection.objects
        self._report(ways[~(self.is_whole & self._has_length)[ways]], "no-length", "cut-way")
        lines = self._stretches.take(np.flatnonzero(np.isin(self._stretches.way, ways)))
        keys = self._keys_of(lines.way)
        for row in np.flatnonzero(lines.first_node).tolist():
            keys[row] += f"+{lines.first_node[row]}"
        geometry = shapely.from_ragged_array(shapely.GeometryType.LINESTRING, lines.points, (lines.offsets,))
        selection = selection.take(np.searchsorted(ways, lines.way))
        return selection.features(shapes.unwrap_longitudes(geometry), keys, self._versions[lines.way])

    def areas(self, selection: LayerSelection, is_line: Bools) -> Features:
        """Valid polygons. A way that closes no ring is reported, unless it serves as a line."""
        ways = selection.objects
        self._report(ways[~(self.is_ring | is_line)[ways]], "open-ring", "cut-area")
        selection = selection.take(self.is_ring[ways])
        rings = self._stretches.take(np.searchsorted(self._stretches.way, selection.objects))
        keys, offsets = self._keys_of(rings.way), (rings.offsets, np.arange(len(rings.offsets)))
        polygons = shapes.unwrap_longitudes(
            shapely.from_ragged_array(shapely.GeometryType.POLYGON, rings.points, offsets)
        )
        polygons = shapes.repair_polygons(polygons, self._notes, keys.__getitem__)
        return selection.features(polygons, keys, self._versions[rings.way])

    def _report(self, ways: Ints, code_if_whole: str, code_if_cut: str) -> None:
        for key, is_whole in zip(self._keys_of(ways), self.is_whole[ways], strict=True):
            self._notes.repaired(Repair(code_if_whole if is_whole else code_if_cut, key))

"""Bézier outlines and lines as straight segments, all of an airport's at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely

from scenery_build.airports.frame import AirportFrame
from scenery_build.geometry.arrays import Bools, Floats, Geometries, Ints, offsets_of, row_and_place, row_of_each
from scenery_build.geometry.tables import rows_of
from scenery_build.model.airport import Node

TOLERANCE_M = 0.2
MAX_CHORDS = 64  # of one curve
SHORTEST_M = 0.01


class Segments(NamedTuple):
    """In order along each chain, none of zero length."""

    start: Floats  # (n, 2) metres
    stop: Floats
    chain: Ints
    line: Ints  # apt.dat's codes
    light: Ints

    @property
    def length_m(self) -> Floats:
        return np.asarray(np.hypot(*(self.stop - self.start).T))

    @property
    def forward(self) -> Floats:
        """(n, 2) unit vectors along the segments."""
        return (self.stop - self.start) / self.length_m[:, None]

    def where(self, rows: Bools | Ints) -> "Segments":
        """Return the chosen rows."""
        return rows_of(self, rows)

    def runs(self) -> Ints:
        """Offsets of the stretches that go on without a gap."""
        gap = (np.diff(self.chain) != 0) | (np.abs(self.start[1:] - self.stop[:-1]).max(axis=1) > 2 * SHORTEST_M)
        return np.concatenate([[0], np.flatnonzero(gap) + 1, [len(self.chain)]])

    def split(self, longest_m: float) -> "Segments":
        """Return the same lines, with each segment cut into equal ones of at most this length."""
        row, before, after = _equal_parts(np.ceil(self.length_m / longest_m).astype(np.int64))
        whole = self.where(row)
        span = whole.stop - whole.start
        return whole._replace(start=whole.start + before * span, stop=whole.start + after * span)


def curve_segments(frame: AirportFrame, chains: Sequence[tuple[Sequence[Node], bool]]) -> Segments:
    """Return chords within TOLERANCE_M of chains, each given as its nodes and whether the last joins the first."""
    nodes = [node for chain, _ in chains for node in chain]
    offsets = offsets_of(np.array([len(chain) for chain, _ in chains], np.int64))
    points = frame.places(nodes)
    handles = frame.metres([node.control or (node.lon, node.lat) for node in nodes]) - points
    codes = np.array([(node.line, node.light) for node in nodes], np.int64).reshape(-1, 2)

    chain = row_of_each(offsets)
    first = np.arange(len(nodes))
    is_last = first + 1 == offsets[chain + 1]
    second = np.where(is_last, offsets[chain], first + 1)
    joined = ~is_last | np.array([closed for _, closed in chains], bool)[chain]
    joined &= (points[first] != points[second]).any(axis=1)
    first, second = first[joined], second[joined]

    cubics = _cubics(points[first], handles[first], points[second], -handles[second])
    # Wang's bound on the distance between a curve and its chords.
    bend_m = np.hypot(*np.diff(cubics, 2, axis=0).T).max(axis=1)
    row, before, after = _equal_parts(
        np.ceil(np.sqrt(0.75 * bend_m / TOLERANCE_M)).clip(1, MAX_CHORDS).astype(np.int64)
    )
    node = first[row]
    segments = Segments(_along(cubics[:, row], before), _along(cubics[:, row], after), chain[node], *codes[node].T)
    return segments.where(segments.length_m > SHORTEST_M)


def line_segments(lines: Geometries, line_code: int, light_code: int = 0) -> Segments:
    """Return the segments of line strings in metres, all with these codes of paint and lights."""
    points, chain = shapely.get_coordinates(lines, return_index=True)
    codes = np.zeros_like(chain[1:])
    segments = Segments(points[:-1], points[1:], chain[1:], codes + line_code, codes + light_code)
    return segments.where((np.diff(chain) == 0) & (segments.length_m > SHORTEST_M))


def _cubics(start: Floats, leaving: Floats, stop: Floats, arriving: Floats) -> Floats:
    """(4, n, 2) control points. Straight and quadratic pieces are raised to the third degree."""
    leaves, arrives = leaving.any(axis=1, keepdims=True), arriving.any(axis=1, keepdims=True)
    middle = np.where(leaves, start + leaving, np.where(arrives, stop + arriving, (start + stop) / 2))
    second = np.where(leaves & arrives, start + leaving, (start + 2 * middle) / 3)
    third = np.where(leaves & arrives, stop + arriving, (stop + 2 * middle) / 3)
    return np.array([start, second, third, stop])


def _along(cubics: Floats, share: Floats) -> Floats:
    while len(cubics) > 1:
        cubics = cubics[:-1] * (1 - share) + cubics[1:] * share
    return np.asarray(cubics[0])


def _equal_parts(counts: Ints) -> tuple[Ints, Floats, Floats]:
    """For equal pieces of each row: the row, and as columns the shares of it at which the piece starts and stops."""
    row, place = row_and_place(counts)
    return row, (place / counts[row])[:, None], ((place + 1) / counts[row])[:, None]

"""Bicubic splines over a grid of samples, and the least-squares terms that they are fitted with."""

import math

import numpy as np

from scenery_build.geometry.arrays import Floats, Ints
from scenery_build.runtime.kernels import kernel

MOST_KNOTS = 200
CLOSEST_KNOTS_M = 120.0
# Linear algebra's last bits depend on the processor and its threads. Coefficients are rounded far above them.
_STEPS_PER_METRE = 1024
# A uniform cubic B-spline's four pieces: row k holds their factors of t**k.
_PIECES = np.array([[1, 4, 1, 0], [-3, 0, 3, 0], [3, -6, 3, 0], [-1, 3, -3, 1]]) / 6


class _Basis:
    """Along one axis."""

    def __init__(self, samples_m: Floats, spacing_m: float) -> None:
        self.samples_m = samples_m
        self.spans = math.ceil((samples_m[-1] - samples_m[0]) / spacing_m)
        self.spacing_m = (samples_m[-1] - samples_m[0]) / self.spans
        self.size = self.spans + 3
        self.firsts, self.pieces = self._pieces(samples_m, 0)

    def at(self, places_m: Floats, derivative: int) -> Floats:
        """Return a row for each place, with a column for each coefficient."""
        firsts, pieces = self._pieces(places_m, derivative)
        values = np.zeros((len(firsts), self.size))
        values[np.arange(len(firsts))[:, None], firsts[:, None] + np.arange(4)] = pieces
        return values

    def _pieces(self, places_m: Floats, derivative: int) -> tuple[Ints, Floats]:
        """The first of the four coefficients that count at each place, and their factors."""
        position = (places_m - self.samples_m[0]) / self.spacing_m
        firsts = np.minimum(np.maximum(position, 0), self.spans - 1).astype(np.int64)
        within, pieces = (position - firsts)[:, None], np.zeros((len(firsts), 4))
        for power in range(3, derivative - 1, -1):
            pieces = pieces * within + _PIECES[power] * math.perm(power, derivative)
        return firsts, pieces / self.spacing_m**derivative

    def energies(self) -> Floats:
        """The integrals of the squared value, slope and curvature, as three matrices over the coefficients."""
        step_m = self.samples_m[1] - self.samples_m[0]
        orders = (self.at(self.samples_m, order) for order in range(3))
        return np.array([values.T @ values * step_m for values in orders])


class Spline:
    """Coefficients are flat arrays. Grids are [row, column] over `north_m` and `east_m`, which are evenly spaced."""

    def __init__(self, east_m: Floats, north_m: Floats) -> None:
        spacing_m = max(CLOSEST_KNOTS_M, math.sqrt(np.ptp(east_m) * np.ptp(north_m) / MOST_KNOTS))
        self._east, self._north = _Basis(east_m, spacing_m), _Basis(north_m, spacing_m)
        self.size = self._east.size * self._north.size

    def roughness(self, bending: float, stretching: float) -> Floats:
        """Return the penalty on the whole surface's squared curvature and squared slope, with these weights."""
        # By the order of the derivative northward, then eastward.
        mix = np.array([[0, stretching, bending], [stretching, 2 * bending, 0], [bending, 0, 0]])
        north, east = self._north.energies(), self._east.energies()
        terms: Floats = north.reshape(3, -1).T @ mix @ east.reshape(3, -1)
        return terms.reshape(north.shape[1:] + east.shape[1:]).transpose(0, 2, 1, 3).reshape(self.size, self.size)

    def rows(self, points_m: Floats, toward: Floats | None = None, derivative: int = 0) -> Floats:
        """What to multiply coefficients by for the height at each point, or its derivative in each direction."""
        if not len(points_m):
            return np.empty((0, self.size))
        rows = np.zeros((len(points_m), self._north.size, self._east.size))
        for eastward in range(derivative + 1):
            northward = derivative - eastward
            east, north = self._east.at(points_m[:, 0], eastward), self._north.at(points_m[:, 1], northward)
            if toward is not None:
                east *= math.comb(derivative, eastward) * toward[:, :1] ** eastward * toward[:, 1:] ** northward
            rows += north[:, :, None] * east[:, None, :]
        return rows.reshape(len(points_m), self.size)

    def fit(self, heights_m: Floats, weights: Floats, penalty: Floats) -> Floats:
        """Return the coefficients with the least weighted squared error on the grid, plus penalty.

        Heights with no weight may be NaN.
        """
        normal, pull, north, east = penalty.copy(), np.zeros(self.size), self._north, self._east
        _add_samples(normal, pull, north.firsts, north.pieces, east.firsts, east.pieces, heights_m, weights)
        return self.solve(normal, pull)

    def solve(self, normal: Floats, pull: Floats) -> Floats:
        """Return the coefficients that meet normal equations, with the same bits on any machine. Spoils both arrays."""
        # A coefficient meets only those up to three rows and columns away.
        _solve_banded(normal, pull, 3 * self._east.size + 4)
        return np.round(pull * _STEPS_PER_METRE) / _STEPS_PER_METRE

    def grid(self, coefficients: Floats) -> Floats:
        """Return the heights at the samples. Unlike a matrix product, it adds in one order on any machine."""
        north, east = self._north, self._east
        by_column = _blend_columns(coefficients.reshape(north.size, east.size).T.copy(), north.firsts, north.pieces)
        return _blend_columns(by_column.T.copy(), east.firsts, east.pieces)


@kernel
def _blend_columns(values: Floats, firsts: Ints, pieces: Floats) -> Floats:
    """Returns a column for each sample: the sum of four of these columns, times its factors."""
    blended = np.zeros((len(values), len(firsts)))
    for row in range(len(values)):
        for sample in range(len(firsts)):
            for piece in range(4):
                blended[row, sample] += values[row, firsts[sample] + piece] * pieces[sample, piece]
    return blended


@kernel
def _add_samples(
    normal: Floats,
    pull: Floats,
    north_firsts: Ints,
    north_pieces: Floats,
    east_firsts: Ints,
    east_pieces: Floats,
    heights_m: Floats,
    weights: Floats,
) -> None:
    """Adds a grid of weighted samples to normal equations."""
    across = east_firsts[-1] + 4
    for row in range(len(north_firsts)):
        # The row's own equations, along the east axis alone. Column 3 of `line` is their diagonal.
        line, line_pull = np.zeros((across, 7)), np.zeros(across)
        for column in range(len(east_firsts)):
            if weights[row, column] > 0:
                for one in range(4):
                    east, factor = east_firsts[column] + one, weights[row, column] * east_pieces[column, one]
                    line_pull[east] += factor * heights_m[row, column]
                    for other in range(4):
                        line[east, 3 + other - one] += factor * east_pieces[column, other]
        # Spread over the four rows of coefficients that count there, in the upper triangle of blocks.
        for one in range(4):
            start = (north_firsts[row] + one) * across
            for east in range(across):
                pull[start + east] += north_pieces[row, one] * line_pull[east]
                for other in range(one, 4):
                    factor, beside = north_pieces[row, one] * north_pieces[row, other], start + (other - one) * across
                    for near in range(max(east - 3, 0), min(east + 4, across)):
                        normal[start + east, beside + near] += factor * line[east, 3 + near - east]


@kernel
def _solve_banded(normal: Floats, pull: Floats, band: int) -> None:
    """Gaussian elimination in the upper band of a positive definite matrix. The solution takes the place of `pull`."""
    size = len(pull)
    for pivot in range(size):
        stop = min(pivot + band, size)
        for row in range(pivot + 1, stop):
            factor = normal[pivot, row] / normal[pivot, pivot]
            pull[row] -= factor * pull[pivot]
            source, target = normal[pivot, row:stop], normal[row, row:stop]
            for column in range(len(target)):
                target[column] -= factor * source[column]
    for row in range(size - 1, -1, -1):
        for column in range(row + 1, min(row + band, size)):
            pull[row] -= normal[row, column] * pull[column]
        pull[row] /= normal[row, row]

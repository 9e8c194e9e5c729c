"""Bicubic splines over a grid of samples, and the least-squares terms that they are fitted with."""

import math

import numpy as np

from scenery_build.geometry.arrays import Floats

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
        self.values = self.at(samples_m, 0)
        self.products = (self.values[:, :, None] * self.values[:, None, :]).reshape(len(samples_m), -1)

    def at(self, places_m: Floats, derivative: int) -> Floats:
        position = (places_m - self.samples_m[0]) / self.spacing_m
        span = np.floor(position).clip(0, self.spans - 1).astype(np.int64)
        within = (position - span)[:, None]
        pieces = np.zeros((len(span), 4))
        for power in range(3, derivative - 1, -1):
            pieces = pieces * within + _PIECES[power] * math.perm(power, derivative)
        values = np.zeros((len(span), self.size))
        np.put_along_axis(values, span[:, None] + np.arange(4), pieces / self.spacing_m**derivative, axis=1)
        return values

    def energies(self) -> list[Floats]:
        """The integrals of the squared value, slope and curvature, as matrices over the coefficients."""
        step_m = self.samples_m[1] - self.samples_m[0]
        return [values.T @ values * step_m for values in (self.at(self.samples_m, order) for order in range(3))]


class Spline:
    """Coefficients are flat arrays. Grids are [row, column] over `north_m` and `east_m`, which are evenly spaced."""

    def __init__(self, east_m: Floats, north_m: Floats) -> None:
        spacing_m = max(CLOSEST_KNOTS_M, math.sqrt(np.ptp(east_m) * np.ptp(north_m) / MOST_KNOTS))
        self._east, self._north = _Basis(east_m, spacing_m), _Basis(north_m, spacing_m)
        self.size = self._east.size * self._north.size
        east, north = self._east.energies(), self._north.energies()
        self.stretching = np.kron(north[0], east[1]) + np.kron(north[1], east[0])
        self.bending = np.kron(north[0], east[2]) + 2 * np.kron(north[1], east[1]) + np.kron(north[2], east[0])

    def rows(self, points_m: Floats, toward: Floats | None = None, derivative: int = 0) -> Floats:
        """What to multiply coefficients by for the height at each point, or its derivative in each direction."""
        rows = np.zeros((len(points_m), self._north.size, self._east.size))
        for eastward in range(derivative + 1):
            northward = derivative - eastward
            east, north = self._east.at(points_m[:, 0], eastward), self._north.at(points_m[:, 1], northward)
            if toward is not None:
                east *= math.comb(derivative, eastward) * toward[:, :1] ** eastward * toward[:, 1:] ** northward
            rows += north[:, :, None] * east[:, None, :]
        return rows.reshape(len(points_m), self.size)

    def fit(self, heights_m: Floats, weights: Floats, penalty: Floats) -> Floats:
        """Return the coefficients with the least weighted squared error on the grid, plus penalty."""
        shape = (self._north.size, self._north.size, self._east.size, self._east.size)
        normal = (self._north.products.T @ weights @ self._east.products).reshape(shape).transpose(0, 2, 1, 3)
        pull = self._north.values.T @ (weights * heights_m) @ self._east.values
        return solve_rounded(normal.reshape(self.size, self.size) + penalty, pull.ravel())

    def grid(self, coefficients: Floats) -> Floats:
        """Return the heights at the samples. Unlike a matrix product, einsum adds in one order on any machine."""
        by_row = np.einsum("rn,ne->re", self._north.values, coefficients.reshape(self._north.size, self._east.size))
        return np.asarray(np.einsum("re,ce->rc", by_row, self._east.values))


def solve_rounded(normal: Floats, pull: Floats) -> Floats:
    """Return the solution of normal equations, rounded so that every machine gets the same bits."""
    return np.asarray(np.round(np.linalg.solve(normal, pull) * _STEPS_PER_METRE) / _STEPS_PER_METRE, np.float64)

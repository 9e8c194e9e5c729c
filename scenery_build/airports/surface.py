"""One smooth surface for an airport: fitted to the bare ground in the DEM, then bent through the published heights."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import shapely

from scenery_build.airports.frame import AirportFrame, right_of
from scenery_build.airports.pavements import LONGEST_EDGE_M
from scenery_build.airports.runways import Strip, strips_of
from scenery_build.airports.spline import Spline
from scenery_build.geometry.arrays import Bools, Floats
from scenery_build.geometry.geodesy import FOOT_M
from scenery_build.model.airport import Airport
from scenery_build.model.layout import AirportPlan, AirportSurface, HeightsAt
from scenery_build.model.sources import Repair

REACH_M = 210.0  # past the field
FREEBOARD_M = 1.0  # the least height of an airport that is not below sea level
# A published height farther than this from the DEM is a mistake.
RUNWAY_DOUBT_M = 50.0
HELIPAD_DOUBT_M = 10.0
DEEPEST_CUT_M = 60.0
PUBLISHED_TOLERANCE_M = 0.5
SHARPEST_BEND_PER_M = 0.001 / 30  # of grade along a runway

# Each penalty is given as the length below which it smooths away the DEM's detail.
_FIELD_SMOOTHING_M = 60.0
_RUNWAY_SMOOTHING_M = 130.0
_LEVELLING_M = 200.0
_TENSION_M = 1.0
_STATION_M = 80.0
_STATION_AREA_M2 = _STATION_M * 100.0  # of the DEM, which one station along a runway contends with
_PUBLISHED_AREA_M2 = 1e8
# Round by round, posts that stand more than this above the fit lose their say: they are buildings and trees.
_CLUTTER_M = (8.0, 4.0, 2.5)
_FLANK_M = (10.0, 100.0)  # from a runway's edge
_FLANK_TRUST = 0.02
# A runway is on a ridge if, at most of its stations, the DEM lies lower by this much on both sides.
_CREST_DROP_M, _CREST_SIDES_M, _CREST_STATIONS = 10.0, (-150.0, 150.0), 9
_STEEPEST_TILT = 0.06  # away from the DEM, between published heights
_FILL_TRUST = 0.3
_STIFFENINGS = (1, 4, 16, 64, 256, 1024)


class _PublishedHeight(NamedTuple):
    name: str
    lon: float
    lat: float
    height_m: float
    doubt_m: float
    pavement: int  # the ends of one runway share it


def fit_surface(airport: Airport, plan: AirportPlan, dem: HeightsAt) -> tuple[AirportSurface, list[Repair]]:
    """Return the airport's ground in metres above sea level, and what is doubtful in its published heights."""
    frame = AirportFrame(*plan.origin)
    east_m, north_m = _sample_lines(frame, plan)
    samples_m = np.stack(np.meshgrid(east_m, north_m), axis=-1)
    lonlat = frame.degrees(samples_m)
    in_field = shapely.contains_xy(plan.field, lonlat[..., 0], lonlat[..., 1])
    dem_m = np.full(in_field.shape, np.nan)
    dem_m[in_field] = dem(lonlat[in_field, 0], lonlat[in_field, 1])
    floor_m = -math.inf if _is_below_sea_level(airport, dem_m) else FREEBOARD_M
    on_land = dem_m > min(floor_m, 0.0)

    published = list(_published_heights(airport))
    repairs: list[Repair] = []
    if on_land.any():
        level_m = float(np.median(dem_m[on_land]))
        repairs += _doubts_of_elevation(airport, level_m, dem_m[on_land])
    else:
        level_m = float(np.median([end.height_m for end in published])) if published else airport.elevation_m or 0.0
        dem_m[in_field], on_land = level_m, in_field

    spline = Spline(east_m, north_m)
    strips = strips_of(airport, frame)
    smoothness = spline.roughness(_FIELD_SMOOTHING_M**4, _TENSION_M**2)
    bends, tilts = _bends_and_tilts(spline, strips, frame.places(airport.helipads))
    penalty = smoothness + tilts.T @ tilts * _LEVELLING_M**2 * _STATION_AREA_M2
    stiffness = bends.T @ bends * _RUNWAY_SMOOTHING_M**4 * _STATION_AREA_M2
    pins = spline.rows(frame.places(published))
    wanted_m = np.array([end.height_m for end in published]) - level_m
    ground = _DemSamples(dem_m - level_m, on_land, in_field, floor_m - level_m, float(east_m[1] - east_m[0]) ** 2)
    # Not levelled yet, or the upper side of a hillside would pass for buildings.
    weights = ground.bare_weights(spline, smoothness + stiffness, _flanks(strips, samples_m, in_field))

    for stiffening in _STIFFENINGS:
        coefficients = ground.fit(spline, weights, penalty + stiffening * stiffness)
        gaps_m = wanted_m - pins @ coefficients
        if stiffening == 1:
            off_dem_m, used = gaps_m, _believable(published, frame.places(published), gaps_m)
        if used.any():
            # Bent afterwards, not fitted together: a DEM that is high all over then leaves no hump between the ends.
            pull = pins[used].T * _PUBLISHED_AREA_M2
            coefficients += spline.solve(penalty + stiffening * stiffness + pull @ pins[used], pull @ gaps_m[used])
        if np.abs(bends @ coefficients).max(initial=0.0) <= SHARPEST_BEND_PER_M:
            break

    if strips and airport.elevation_m and not used.any():
        coefficients += _rise_to_crest_m(frame, strips, spline, coefficients + level_m, airport.elevation_m, dem)
    repairs += _unmet(airport, published, off_dem_m, wanted_m - pins @ coefficients)
    heights_m = spline.grid(coefficients) + level_m
    repairs += _deep_cut(airport, lonlat[on_land], (dem_m - heights_m)[on_land])
    west, south = lonlat[0, 0].tolist()
    step_lon_deg, step_lat_deg = ((east_m[1] - east_m[0]) / frame.metres_per_degree).tolist()
    return AirportSurface(west, south, step_lon_deg, step_lat_deg, heights_m), repairs


class _DemSamples(NamedTuple):
    """The DEM on the surface's grid."""

    heights_m: Floats
    on_land: Bools
    in_field: Bools
    floor_m: float
    sample_area_m2: float

    def bare_weights(self, spline: Spline, penalty: Floats, flanks: Bools) -> Floats:
        """Return how far each sample is believed to be the bare ground that the airport lies on.

        The flanks of a runway have little say at first, and none if they then prove to fall away from it.
        """
        weights = np.where(self.on_land, self.sample_area_m2, 0.0) * np.where(flanks, _FLANK_TRUST, 1.0)
        land_m, is_flank = self.heights_m[self.on_land], flanks[self.on_land]
        for clutter_m in _CLUTTER_M:
            excess = (land_m - spline.grid(spline.fit(self.heights_m, weights, penalty))[self.on_land]) / clutter_m
            spread = 1 + excess * excess
            trust = 1 / np.where((excess > 0) | is_flank, spread * spread, np.sqrt(spread))
            weights[self.on_land] = self.sample_area_m2 * trust
        return weights

    def fit(self, spline: Spline, weights: Floats, penalty: Floats) -> Floats:
        """Fill that the DEM lacks is drawn to the land's median, or the shore's last slope would run on down.

        Wherever the fit would still dip under the floor, it is held up.
        """
        weights = np.where(self.in_field & ~self.on_land, _FILL_TRUST * self.sample_area_m2, weights)
        heights_m = np.where(self.on_land, np.fmax(self.heights_m, self.floor_m), 0.0)
        for _ in range(4):
            coefficients = spline.fit(heights_m, weights, penalty)
            awash = self.in_field & (spline.grid(coefficients) < self.floor_m - FREEBOARD_M / 4)
            if not awash.any():
                break
            heights_m = np.where(awash, self.floor_m, heights_m)
            weights = np.where(awash, 10 * np.maximum(weights, self.sample_area_m2 / 10), weights)
        return coefficients


def _sample_lines(frame: AirportFrame, plan: AirportPlan) -> tuple[Floats, Floats]:
    low, high = frame.metres(plan.field.bounds) + np.array([[-REACH_M], [REACH_M]])
    step_m = float(np.clip(round(math.sqrt(np.prod(high - low)) / 100), 10, 30))
    columns, rows = np.ceil((high - low) / step_m) + 1
    return low[0] + step_m * np.arange(columns), low[1] + step_m * np.arange(rows)


def _flanks(strips: Sequence[Strip], samples_m: Floats, in_field: Bools) -> Bools:
    """Return which samples of the field lie beside or beyond a runway, and on none."""
    points_m = samples_m[in_field]
    outside_m = np.full(len(points_m), np.inf)
    for strip in strips:
        offsets_m = points_m - strip.axis.at(strip.length_m / 2)
        along_m, across_m = (
            np.abs((offsets_m * way).sum(axis=1)) for way in (strip.axis.forward, right_of(strip.axis.forward))
        )
        outside_m = np.minimum(outside_m, np.maximum(along_m - strip.length_m / 2, across_m - strip.width_m / 2))
    flanks = np.zeros_like(in_field)
    flanks[in_field] = (outside_m > _FLANK_M[0]) & (outside_m < _FLANK_M[1])
    return flanks


def _rise_to_crest_m(
    frame: AirportFrame, strips: Sequence[Strip], spline: Spline, fit: Floats, elevation_m: float, dem: HeightsAt
) -> float:
    """Return how far to raise a runway on a ridge to the field elevation, since a DEM rounds off a crest; else 0."""
    along = np.linspace(0.0, 1.0, _CREST_STATIONS)
    centres_m = np.concatenate([strip.axis.at(along * strip.length_m) for strip in strips])
    heights_m = (spline.rows(centres_m) * fit).sum(axis=1)
    rise_m = round(elevation_m - float(heights_m.max()), 2)
    if not PUBLISHED_TOLERANCE_M < rise_m <= RUNWAY_DOUBT_M:
        return 0.0
    sides_m = np.concatenate([strip.axis.at(along[:, None] * strip.length_m, _CREST_SIDES_M) for strip in strips])
    higher_side_m = dem(*frame.degrees(sides_m.reshape(-1, 2)).T).reshape(-1, 2).max(axis=1)
    return rise_m if np.mean(heights_m - higher_side_m > _CREST_DROP_M) > 0.5 else 0.0


def _is_below_sea_level(airport: Airport, dem_m: Floats) -> bool:
    """Otherwise a DEM at or under 0 m is showing the sea."""
    if airport.elevation_m:
        return airport.elevation_m < 0
    return bool((dem_m < 0).sum() > (dem_m >= 0).sum()) and airport.elevation_m is not None


def _bends_and_tilts(spline: Spline, strips: Sequence[Strip], helipads_m: Floats) -> tuple[Floats, Floats]:
    """The runways' curvature, and the slope across them and on helipads, as rows over the coefficients."""
    stations = [np.empty((3, 0, 2))]
    for strip in strips:
        along_m = np.linspace(*strip.extent_m, math.ceil(np.ptp(strip.extent_m) / _STATION_M) + 1)
        sideways = right_of(strip.axis.forward) * strip.width_m / LONGEST_EDGE_M
        stations.append(np.array(np.broadcast_arrays(strip.axis.at(along_m), strip.axis.forward, sideways)))
    points_m, forward, across = np.concatenate(stations, axis=1)
    # Along each way that an edge of the mesh can run, since a crown or a twist would also show on the centre line.
    edges = np.concatenate([forward, across, forward + across, forward - across])
    level_at = np.concatenate([points_m, helipads_m, helipads_m])
    level_toward = np.concatenate([right_of(forward), np.repeat(np.eye(2), len(helipads_m), axis=0)])
    return spline.rows(np.tile(points_m, (4, 1)), edges, 2), spline.rows(level_at, level_toward, 1)


def _published_heights(airport: Airport) -> Iterator[_PublishedHeight]:
    for number, runway in enumerate(airport.runways):
        for end in runway.ends:
            if end.height_m is not None and not runway.closed:
                yield _PublishedHeight(end.designator, end.lon, end.lat, end.height_m, RUNWAY_DOUBT_M, number)
    for number, pad in enumerate(airport.helipads, len(airport.runways)):
        if pad.height_m is not None:
            yield _PublishedHeight(pad.designator, pad.lon, pad.lat, pad.height_m, HELIPAD_DOUBT_M, number)


def _believable(published: Sequence[_PublishedHeight], points_m: Floats, off_dem_m: Floats) -> Bools:
    """Not far off the DEM, nor at odds with the neighbouring runways: one mistyped digit would warp them all."""
    used = np.abs(off_dem_m) <= np.array([end.doubt_m for end in published])
    pavement = np.array([end.pavement for end in published])
    allowed_m = PUBLISHED_TOLERANCE_M + _STEEPEST_TILT * np.linalg.norm(points_m[:, None] - points_m, axis=-1)
    at_odds = (np.abs(off_dem_m[:, None] - off_dem_m) > allowed_m) & (pavement[:, None] != pavement)
    while (clashes := (at_odds & used).sum(axis=1) * used).any():
        used[np.lexsort((np.abs(off_dem_m), clashes))[-1]] = False
    return np.asarray(used)


def _unmet(
    airport: Airport, published: Sequence[_PublishedHeight], off_dem_m: Floats, missed_m: Floats
) -> Iterator[Repair]:
    for end, off_m, miss_m in zip(published, off_dem_m, missed_m, strict=True):
        where, stated = f"{airport.ident} {end.name}", f"its published height of {end.height_m:.1f} m"
        if abs(off_m) > end.doubt_m:
            yield Repair("height-off-dem", where, f"{stated} is {abs(off_m):.0f} m off the DEM, and is not used")
        elif abs(miss_m) > PUBLISHED_TOLERANCE_M:
            yield Repair(
                "heights-conflict", where, f"{stated} clashes with others nearby, and is missed by {abs(miss_m):.1f} m"
            )


def _deep_cut(airport: Airport, lonlat: Floats, depth_m: Floats) -> Iterator[Repair]:
    if depth_m.max(initial=0.0) > DEEPEST_CUT_M:
        lon, lat = lonlat[depth_m.argmax()]
        cut = f"it cuts {depth_m.max():.0f} m into the DEM at {lon:.4f} {lat:.4f}"
        yield Repair("deep-cut", airport.ident, f"{cut}; is a runway out of place?")


def _doubts_of_elevation(airport: Airport, level_m: float, land_m: Floats) -> Iterator[Repair]:
    elevation_m = airport.elevation_m
    if not elevation_m or not airport.runways:
        return
    stated = f"the published elevation of {elevation_m:.0f} m"
    if abs(elevation_m) > 15 and abs(level_m * FOOT_M / elevation_m - 1) < 0.07:
        remedy = "if it is in feet, ingest it again with --unit ft"
        yield Repair(
            "dem-in-feet", airport.ident, f"the DEM reads {level_m / elevation_m:.2f} times {stated}: {remedy}"
        )
    elif (off_m := np.abs(land_m - elevation_m).min()) > RUNWAY_DOUBT_M:
        yield Repair("height-off-dem", airport.ident, f"{stated} is {off_m:.0f} m off the DEM, and is not used")

"""Heights along waterways, fitted to each whole river however far it runs."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import shapely

from scenery_build.flatten.elevation import DemMosaic
from scenery_build.flatten.lakes import Lakes
from scenery_build.flatten.profiles import canal_profile, river_profile, with_sharp_steps
from scenery_build.geometry.arrays import Bools, Floats, offsets_of
from scenery_build.geometry.grid import Box
from scenery_build.geometry.thinning import distances_along_m
from scenery_build.model.features import Features, Layer
from scenery_build.model.inputs import Inputs
from scenery_build.simplify.lines import distinct_points, place_keys

STATION_M = 40.0
# A mouth is settled by the river that it joins, and that one's by the next, this many deep.
_CONFLUENCES = 3
# A DEM smears a fall over this many stations each way.
_SMEAR_STATIONS = 2


@dataclass(frozen=True, eq=False)
class Waterway:
    """One mapped line, in degrees, with the metres along it of each point."""

    key: str
    lonlat: Floats
    along_m: Floats
    end_places: tuple[int, int]
    kind: tuple[str, int]
    width_m: float
    off_ground: bool
    is_canal: bool


class WaterProfile(NamedTuple):
    """The water's metres above sea level, at distances along a waterway."""

    along_m: Floats
    height_m: Floats


class _WaterwayIndex:
    """Some waterways, and which of them pass through a point."""

    def __init__(self, features: Features) -> None:
        lonlat, self._line = distinct_points(features)
        along_m, places = distances_along_m(lonlat, self._line), place_keys(lonlat)
        self._starts = offsets_of(np.bincount(self._line, minlength=len(features))).tolist()
        kinds = zip(features.material, features.rank.tolist(), strict=True)
        is_canal = (features.water_kind == "canal") | (features.material == "Canal")
        columns = features.key, kinds, features.width_m, features.off_ground | features.covered, is_canal
        self.ways = [
            Waterway(key, lonlat[a:b], along_m[a:b], (int(places[a]), int(places[b - 1])), *attributes)
            for a, b, key, *attributes in zip(self._starts, self._starts[1:], *columns, strict=False)
        ]
        self._order = np.argsort(places, kind="stable")
        self._places = places[self._order]

    def through(self, place: int) -> list[tuple[Waterway, int]]:
        """Each with the number of its point there."""
        points = self._order[self._places.searchsorted(place) : self._places.searchsorted(place, "right")].tolist()
        return [(self.ways[line := self._line[point]], point - self._starts[line]) for point in points]


_Chain = tuple[Waterway, ...]


class Drainage:
    """Fits the waterways of a box, and reads on beyond it wherever they run."""

    def __init__(self, inputs: Inputs, elevation: DemMosaic, lakes: Lakes, box: Box) -> None:
        self._inputs, self._elevation, self._lakes, self._box = inputs, elevation, lakes, box
        self._near = _WaterwayIndex(inputs.features([Layer.WATERWAY], box))
        self._by_key = {way.key: way for way in self._near.ways}
        self._meetings: dict[int, list[tuple[Waterway, int]]] = {}
        self._chain_of: dict[str, _Chain] = {}
        self._fitted: dict[str, WaterProfile] = {}

    def crossing(self, box: Box) -> list[Waterway]:
        """The ways whose bounds meet a box, which may lie beyond the first."""
        return _WaterwayIndex(self._inputs.features([Layer.WATERWAY], box)).ways

    def waterway(self, key: str) -> Waterway:
        """The way of this key, which must reach the box."""
        return self._by_key[key]

    def profiles(self, ways: Iterable[Waterway]) -> dict[str, WaterProfile]:
        """Of these ways and others, by key."""
        generations = [{(chain := self._chain(way))[0].key: chain for way in ways}]
        mouths: dict[str, tuple[Waterway, int] | None] = {}
        for _ in range(_CONFLUENCES):
            mouths |= {key: self._mouth(chain) for key, chain in generations[-1].items() if key not in mouths}
            joined = (self._chain(mouth[0]) for key in generations[-1] if (mouth := mouths[key]))
            generations.append({chain[0].key: chain for chain in joined})
        self._fit({key: chain for generation in generations for key, chain in generation.items()}.values())

        settled = self._fitted
        for generation in reversed(generations[:-1]):
            receiving, settled = settled, {}
            for key, chain in generation.items():
                mouth = mouths[key]
                mouth_m = np.interp(mouth[0].along_m[mouth[1]], *receiving[mouth[0].key]) if mouth else math.nan
                settled |= self._ending_at(chain, float(mouth_m))
        return settled

    def _meeting(self, way: Waterway, end: int) -> list[tuple[Waterway, int]]:
        place, (lon, lat) = way.end_places[end], way.lonlat[end].tolist()
        if place not in self._meetings:
            point = Box(lon, lat, lon, lat)
            ways = (
                self._near
                if self._box.intersects(point)
                else _WaterwayIndex(self._inputs.features([Layer.WATERWAY], point))
            )
            self._meetings[place] = ways.through(place)
        return self._meetings[place]

    def _continuation(self, way: Waterway, end: int) -> Waterway | None:
        """Of the ways of one kind that end and start at a point, the longest of each run on into one another."""
        meeting = [(other, point) for other, point in self._meeting(way, end) if other.kind == way.kind]
        arriving = max((w for w, point in meeting if point == len(w.along_m) - 1), key=_precedence, default=None)
        leaving = max((w for w, point in meeting if point == 0), key=_precedence, default=None)
        own, other = (arriving, leaving) if end else (leaving, arriving)
        return other if own and own.key == way.key else None

    def _chain(self, way: Waterway) -> _Chain:
        if way.key not in self._chain_of:
            ways = {way.key: way}
            for end in (0, -1):
                last: Waterway | None = way
                while last and (last := self._continuation(last, end)) and last.key not in ways:
                    ways[last.key] = last
                ways = ways if end else dict(reversed(ways.items()))
            chain = tuple(ways.values())
            if chain[0].end_places[0] == chain[-1].end_places[1]:
                first = list(ways).index(min(ways))
                chain = chain[first:] + chain[:first]
            self._chain_of |= dict.fromkeys(ways, chain)
        return self._chain_of[way.key]

    def _mouth(self, chain: _Chain) -> tuple[Waterway, int] | None:
        own = {way.key for way in chain}
        meeting = self._meeting(chain[-1], -1)
        onward = [(way, point) for way, point in meeting if way.key not in own and point < len(way.along_m) - 1]
        return max(onward, key=lambda pair: _precedence(pair[0]), default=None)

    def _fit(self, chains: Iterable[_Chain]) -> None:
        chains = [chain for chain in chains if chain[0].key not in self._fitted]
        ways = [way for chain in chains for way in chain]
        if not ways:
            return
        counts = [int(way.along_m[-1] / STATION_M) + 2 for way in ways]
        along_m = [np.arange(n) * (way.along_m[-1] / (n - 1)) for way, n in zip(ways, counts, strict=True)]
        lon, lat = (
            np.concatenate(
                [np.interp(at, way.along_m, way.lonlat[:, axis]) for way, at in zip(ways, along_m, strict=True)]
            )
            for axis in (0, 1)
        )
        level_m = self._lakes.levels_m(lon, lat)
        ground_m = np.where(np.isnan(level_m), self._elevation.heights_m(lon, lat), level_m)
        is_still, is_hidden = ~np.isnan(level_m), np.repeat([way.off_ground for way in ways], counts)

        starts, first = offsets_of(np.array(counts)).tolist(), 0
        is_step = self._mapped_steps(ways, starts)
        for chain in chains:
            rows = slice(starts[first], starts[first + len(chain)])
            if chain[0].is_canal:
                ground_m[rows] = canal_profile(ground_m[rows], is_still[rows], is_hidden[rows], is_step[rows])
            else:
                ground_m[rows] = river_profile(ground_m[rows], is_still[rows], is_hidden[rows])
                if is_step[rows].any():
                    sharp_m = with_sharp_steps(ground_m[rows], is_step[rows], _SMEAR_STATIONS)
                    ground_m[rows] = np.where(is_still[rows], ground_m[rows], sharp_m)
            for number, way in enumerate(chain, first):
                self._fitted[way.key] = WaterProfile(along_m[number], ground_m[starts[number] : starts[number + 1]])
            first += len(chain)

    def _mapped_steps(self, ways: list[Waterway], starts: list[int]) -> Bools:
        """The first station past each dam, weir, lock gate or waterfall that lies on a way."""
        is_step = np.zeros(starts[-1], bool)
        points = np.concatenate([way.lonlat for way in ways])
        box = Box.around(points)
        if len(barriers := self._inputs.features([Layer.BARRIER], box).geometry):
            drawn = np.array([shapely.linestrings(way.lonlat) if len(way.lonlat) > 1 else None for way in ways])
            for barrier, number in shapely.STRtree(drawn).query(barriers, "intersects").T:
                place = shapely.get_coordinates(barriers[barrier].intersection(drawn[number]))[0]
                way = ways[number]
                along_deg = np.append(0, np.cumsum(np.hypot(*np.diff(way.lonlat, axis=0).T)))
                share = np.interp(drawn[number].project(shapely.Point(place)), along_deg, way.along_m / way.along_m[-1])
                is_step[starts[number] + math.ceil(share * (starts[number + 1] - starts[number] - 1))] = True
        return is_step

    def _ending_at(self, chain: _Chain, mouth_m: float) -> dict[str, WaterProfile]:
        fitted = {way.key: self._fitted[way.key] for way in chain}
        climbs = fitted[chain[0].key].height_m[0] < fitted[chain[-1].key].height_m[-1]
        if math.isnan(mouth_m) or climbs or chain[0].is_canal:
            return fitted
        raised = {
            key: WaterProfile(along_m, np.maximum(height_m, mouth_m)) for key, (along_m, height_m) in fitted.items()
        }
        raised[chain[-1].key].height_m[-1] = mouth_m
        return raised


def _precedence(way: Waterway) -> tuple[float, str]:
    return way.along_m[-1], way.key

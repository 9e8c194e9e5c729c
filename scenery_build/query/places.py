"""Airports and navaids by keyword, distance and frequency."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic, TypeVar

import numpy as np

from scenery_build.geometry.geodesy import SEMI_MAJOR_M, lon_scales
from scenery_build.geometry.grid import Quad, wrapped_lon
from scenery_build.model.airport import Airport, Navaid, NavaidKind
from scenery_build.query.bounds import reach_of

if TYPE_CHECKING:
    from scenery_build.geometry.courses import Located

Place = TypeVar("Place", bound="Located")

# The VHF navigation band. No NDB lies this low in kilohertz, so a number in it means megahertz.
_VHF_MHZ = (108, 118)
# Under half of the finest channel spacing, which is 0.5 kHz for NDBs.
_SAME_CHANNEL_KHZ = 0.2
# A DME or glide slope shares its frequency with the aid that a pilot tunes.
_SECONDARY = frozenset({NavaidKind.DME, NavaidKind.TACAN, NavaidKind.GLIDE_SLOPE})
_ONE_STATION_KM = 8.0
# Below the radius of curvature anywhere on the ellipsoid.
_LEAST_RADIUS_KM = 0.99 * SEMI_MAJOR_M / 1000


@dataclass(frozen=True)
class Nearby(Generic[Place]):
    """An airport, navaid or obstacle, as seen from a position."""

    place: Place
    distance_km: float  # along the geodesic
    bearing_deg: float  # true, from the position asked about to the place


def by_distance(places: Sequence[Place], lon: float, lat: float) -> list[Nearby[Place]]:
    """Return the places nearest first, with their distances and bearings; none if the position is NaN."""
    from pyproj import Geod  # Other questions do without it.

    here = [lon] * len(places), [lat] * len(places)
    bearings, _, distances_m = Geod(ellps="WGS84").inv(*here, [p.lon for p in places], [p.lat for p in places])
    found = [
        Nearby(place, distance_m / 1000, bearing % 360)
        for place, distance_m, bearing in zip(places, distances_m, bearings, strict=True)
        if distance_m >= 0
    ]
    return sorted(found, key=lambda nearby: nearby.distance_km)


def least_distance_km(quad: Quad, lon: float, lat: float) -> float:
    """Nothing in the quad's file is nearer than this."""
    box = reach_of(quad)
    east_deg = wrapped_lon(lon - box.west, 180)
    apart_lon = np.radians(max(0.0, min(east_deg - (box.east - box.west), 360 - east_deg)))
    apart_lat = np.radians(max(0.0, box.south - lat, lat - box.north))
    narrowing = lon_scales(lat) * lon_scales(max(-box.south, box.north))
    haversine = np.sin(apart_lat / 2) ** 2 + narrowing * np.sin(apart_lon / 2) ** 2
    return float(2 * _LEAST_RADIUS_KM * np.arcsin(np.sqrt(min(haversine, 1.0))))


def matching(airports: Sequence[Airport], keyword: str) -> list[Airport]:
    """Those that hold every word. One whose identifier is the keyword comes first, and the rest keep their order."""
    words = _folded(keyword).split()
    if not words:
        return list(airports)
    texts = (_folded(" ".join((*airport.idents, airport.name))) for airport in airports)
    found = [airport for airport, text in zip(airports, texts, strict=True) if all(word in text for word in words)]
    return sorted(found, key=lambda airport: " ".join(words) not in map(_folded, airport.idents))


def tuned_to(navaids: Sequence[Navaid], frequency: float) -> list[Navaid]:
    """Return those on a frequency: in megahertz from 108 to 118, and else in kilohertz."""
    khz = frequency * 1000 if _VHF_MHZ[0] <= frequency <= _VHF_MHZ[1] else frequency
    return [navaid for navaid in navaids if navaid.khz and abs(navaid.khz - khz) < _SAME_CHANNEL_KHZ]


def main_transmitter(nearest_first: Sequence[Nearby[Navaid]]) -> Nearby[Navaid]:
    """Of the nearest station: its VOR or localiser, even where its DME or glide slope is a little nearer."""
    nearest = nearest_first[0]
    station = (
        other
        for other in nearest_first
        if other.place.ident == nearest.place.ident and other.distance_km - nearest.distance_km < _ONE_STATION_KM
    )
    return next((other for other in station if other.place.kind not in _SECONDARY), nearest)


def without_accents(text: str) -> str:
    """Return the text without the marks that combine with its letters."""
    return "".join(letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter))


def _folded(text: str) -> str:
    return text.lower() if text.isascii() else without_accents(text.casefold())

"""Made-up airports, set out in metres east and north of a place, and laid out without a mesh."""

from typing import NamedTuple

import numpy as np
import shapely
from pyproj import Proj
from scipy.interpolate import RegularGridInterpolator

from scenery_build.airports.furnish import furnish
from scenery_build.airports.plan import plan_airport
from scenery_build.airports.surface import fit_surface
from scenery_build.geometry.geodesy import east_north_up, to_geodetic
from scenery_build.model.airport import Airport, Node, Runway, RunwayEnd, SurfaceKind
from scenery_build.model.features import Features
from scenery_build.settings.airports import AirportSettings

NO_OSM = Features.of([])
DEFAULTS = AirportSettings()


class Site:
    def __init__(self, lon=10.06, lat=45.06):
        self.lon, self.lat = lon, lat
        self._projection = Proj(proj="aeqd", lon_0=lon, lat_0=lat, ellps="WGS84")

    def degrees(self, east, north):
        return self._projection(east, north, inverse=True)

    def metres(self, lon, lat):
        return self._projection(lon, lat)

    def runway(self, start=(-1000, 0), stop=(1000, 0), names=("09", "27"), near=(), far=(), **fields):
        ends = (
            RunwayEnd(names[0], *self.degrees(*start), **dict(near)),
            RunwayEnd(names[1], *self.degrees(*stop), **dict(far)),
        )
        return Runway(ends, **{"width_m": 45.0, "surface": SurfaceKind.ASPHALT, **fields})

    def nodes(self, *points, **fields):
        return tuple(Node(*self.degrees(*point), **fields) for point in points)

    def airport(self, *runways, **fields):
        return Airport("TEST", "Test", self.lon, self.lat, runways=runways, **fields)

    def lay_out(self, airport, dem=lambda east, north: 100 + 0 * east, navaids=(), osm=NO_OSM, settings=DEFAULTS):
        plan = plan_airport(airport, navaids, osm, settings)
        surface, repairs = fit_surface(airport, plan, lambda lon, lat: dem(*self.metres(lon, lat)))
        rows, columns = surface.heights_m.shape
        axes = (
            surface.south + surface.step_lat_deg * np.arange(rows),
            surface.west + surface.step_lon_deg * np.arange(columns),
        )
        fitted = RegularGridInterpolator(axes, surface.heights_m, bounds_error=False)

        def ground(lon, lat):
            heights = fitted((lat, lon))
            return np.where(np.isnan(heights), dem(*self.metres(lon, lat)), heights)

        return LaidOut(self, plan, surface, repairs, ground, furnish(airport, navaids, plan, ground, settings))


class LaidOut(NamedTuple):
    site: Site
    plan: object
    surface: object
    repairs: list
    ground: object
    furniture: object

    def _lonlat(self, east, north):
        lon, lat = self.site.degrees(*np.broadcast_arrays(np.asarray(east, float), north))
        return lon + 360 * np.round((self.plan.origin[0] - lon) / 360), lat

    def height(self, east, north):
        return self.ground(*self._lonlat(east, north))

    def in_field(self, east, north):
        return shapely.contains_xy(self.plan.field, *self._lonlat(east, north))

    def showing(self, east, north):
        """The topmost material there, and its texture coordinates."""
        lon, lat = self._lonlat(east, north)
        for material, outline, texture in reversed(self.plan.pavements):
            if shapely.contains_xy(outline, lon, lat):
                offset = [lon - self.plan.origin[0], lat - self.plan.origin[1], 1]
                return material, None if texture is None else texture @ offset
        return None, None

    def material(self, east, north):
        return self.showing(east, north)[0]

    def located(self, positions_m):
        """(n, 3): east, north and height."""
        lon, lat, height = to_geodetic(positions_m)
        return np.column_stack([*self.site.metres(lon, lat), height])

    def lights(self, material):
        """For each group, where its lamps are and which way they shine, in east, north and up."""
        axes = east_north_up(self.site.lon, self.site.lat)
        groups = [group for group in self.furniture.lights if group.material == material]
        return [(self.located(group.positions_m), group.normals @ axes.T) for group in groups]

"""The answers that the `query` command prints, as a table or as JSON."""

import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from scenery_build.formats.quad.layout import AIRPORT_FIELDS
from scenery_build.model.airport import Airport
from scenery_build.query import places
from scenery_build.query.bounds import Bounds, checked_positions
from scenery_build.query.objects import Obstacle, obstacle_rows
from scenery_build.query.places import Nearby
from scenery_build.query.scenery import Scenery
from scenery_build.query.table import Columns, Row, table_text

log = logging.getLogger(__name__)

_POSITION: Columns = {"lon": ".6f", "lat": ".6f", "elevation_m": ".2f"}
_SIDES = ("west", "south", "east", "north")
_STANDING: Columns = {
    "key": "",
    "kind": "",
    "lon": ".6f",
    "lat": ".6f",
    "base_m": ".1f",
    "top_m": ".1f",
    "height_m": ".1f",
}
_NEARBY: Columns = {"distance_km": ".2f", "bearing_deg": ".1f"}


@dataclass(frozen=True)
class Answer:
    """Rows, and the columns of them that a table shows."""

    rows: list[Row]
    columns: Columns
    document: Callable[[], object] | None = None  # the JSON, where it is not the rows

    def json(self) -> bytes:
        """NaN becomes null."""
        return msgspec.json.encode(self.document() if self.document else self.rows)

    def table(self) -> str:
        """Return the rows as aligned text under a line of headings."""
        return table_text(self.rows, self.columns)


def info(scenery: Scenery) -> Answer:
    """Each quad's buckets and triangles. The JSON adds the credits."""
    rows = []
    for quad in scenery.quads:
        boxes, triangles, _ = scenery.catalogue(quad)
        rows.append({"quad": quad.name, "buckets": len(boxes), "triangles": int(triangles[:, 0].sum())})
    columns = {"quad": "", "buckets": ",", "triangles": ","}
    return Answer(rows, columns, lambda: {"quads": rows, "credits": scenery.credits()})


def elevation(scenery: Scenery, lons: Sequence[float], lats: Sequence[float]) -> Answer:
    """The height and material at each position. Warns if some have no bucket."""
    heights_m, codes, names = scenery.ground(lons, lats)
    if missing := int((codes == 0).sum()):
        log.warning("No bucket is stored at %d of %d positions: open sea, or not built.", missing, len(codes))
    rows = [
        {"lon": lon, "lat": lat, "elevation_m": round(height_m, 3), "material": names[code] or None}
        for lon, lat, height_m, code in zip(lons, lats, heights_m.tolist(), codes, strict=True)
    ]
    return Answer(rows, {**_POSITION, "material": ""})


def airports(scenery: Scenery, keyword: str, near: tuple[float, float] | None, radius_km: float) -> Answer:
    """Those that match the keyword; with a place, those within the radius of it, nearest first."""
    columns: Columns = {"ident": "", "name": "", **_POSITION, "runways": _runway_names}
    if near is None:
        return Answer(list(map(_row, scenery.airports(keyword))), columns)
    found = [nearby for nearby in scenery.airports_near(*near, radius_km) if places.matching([nearby.place], keyword)]
    return Answer(list(map(_nearby_row, found)), {**columns, **_NEARBY})


def navaids(scenery: Scenery, near: tuple[float, float] | None, frequency: float | None) -> Answer:
    """All navaids or those on a frequency, nearest first given a place; with both, the nearest station."""
    columns: Columns = {"ident": "", "name": "", "kind": "", "khz": "g", **_POSITION}
    if near is None:
        listed = scenery.navaids() if frequency is None else places.tuned_to(scenery.navaids(), frequency)
        return Answer(list(map(_row, sorted(listed, key=lambda navaid: navaid.ident))), columns)
    if frequency is None:
        checked_positions(*near)
        found = places.by_distance(scenery.navaids(), *near)
    else:
        found = [nearest] if (nearest := scenery.nearest_navaid(*near, frequency)) else []
    return Answer(list(map(_nearby_row, found)), {**columns, **_NEARBY})


def outlines(scenery: Scenery, material: str, bounds: Bounds, level: int) -> Answer:
    """The polygons of a material, each with its area and extent. The JSON is GeoJSON."""
    from pyproj import Geod

    polygons = list(scenery.outlines(material, bounds, level=level).geoms)
    if not polygons:
        _say_why_empty(scenery, material, bounds)
    ellipsoid = Geod(ellps="WGS84")
    # In degrees a parallel is straight, which a long geodesic is not.
    areas_km2 = [ellipsoid.geometry_area_perimeter(polygon.segmentize(0.01))[0] / 1e6 for polygon in polygons]
    rows = [
        {"material": material, "area_km2": area_km2, **dict(zip(_SIDES, polygon.bounds, strict=True))}
        for polygon, area_km2 in zip(polygons, areas_km2, strict=True)
    ]
    columns = {"material": "", "area_km2": ".6f", **dict.fromkeys(_SIDES, ".6f")}
    return Answer(rows, columns, lambda: _geojson(polygons, rows))


def footprints(scenery: Scenery, bounds: Bounds) -> Answer:
    """The buildings that touch the bounds, each with a point within it. The JSON is GeoJSON."""
    import shapely

    key, kind, polygons, base_m, top_m = scenery.footprints(bounds)
    lon, lat = shapely.get_coordinates(shapely.point_on_surface(polygons)).round(7).T
    columns = key, kind, lon, lat, base_m, top_m, (top_m - base_m).round(2)
    rows = [dict(zip(_STANDING, row, strict=True)) for row in zip(*(each.tolist() for each in columns), strict=True)]
    return Answer(rows, _STANDING, lambda: _geojson(polygons, rows))


def obstacles(scenery: Scenery, near: tuple[float, float] | None, radius_km: float, bounds: Bounds) -> Answer:
    """The obstacles within the radius of a place, nearest first; or with no place, those within the bounds."""
    columns = {**_STANDING, "lit": lambda lit: "yes" if lit else "no"}
    if near is None:
        return Answer(list(map(_row, obstacle_rows(scenery.obstacles(bounds)))), columns)
    return Answer(list(map(_nearby_row, scenery.obstacles_near(*near, radius_km))), {**columns, **_NEARBY})


def _geojson(polygons: Iterable[Any], rows: list[Row]) -> object:
    features = [
        {"type": "Feature", "properties": row, "geometry": polygon.__geo_interface__}
        for polygon, row in zip(polygons, rows, strict=True)
    ]
    return {"type": "FeatureCollection", "features": features}


def scatter(scenery: Scenery, material: str, per_km2: float, bounds: Bounds, seed: int) -> Answer:
    """Random points on a material."""
    points = scenery.scatter(material, per_km2, bounds, seed=seed)
    if not len(points):
        _say_why_empty(scenery, material, bounds)
    return Answer([{"lon": lon, "lat": lat, "elevation_m": up_m} for lon, lat, up_m in points.tolist()], _POSITION)


def _say_why_empty(scenery: Scenery, material: str, bounds: Bounds) -> None:
    present = {name for bucket in scenery.buckets(bounds) for name in scenery.tile(bucket).materials}
    if not present:
        log.warning("No bucket is stored in that area.")
    elif material not in present:
        log.warning("There is no %s here. The materials are %s.", material, ", ".join(sorted(present)))


def _row(value: Any) -> Any:
    """Every field, defaults included, so that all rows have the same keys."""
    if isinstance(value, Obstacle):
        return {**value._asdict(), "height_m": round(value.top_m - value.base_m, 2)}
    if isinstance(value, msgspec.Struct):
        fields = AIRPORT_FIELDS if isinstance(value, Airport) else value.__struct_fields__
        return {field: _row(getattr(value, field)) for field in fields}
    return list(map(_row, value)) if isinstance(value, tuple) else value


def _nearby_row(nearby: Nearby[Any]) -> Row:
    return {**_row(nearby.place), "distance_km": nearby.distance_km, "bearing_deg": nearby.bearing_deg}


def _runway_names(runways: list[Row]) -> str:
    return " ".join("/".join(end["designator"] for end in runway["ends"]) for runway in runways)

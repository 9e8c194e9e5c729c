"""The layers that come from records: runways, navaids and the faults that `verify` finds."""

import numpy as np
import shapely

from scenery_build.geometry.geodesy import to_ecef, to_geodetic
from scenery_build.geometry.grid import Box, Bucket
from scenery_build.model.airport import Airport, Navaid, Runway
from scenery_build.preview.earth.layer import KmlFeature, KmlLayer, KmlStyle
from scenery_build.preview.selection import Selection
from scenery_build.verify.report import VerifyReport

_RUNWAY = KmlStyle("runway", (255, 255, 255), 1.5, 0.45)
_AIRPORT = KmlStyle("airport", (255, 255, 255), 7)
_NAVAID = KmlStyle("navaid", (90, 200, 250), 6)
_FAULT = KmlStyle("fault", (255, 40, 40), 10)
_LOWEST_VHF_KHZ = 30_000
_SHOWN_FROM_PX = 48  # of the whole degree around a place


def runway_layer(selection: Selection) -> KmlLayer:
    """Each airport as a point, followed by its runways."""
    return KmlLayer("Runways", [feature for airport in selection.airports() for feature in _airport(airport)])


def navaid_layer(selection: Selection) -> KmlLayer:
    """Each navaid as a point."""
    return KmlLayer("Navaids", list(map(_navaid, selection.navaids())))


def fault_layer(selection: Selection, report: VerifyReport) -> KmlLayer:
    """Each fault of the report that lies in the area, as a point."""
    features = []
    for fault in selection.faults(report):
        details = {"Fault": fault.message, "File": fault.file, "Of this kind": f"{report.counts[fault.kind]:,}"}
        point = shapely.Point(fault.lon, fault.lat)
        features.append(KmlFeature(str(fault.kind), point, _FAULT, details, _cell_box(fault.lon, fault.lat), 0))
    return KmlLayer("Faults", features)


def _airport(airport: Airport) -> list[KmlFeature]:
    region_box = _cell_box(airport.lon, airport.lat)
    details = {"Name": airport.name} | _elevation(airport.elevation_m)
    for radio in airport.frequencies:
        label, tuning = f"{radio.service} {radio.name}".strip(), _frequency(radio.khz)
        details[label] = f"{details[label]}, {tuning}" if label in details else tuning
    point = KmlFeature(
        airport.ident, shapely.Point(airport.lon, airport.lat), _AIRPORT, details, region_box, _SHOWN_FROM_PX
    )
    return [point, *(_runway(airport, runway, region_box) for runway in airport.runways)]


def _runway(airport: Airport, runway: Runway, region_box: Box) -> KmlFeature:
    lon, lat = [end.lon for end in runway.ends], [end.lat for end in runway.ends]
    start_m, stop_m = to_ecef(lon, lat, 0.0)
    length_m = float(np.linalg.norm(stop_m - start_m))
    details = {"Airport": airport.name, "Length": f"{length_m:,.0f} m", "Surface": runway.surface}
    if runway.width_m and length_m:
        details["Width"] = f"{runway.width_m:.0f} m"
        right = np.cross(stop_m - start_m, start_m)
        half_m = right * (runway.width_m / 2 / np.linalg.norm(right))
        corners = to_geodetic(np.array([start_m + half_m, stop_m + half_m, stop_m - half_m, start_m - half_m]))
        geometry = shapely.Polygon(np.column_stack(corners[:2]))
    else:
        geometry = shapely.LineString(np.column_stack([lon, lat]))
    name = f"{airport.ident} {'/'.join(end.designator for end in runway.ends)}"
    return KmlFeature(name, geometry, _RUNWAY, details, region_box, _SHOWN_FROM_PX)


def _navaid(navaid: Navaid) -> KmlFeature:
    details = {"Name": navaid.name, "Kind": navaid.kind} | _elevation(navaid.elevation_m)
    if navaid.khz:
        details["Frequency"] = _frequency(navaid.khz)
    point, region_box = shapely.Point(navaid.lon, navaid.lat), _cell_box(navaid.lon, navaid.lat)
    return KmlFeature(navaid.ident or navaid.kind, point, _NAVAID, details, region_box, 4 * _SHOWN_FROM_PX)


def _frequency(khz: float) -> str:
    return f"{khz:g} kHz" if khz < _LOWEST_VHF_KHZ else f"{khz / 1000:g} MHz"


def _elevation(height_m: float | None) -> dict[str, str]:
    return {} if height_m is None else {"Elevation": f"{height_m:,.0f} m"}


def _cell_box(lon: float, lat: float) -> Box:
    return Bucket.at(lon, lat).cell.box

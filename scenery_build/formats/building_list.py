"""FlightGear's building lists: one line for each box with a roof, in the frame of the list's STG line."""

import gzip
import io
import zlib

import deflate
import numpy as np

from scenery_build.errors import InputError
from scenery_build.formats.decimals import decimal_lines
from scenery_build.formats.model_frame import ModelFrame
from scenery_build.geometry.arrays import Floats, Ints
from scenery_build.geometry.geodesy import east_north_up, to_ecef, to_geodetic
from scenery_build.model.objects import ListedBuildings

MATERIAL = "OSMBuildings"
MAX_LIST_BYTES = 256 << 20
# South, east, up, bearing, class, width, depth, walls, roof, its shape, its ridge, storeys, and the two textures.
_DECIMALS = 1, 1, 2, 1, 0, 1, 1, 2, 1, 0, 0, 0, 0, 0
_FIELDS, _RIDGE_FIELD = len(_DECIMALS), 10
# FlightGear 2020.3 groups a list on a grid of this side, and draws nothing of a square that has only one building.
_GRID_SIDE = 4
_COMPANION_M, _COMPANION_DEPTH_M = 0.5, 30.0
_COMPRESSION_LEVEL = 4


def encode_building_list(listed: ListedBuildings, frame: ModelFrame) -> bytes:
    """Return the gzipped list of one or more buildings."""
    points_m = frame.local_m(to_ecef(listed.lon, listed.lat, listed.floor_m))
    bearing_deg = listed.bearing_deg + _north_deg(frame, listed.lon, listed.lat)
    rows = np.column_stack([points_m, bearing_deg.round(1) % 360, *listed[4:]])
    companions = rows[_alone_in_square(points_m[:, :2].round(1))]
    companions[:, 2] -= _COMPANION_DEPTH_M + companions[:, 7]
    companions[:, 5:9] = _COMPANION_M, _COMPANION_M, _COMPANION_M, 0
    rows = np.insert(np.concatenate([rows, companions]), _RIDGE_FIELD, 0, axis=1)
    return bytes(deflate.gzip_compress(decimal_lines(rows, _DECIMALS), _COMPRESSION_LEVEL))


def _north_deg(frame: ModelFrame, lon: Floats, lat: Floats) -> Floats:
    """The bearing in the frame of true north at each place."""
    south, east, _ = frame.turned(east_north_up(lon, lat)[:, 1]).T
    return np.asarray(np.degrees(np.arctan2(east, -south)))


def _alone_in_square(points_m: Floats) -> Ints:
    shares = (points_m - points_m.min(axis=0)) / np.maximum(np.ptp(points_m, axis=0), 1e-9)
    square = np.minimum(shares * _GRID_SIDE, _GRID_SIDE - 1).astype(np.int64) @ (_GRID_SIDE, 1)
    return np.flatnonzero(np.bincount(square)[square] == 1)


def decode_building_list(content: bytes, name: str, frame: ModelFrame) -> ListedBuildings:
    """Return the buildings that have a size, less the tiny buried ones. Raises InputError for a damaged file."""
    try:
        if content.startswith(b"\x1f\x8b"):
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_LIST_BYTES + 1)
        if len(content) > MAX_LIST_BYTES:
            raise InputError(f"{name} is over the limit of {MAX_LIST_BYTES >> 20} MiB for a building list.")
        lines = (line.partition(b"#")[0].split() for line in content.splitlines())
        rows = np.array([words[:_FIELDS] for words in lines if len(words) >= _FIELDS], float).reshape(-1, _FIELDS)
        if not (np.abs(rows) < 1e7).all():
            raise ValueError("a number is not finite")
    except (OSError, EOFError, zlib.error, ValueError) as error:
        raise InputError(f"{name} is not a building list, or is damaged. Build it again.") from error
    rows = rows[rows[:, 5:7].max(axis=1, initial=0) > _COMPANION_M]
    lon, lat, floor_m = to_geodetic(frame.earth_centred_m(rows[:, :3]))
    bearing_deg = (rows[:, 3] - _north_deg(frame, lon, lat)) % 360
    size_class, roof_shape, storeys, wall_texture, roof_texture = rows[:, [4, 9, 11, 12, 13]].T.astype(np.int64)
    width_m, depth_m, wall_m, roof_m = rows[:, 5:9].T
    sizes = width_m, depth_m, wall_m, roof_m
    return ListedBuildings(
        lon, lat, floor_m, bearing_deg, size_class, *sizes, roof_shape, storeys, wall_texture, roof_texture
    )

"""A reader written from docs/quad-format.md alone gets back what was written."""

import json
import struct
import zlib
from collections import Counter
from math import cos, radians, sin

import numpy as np
import pytest
import shapely

from scenery_build.geometry.grid import Bucket
from scenery_build.model.airport import Airport, Frequency, Navaid, NavaidKind, Runway, RunwayEnd, Stand
from tests.support.meshes import hill_mesh, hill_objects, hills, island, write_scenery

WIDTHS = {0: 1 / 8, 22: 1 / 4, 62: 1 / 2, 76: 1, 83: 2, 86: 4, 89: 12}


def chunks(content):
    at = 0
    while at < len(content):
        tag, checksum, length = struct.unpack_from("<4sIQ", content, at)
        payload, stop = content[at + 16 : at + 16 + length], at + 16 + (length + 7) // 8 * 8
        assert zlib.crc32(payload) == checksum
        assert not any(content[at + 16 + length : stop])
        yield tag.decode(), payload
        at = stop
    assert at == len(content)


def names(row):
    return row["NAME"].decode().split("\0")[:-1]


def runs(row, tag, shape):
    (count,) = struct.unpack_from("<Q", row[tag])
    rows, found = list(struct.iter_unpack(shape, row[tag][8 + 8 * count :])), []
    for name, length in struct.iter_unpack("<II", row[tag][8 : 8 + 8 * count]):
        found.append((names(row)[name], np.array(rows[:length])))
        rows = rows[length:]
    assert not rows
    return found


def read(path):
    content = path.read_bytes()
    magic, version, checksum, west, south, directory_at, length = struct.unpack_from("<8sIIiiQQ", content)
    assert (magic.hex(), version, checksum, length) == ("89515541440d0a1a", 1, zlib.crc32(content[16:40]), len(content))
    directory, buckets = dict(chunks(content[directory_at:])), []
    for offset, head in struct.iter_unpack("<Q32s", directory["INDX"]):
        tag, payload = next(chunks(content[offset:]))
        buckets.append(dict(chunks(payload)))
        assert (tag, buckets[-1]["HEAD"]) == ("BUCK", head)
    return (west, south), directory, buckets


def box_and_axes(number):
    south = ((number >> 3) & 2047) / 8 - 90
    width = WIDTHS[max(start for start in WIDTHS if abs(south + 1 / 16) >= start)]
    west = (number >> 14) - 180 + (number & 7) * width
    lam, phi = radians(west + width / 2), radians(south + 1 / 16)
    axes = [
        (-sin(lam), cos(lam), 0),
        (-sin(phi) * cos(lam), -sin(phi) * sin(lam), cos(phi)),
        (cos(phi) * cos(lam), cos(phi) * sin(lam), sin(phi)),
    ]
    return (west, south, west + width, south + 1 / 8), np.array(axes)


@pytest.mark.parametrize(
    ("lon", "lat", "side"), [(-157.9, 21.3, 16), (179.9, -45, 16), (10, 70, 16), (-170, -90, 16), (7, 47, 256)]
)
def test_a_bucket_is_as_specified(tmp_path, lon, lat, side):
    mesh = hill_mesh(Bucket.at(lon, lat), side=side)
    corner, _, (row,) = read(next(write_scenery(tmp_path, [mesh]).glob("Quads/*.quad")))
    assert " ".join(row) == "NAME HEAD OVER MAPL ORIG VERT NORM TEXC LOD0 LOD1 LOD2 PANT LITE LINE"
    number, *counts, level_0_m, level_1_m, level_2_m, dem_error_m = struct.unpack("<4I4f", row["HEAD"])
    box, axes = box_and_axes(number)
    assert (corner, box, dem_error_m) == (mesh.bucket.cell.quad, mesh.bucket.box, 2.5)
    assert 0 == level_0_m < level_1_m <= level_2_m

    origin = struct.unpack("<3d", row["ORIG"])
    positions = origin + np.frombuffer(row["VERT"], "<f4").reshape(-1, 3) @ axes
    normals = np.frombuffer(row["NORM"], "i1").reshape(-1, 4) / 127 @ np.vstack((axes, [1, 1, 1]))
    uv = np.frombuffer(row["TEXC"], "<f4").reshape(-1, 2)
    shape = "<3H" if len(positions) <= 65535 else "<3I"
    assert counts == [sum(len(rows) for _, rows in runs(row, f"LOD{level}", shape)) for level in range(3)]
    stored = dict(runs(row, "LOD0", shape) + runs(row, "PANT", shape))
    assert [name for name, _ in runs(row, "PANT", shape)] == ["lf_sng_solid_yellow"]
    for part in mesh.parts:
        for material, start, stop in part.bins:
            theirs, ours = part.triangles[start:stop], stored.pop(material)
            assert abs(positions[ours] - part.positions_m[theirs]).max() < 0.001
            assert abs(normals[ours] - part.normals[theirs]).max() < 0.007
            assert (uv[ours] == part.texture_uv[theirs]).all()
    assert not stored

    ((material, lights),), (group,) = runs(row, "LITE", "<6f"), mesh.parts[1].lights
    assert material == group.material
    assert abs(origin + lights[:, :3] @ axes - group.positions_m).max() < 0.001
    assert abs(lights[:, 3:] @ axes - group.normals).max() < 1e-6
    lines = dict(runs(row, "LINE", "<2i"))
    assert list(lines) == ["coast/Ocean", "water/Lake", "road/Road"]
    assert abs(lines["road/Road"] / 1e7 - mesh.paths[0].lonlat).max() < 0.51e-7


def test_objects_are_as_specified(tmp_path):
    bucket = Bucket(7, 47)
    written = hill_objects(bucket)
    write_scenery(tmp_path, [hill_mesh(bucket)], objects={bucket: written})
    _, _, (outer,) = read(tmp_path / "Quads/e000n40.quad")
    row = dict(chunks(outer["OBJS"]))
    assert " ".join(row) == "NAME FOOT RING PNTS OBST VERT TRIS LITE"

    def named(shape, tag):
        return [(names(row)[key], names(row)[kind], *rest) for key, kind, *rest in struct.iter_unpack(shape, row[tag])]

    assert named("<3I2f", "FOOT") == [("way/1", "school", 2, 300, 330.5), ("way/2", "yes", 1, 305, 312)]
    assert named("<2I2i2fI", "OBST")[1] == ("node/4", "turbine", 71_000_000, 470_800_000, 250, 370, 1)
    points = np.frombuffer(row["PNTS"], "<i4").reshape(-1, 2) / 1e7
    rings = [shapely.LinearRing(ring) for ring in np.split(points, np.frombuffer(row["RING"], "<u4").cumsum()[:-1])]
    assert [ring.is_ccw for ring in rings] == [True, False, True]
    assert rings[2].bounds == pytest.approx(written.footprints.outline[1].bounds, abs=1e-7)
    vertices = np.frombuffer(row["VERT"], "<f4").reshape(-1, 3) @ box_and_axes(bucket.number)[1]
    ((material, triangles),), (deck,) = runs(row, "TRIS", "<3H"), written.solids
    assert material == "Road" and runs(row, "LITE", "<6f")[0][0] == "RWY_YELLOW_LIGHTS"
    assert (
        abs(struct.unpack("<3d", outer["ORIG"]) + vertices[triangles] - deck.positions_m[deck.triangles]).max() < 0.001
    )


def test_the_directory_is_as_specified(tmp_path):
    meshes = [hill_mesh(Bucket(west, 21.5), side=64, airport=west < -157) for west in (-157.0, -158.0)]
    runway = Runway((RunwayEnd("09", -157.96, 21.52), RunwayEnd("27", -157.91, 21.52, displaced_m=90.0)), 30.0)
    airport = Airport(
        *("TEST", "Hā‘ena", -157.9, 21.5),  # noqa: RUF001
        runways=(runway,),
        frequencies=(Frequency("tower", 118_100),),
        stands=(Stand(-157.9, 21.5, 0.0),),
    )
    navaid = Navaid(NavaidKind.GLIDE_SLOPE, "ITS", "Test", -157.9, 21.6, khz=110_300.0, slope_deg=3.0)
    write_scenery(tmp_path, meshes, [airport], [navaid], ["b", "", "a", "b"])
    _, directory, buckets = read(tmp_path / "Quads/w160n20.quad")

    assert " ".join(directory) == "INDX NAME OVER MAPL APTS NAVS CRED"
    assert [struct.unpack_from("<I", row["HEAD"])[0] for row in buckets] == sorted(m.bucket.number for m in meshes)
    own_lines = [(name, points.tolist()) for row in buckets for name, points in runs(row, "MAPL", "<2i")]
    assert [(name, points.tolist()) for name, points in runs(directory, "MAPL", "<2i")] == own_lines
    assert Counter(name for name, _ in own_lines) == {"coast/Ocean": 2, "water/Lake": 2, "road/Road": 1}

    def samples(row):
        return [(names(row)[name], height_m) for name, height_m in struct.iter_unpack("<Hh", row["OVER"])]

    assert samples(directory) == samples(buckets[0]) + samples(buckets[1])
    y, x = (np.indices((4, 4)).reshape(2, -1) + 0.5) / 4
    materials, heights_m = zip(*samples(buckets[1]), strict=True)
    assert abs(heights_m - hills(-157 + x / 8, 21.5 + y / 8)).max() <= 0.51
    assert set(materials) <= set(island(*np.random.default_rng(0).random((2, 999))))

    ends = [
        {"designator": "09", "lon": -157.96, "lat": 21.52},
        {"designator": "27", "lon": -157.91, "lat": 21.52, "displaced_m": 90},
    ]
    assert json.loads(directory["APTS"]) == [
        {"ident": "TEST", "name": airport.name, "lon": -157.9, "lat": 21.5}
        | {"runways": [{"ends": ends, "width_m": 30}], "frequencies": [{"service": "tower", "khz": 118_100}]}
    ]
    assert json.loads(directory["NAVS"]) == [
        {"kind": "glide-slope", "ident": "ITS", "name": "Test", "lon": -157.9, "lat": 21.6}
        | {"khz": 110_300, "slope_deg": 3}
    ]
    assert json.loads(directory["CRED"]) == ["a", "b"]

"""Cracks, holes, overlaps and lakes: sound scenery passes, and each planted fault is found where it is."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scenery_build.geometry.geodesy import to_ecef
from scenery_build.geometry.graphs import components
from scenery_build.geometry.grid import Area, Box, Bucket
from scenery_build.model.mesh import BucketMesh
from scenery_build.verify import frontier
from scenery_build.verify.run import verify_folder
from scenery_build.verify.weld import weld_points
from tests.support.tiles import disown, grid_mesh, lattice, part_of, write_scenery

BUCKET = Bucket(10.0, 45.0)
PLACES = {
    "four quads": Box(9.8, 39.9, 10.2, 40.1),
    "antimeridian": Box(179.8, -17.1, 180.2, -16.9),
    **{
        f"width change at {lat}": Box(0, lat - 0.1, 12 if abs(lat) > 80 else 1, lat + 0.1) for lat in (22, -62, 86, -89)
    },
    "south pole": Box(-180, -90, 180, -89.8),
    "north pole": Box(-180, 89.9, 180, 90),
}


def hills(lon, lat):
    return 500 + 300 * np.sin(np.radians(lon) * 720) * np.sin(np.radians(lat) * 1440)


def meshes_of(box, height_m=hills, material="Scrub"):
    """Neighbours have the same border vertices, whatever their widths."""
    buckets = list(box.buckets())
    step_deg = min(bucket.width_deg for bucket in buckets) / 4
    return [grid_mesh(bucket, height_m, material, round(bucket.width_deg / step_deg), 4) for bucket in buckets]


def faults_of(folder, *meshes, **options):
    return verify_folder(write_scenery(folder, *meshes), jobs=1, **options).faults


def kinds(faults):
    return [fault.kind for fault in faults]


def edited(edit, material="Scrub", bucket=BUCKET):
    lon, lat, triangles = lattice(bucket.box, 8, 8)
    return BucketMesh(bucket, (part_of(lon, lat, hills(lon, lat), edit(triangles), material),), 0)


def assert_near(fault, lon, lat, within_deg=0.03):
    assert (fault.lon, fault.lat) == pytest.approx((lon, lat), abs=within_deg)


@pytest.mark.parametrize("box", PLACES.values(), ids=PLACES)
def test_sound_ground_passes_anywhere(tmp_path, box):
    assert faults_of(tmp_path, *meshes_of(box)) == []


@pytest.mark.parametrize("box", PLACES.values(), ids=PLACES)
def test_a_tile_raised_by_three_centimetres_cracks_along_its_borders(tmp_path, box):
    raised = meshes_of(box, lambda lon, lat: hills(lon, lat) + 0.03)[1]
    faults = faults_of(tmp_path, *meshes_of(box), raised)
    assert faults and set(kinds(faults)) == {"crack"}
    around = raised.bucket.box.grown(0.001, 0.001)
    for fault in faults:
        assert any(part.intersects(Box(fault.lon, fault.lat, fault.lon, fault.lat)) for part, _ in around.parts())


def test_a_crack_along_the_antimeridian_alone(tmp_path):
    faults = faults_of(tmp_path, grid_mesh(Bucket(179.875, 0), 10), grid_mesh(Bucket(-180, 0), 11))
    assert set(kinds(faults)) == {"crack"}
    assert [abs(fault.lon) for fault in faults] == pytest.approx([180] * len(faults))


def test_extra_vertices_on_one_side_of_a_width_change_are_a_crack(tmp_path):
    narrow = [grid_mesh(Bucket(west, 21.875)) for west in (0, 0.125)]
    [fault] = faults_of(tmp_path, *narrow, grid_mesh(Bucket(0, 22)))
    assert fault.kind == "crack" and "24 open edges" in fault.message
    assert fault.lat == pytest.approx(22, abs=1e-4)


def test_a_step_inside_a_tile_is_a_crack(tmp_path):
    halves = Box(10, 45, 10.125, 45.125), Box(10.125, 45, 10.25, 45.125)
    parts = []
    for box, name in zip(halves, ["", "EDDF"], strict=True):
        lon, lat, triangles = lattice(box, 4, 4)
        parts.append(part_of(lon, lat, 100.0 + (name != "") * (lat == 45.0625), triangles, "Grass", name))
    [fault] = faults_of(tmp_path, BucketMesh(BUCKET, tuple(parts), 0))
    assert fault.kind == "crack" and "4 open edges" in fault.message
    assert_near(fault, 10.125, 45.0625)


@given(st.integers(0, 127))
def test_any_triangle_that_is_missing_doubled_or_reversed_is_found(tmp_path, row):
    lon, lat, triangles = lattice(BUCKET.box, 8, 8)
    edits = {
        "hole": lambda rows: np.delete(rows, row, axis=0),
        "overlap": lambda rows: np.vstack([rows, rows[row]]),
        "winding": lambda rows: np.vstack([np.delete(rows, row, axis=0), rows[row, ::-1]]),
    }
    for kind, edit in edits.items():
        [fault] = faults_of(tmp_path, edited(edit))
        # A corner triangle leaves one straight edge, which encloses nothing.
        assert fault.kind == ("crack" if row in (0, 127) and kind != "winding" else kind)
        assert_near(fault, lon[triangles[row]].mean(), lat[triangles[row]].mean())


def test_an_airport_laid_over_uncut_ground_is_an_overlap_but_paint_is_not(tmp_path):
    mesh = grid_mesh(BUCKET)
    lon, lat, triangles = lattice(Box(10.1, 45.05, 10.11, 45.06), 2, 2)
    paint, airport = (part_of(lon, lat, 101, triangles, material, "X") for material in ("lf_ils_hold", "Grass"))
    assert faults_of(tmp_path, replace(mesh, parts=(*mesh.parts, paint))) == []
    [fault] = faults_of(tmp_path, replace(mesh, parts=(*mesh.parts, airport)))
    assert fault.kind == "overlap" and fault.message.startswith("875,")


def test_a_second_sheet_and_an_empty_tile_are_found_though_no_inner_edge_is_open(tmp_path):
    mesh = grid_mesh(BUCKET)
    twice = replace(mesh, parts=(*mesh.parts, replace(grid_mesh(BUCKET, 200).parts[0], name="X")))
    assert kinds(faults_of(tmp_path, twice)) == ["overlap"]
    assert kinds(faults_of(tmp_path, edited(lambda rows: rows[:0]))) == ["hole"]


def test_an_airport_may_fill_a_hole_in_the_next_row_of_cells(tmp_path):
    south, north = Bucket(10, 44.875), BUCKET
    lon, lat, triangles = lattice(south.box, 8, 8)
    airport = part_of(lon, lat, hills(lon, lat), triangles[100:104], "Grass", "X")
    cut = edited(lambda rows: np.delete(rows, range(100, 104), axis=0), bucket=south)
    mesh = grid_mesh(north, hills)
    assert kinds(faults_of(tmp_path, cut, mesh)) == ["hole"]
    assert faults_of(tmp_path, replace(mesh, parts=(*mesh.parts, airport))) == []


def test_a_hole_over_several_rows_of_cells_is_one_fault(tmp_path, monkeypatch):
    monkeypatch.setattr(frontier, "_JOIN_AT_EDGES", 10)
    buckets = list(Box(10, 44.5, 10.25, 46.25).buckets())
    slit = [edited(lambda rows: rows[np.arange(128) % 16 // 2 != 3], bucket=bucket) for bucket in buckets[1:-1]]
    [fault] = faults_of(tmp_path, grid_mesh(buckets[0], hills), *slit, grid_mesh(buckets[-1], hills))
    assert fault.kind == "hole" and "194 open edges" in fault.message


def test_an_area_leaves_the_rest_and_its_own_borders_unjudged(tmp_path):
    holed = Bucket(10.25, 45)
    write_scenery(tmp_path, grid_mesh(BUCKET, 1, "Ocean"), edited(lambda rows: np.delete(rows, 70, 0), bucket=holed))
    assert set(kinds(faults_of(tmp_path))) == {"crack", "hole", "sea-edge"}
    assert faults_of(tmp_path, area=Area(boxes=(Box(10.01, 45.01, 10.02, 45.02),))) == []
    assert kinds(faults_of(tmp_path, area=Area(boxes=(holed.box,)))) == ["hole"]


@pytest.mark.parametrize("box", [Box(9.5, 39.5, 10.5, 41.25), Box(179.75, 0, 180.25, 0.25)], ids=["quads", "180"])
def test_a_lake_must_have_one_level_over_all_its_tiles(tmp_path, box):
    def gentle_slope(lon, lat):
        """No one tile, and no one cell, is out of level by the tolerance."""
        return 200 + 0.03 * (lon % 360 - box.west) / (box.east - box.west)

    assert faults_of(tmp_path, *meshes_of(box, 200, "Lake")) == []
    [fault] = faults_of(tmp_path, *meshes_of(box, gentle_slope, "Reservoir"))
    assert fault.kind == "lake" and "between 200.00 and 200.03 m" in fault.message
    assert fault.lon % 360 == pytest.approx(box.east, abs=0.07)


def test_separate_lakes_and_rivers_may_differ(tmp_path):
    def terraces(lon, lat):
        return np.clip((lon - 10.125) * 1000, -10, 10) + 100

    def lakes(between):
        return lambda lon, lat: np.where(np.abs(lon - 10.125) < 0.03, between, "Lake")

    assert faults_of(tmp_path, grid_mesh(BUCKET, terraces, lakes("Stream"))) == []
    [fault] = faults_of(tmp_path, grid_mesh(BUCKET, terraces, lakes("Pond")))
    assert "between 90.00 and 110.00 m" in fault.message


def on_chords(mesh):
    """Moves the border vertices of an 8 by 8 grid that lie between quarter points onto the chords between those."""
    part = mesh.parts[0]
    grid = part.positions_m.reshape(9, 9, 3).copy()
    for side in grid[0], grid[-1], grid[:, 0], grid[:, -1]:
        side[1::2] = (side[:-1:2] + side[2::2]) / 2
    return replace(mesh, parts=(replace(part, positions_m=grid.reshape(-1, 3)),))


@pytest.mark.parametrize("lat", [0.5, 37.6, -70.3, 84.5, -87.5, 89.5])
def test_the_sea_must_meet_flightgears_chords(tmp_path, lat):
    bucket = Bucket.at(179.99, lat)
    assert faults_of(tmp_path, grid_mesh(bucket, 0, "Ocean", 4, 4)) == []
    assert faults_of(tmp_path, on_chords(grid_mesh(bucket, 0, "Ocean"))) == []
    assert kinds(faults_of(tmp_path, grid_mesh(bucket, 0, "Ocean", 2, 4))) == ["sea-edge"]
    assert kinds(faults_of(tmp_path, grid_mesh(bucket, 0.05, "Ocean", 4, 4))) == ["sea-edge"]
    for columns, rows in (8, 4), (4, 8):
        assert faults_of(tmp_path, grid_mesh(bucket, 0, "Ocean", columns, rows)) == []
        disown(tmp_path)
        assert kinds(faults_of(tmp_path)) == ["sea-edge"]
    assert faults_of(tmp_path, grid_mesh(bucket, 0, "Sand")) == []


@pytest.mark.parametrize("lat", [90, -90])
def test_a_lone_tile_at_a_pole(tmp_path, lat):
    assert faults_of(tmp_path, grid_mesh(Bucket.at(170, lat), 0, "Ocean", 4, 4)) == []
    assert faults_of(tmp_path, grid_mesh(Bucket.at(170, lat), 2800, "Glacier", 30, 30)) == []


def test_at_a_change_of_width_the_neighbours_quarter_points_count(tmp_path):
    disown(write_scenery(tmp_path, grid_mesh(Bucket(0, 21.875), 0, "Ocean", 4, 4)))
    [fault] = faults_of(tmp_path)
    assert fault.kind == "sea-edge" and fault.lat == pytest.approx(22)


@given(st.integers(0, 999))
def test_welding_joins_exactly_the_points_that_lie_within_a_centimetre(seed):
    random = np.random.default_rng(seed)
    points = to_ecef(10, 45, 0) + random.uniform(0, 0.06, (40, 3))[random.integers(40, size=60)]
    linked = np.linalg.norm(points[:, None] - points, axis=-1) <= 0.01
    reached = np.linalg.matrix_power(linked, 64)
    assert np.array_equal(weld_points(points), reached.argmax(axis=1))
    assert np.array_equal(components(*np.nonzero(linked), 60), reached.argmax(axis=1))

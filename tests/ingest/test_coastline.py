import shutil

import numpy as np
import pyproj
import pytest
import shapely
import shapely.affinity
from hypothesis import given, settings
from hypothesis import strategies as st

from scenery_build.geometry.grid import Box
from scenery_build.ingest import shapes
from scenery_build.ingest.degrees import cut_at_degrees, degree_of
from scenery_build.ingest.report import Notes
from tests.support.cli import run
from tests.support.shared import shared

ISLAND = shapely.Point(7.9, 46.9).buffer(0.3)


def projected(shape, crs):
    return shapely.transform(shape, pyproj.Transformer.from_crs(4326, crs, always_xy=True).transform, interleaved=False)


def same_area(one, other, within_deg=2e-7):
    return one.symmetric_difference(other).area <= within_deg * other.length


degrees = st.one_of(st.integers(-2, 2).map(float), st.floats(-2.5, 2.5), st.sampled_from([1 - 1e-7, 1 + 1e-7]))


@settings(max_examples=150)
@given(st.lists(st.tuples(degrees, degrees), min_size=3, max_size=9))
def test_any_outline_is_cut_into_valid_pieces_that_match_along_the_cuts(points):
    whole = shapes.repair_polygons(shapes.round_to_grid(np.array([shapely.Polygon(points)])), Notes(), str)
    pieces = np.concatenate([[], *cut_at_degrees(shapes.single_parts(whole)[0])])
    assert shapely.is_valid(pieces).all()
    assert (shapely.bounds(pieces)[:, 2:] <= degree_of(pieces) + 1).all()
    vertices = shapely.get_coordinates(pieces)
    assert np.array_equal(vertices, vertices.round(7))
    assert shapely.area(pieces).sum() == pytest.approx(whole[0].area, abs=1e-5)
    # A cut that did not match would leave a stretch of itself in the outline, away from the true shore.
    assert not len(pieces) or whole[0].boundary.buffer(5e-7).covers(shapely.union_all(pieces).boundary)


@pytest.mark.parametrize("crs", ["EPSG:4326", "EPSG:3857", "EPSG:32632"])
def test_an_island_is_cut_at_whole_degrees_from_any_crs(shop, crs):
    shop.ingest("coastline", shop.shapefile("land.shp", [projected(ISLAND, crs)], crs=crs))
    assert len(shop.features("land")) == 4 and same_area(shop.area(), ISLAND)


@pytest.mark.parametrize("crs", ["EPSG:4326", "EPSG:32760", "EPSG:3460"])
def test_an_island_over_the_antimeridian_is_stored_on_both_sides(shop, crs):
    island = shapely.Polygon([(179.98, -16.9), (-179.98, -16.9), (-179.98, -16.88), (179.98, -16.88)])
    shop.ingest("coastline", shop.shapefile("fiji.shp", [projected(island, crs)], crs=crs))
    wanted = shapely.box(179.98, -16.9, 180, -16.88) | shapely.box(-180, -16.9, -179.98, -16.88)
    assert same_area(shop.area(), wanted, 1e-5)


def test_a_polar_stereographic_cap_is_closed_over_the_pole(shop):
    shop.ingest("coastline", shop.shapefile("cap.shp", [shapely.Point(0, 0).buffer(55_000, 64)], crs="EPSG:3031"))
    assert shop.area().bounds == pytest.approx((-180, -90, 180, -89.494), abs=0.001)
    assert shop.area().area == pytest.approx(360 * 0.506, rel=0.002)


def test_the_old_mercator_coast_needs_no_prj_and_may_overhang_180(shop):
    edge = 20_037_508.342789244
    shop.ingest(
        "coastline", shop.shapefile("processed_p.shp", [shapely.box(edge - 9000, 0, edge + 900, 9000)], crs=None)
    )
    assert shop.area().area == pytest.approx(9900 * 9000 / 111_319.5**2, rel=1e-4)
    assert "OpenStreetMap" in shop.sources()[0].credit
    assert "--crs" in shop.refusal("coastline", shop.shapefile("other.shp", [projected(ISLAND, 3857)], crs=None))


def test_a_lone_shp_is_read_and_its_folder_left_alone(shop):
    shop.shapefile("whole/land.shp", [ISLAND])
    shutil.copy(shop.path("whole/land.shp"), shop.path("lone/LAND.SHP"))
    shop.ingest("coastline", shop.folder / "lone")
    assert same_area(shop.area(), ISLAND) and len(list((shop.folder / "lone").iterdir())) == 1


def test_water_becomes_land_within_its_own_extent_only(shop):
    sea = shapely.box(7.25, 46.25, 10.5, 47.5).difference(ISLAND | shapely.box(8.7, 46, 10.2, 48))
    halves = [sea & shapely.box(0, 0, 7.9001, 90), sea & shapely.box(7.9, 0, 20, 90)]
    shop.ingest("coastline", "--water", shop.shapefile("water.shp", halves))
    assert same_area(shop.area(), ISLAND | shapely.box(8.7, 46.25, 10.2, 47.5))
    assert shop.sources()[0].extent == Box(7.25, 46.25, 10.5, 47.5)


def test_projected_water_makes_no_land_in_the_corners_of_its_extent(shop):
    island = projected(ISLAND, 3035)
    sea = island.buffer(40_000).envelope.difference(island)
    shop.ingest("coastline", "--water", shop.shapefile("water.shp", [sea], crs="EPSG:3035"))
    assert same_area(shop.area(), ISLAND)


def test_water_on_both_sides_of_180_makes_no_land_around_the_globe(shop):
    island = shapely.box(179.6, -16.8, 179.8, -16.6)
    sea = [shapely.box(179.5, -17, 180, -16.5).difference(island), shapely.box(-180, -17, -179.5, -16.5)]
    shop.ingest("coastline", "--water", shop.shapefile("water.shp", sea))
    assert same_area(shop.area(), island) and shop.sources()[0].extent == Box(179.5, -17, 180.5, -16.5)


def test_bad_outlines_are_repaired_and_listed(shop):
    bow_tie = shapely.Polygon([(7.1, 46.1), (7.3, 46.3), (7.3, 46.1), (7.1, 46.3)])
    spike = shapely.Polygon([(7.5, 46.1), (7.6, 46.1), (7.6, 46.1), (7.9, 46.1), (7.6, 46.1), (7.6, 46.2), (7.5, 46.2)])
    shore = shapely.box(7.1, 46.5, 7.2, 46.6)
    path = shop.shapefile("land.shp", [bow_tie, spike, shore, shapely.affinity.translate(shore, 1e-9)])
    log = run("-v", "--db", shop.db, "ingest", "coastline", path).stderr
    assert "feature 1: self-crossing" in log and "feature 2: " in log
    assert len(shop.features("land")) == 4 and shop.area().area == pytest.approx(0.04)


def test_of_gshhg_only_the_finest_shores_are_taken(shop):
    for name in ("f/GSHHS_f_L1", "f/GSHHS_f_L2", "f/GSHHS_f_L5", "c/GSHHS_c_L1", "f/WDBII_river_f_L01"):
        shop.shapefile(f"gshhg/{name}.shp", [ISLAND])
    shop.ingest("coastline", shop.folder / "gshhg")
    assert [source.name[:10] for source in shop.sources()] == ["GSHHS_f_L1", "GSHHS_f_L5"]


def test_lines_and_truncated_files_are_refused(shop):
    assert "no polygons" in shop.refusal("coastline", shop.shapefile("lines.shp", [ISLAND.boundary]))
    path = shop.shapefile("land.shp", [ISLAND, ISLAND.envelope])
    path.write_bytes(path.read_bytes()[:-40])
    assert "cut short" in shop.refusal("coastline", path)
    assert not shop.sources()


def test_oahu_is_the_same_from_mercator(shop):
    coasts = []
    for folder in ("land", "land-mercator"):
        shop.ingest("coastline", "--name", "oahu", shared(f"data/oahu/{folder}"))
        coasts.append(shop.area().boundary)
    assert coasts[0].buffer(1 / 111_320).covers(coasts[1]) and coasts[1].buffer(1 / 111_320).covers(coasts[0])


def test_rows_that_an_editor_deleted_are_not_damage_but_a_table_cut_short_is(shop):
    islands = [shapely.box(7 + step / 4, 46.1, 7.1 + step / 4, 46.2) for step in range(3)]
    path = shop.shapefile("land.shp", islands)
    table = bytearray(path.with_suffix(".dbf").read_bytes())
    table[int.from_bytes(table[8:10], "little")] = ord("*")
    path.with_suffix(".dbf").write_bytes(table)
    shop.ingest("coastline", path)
    assert same_area(shop.area(), shapely.union_all(islands[1:]))
    path.with_suffix(".dbf").write_bytes(table[:-20])
    assert "damaged" in shop.refusal("coastline", path)

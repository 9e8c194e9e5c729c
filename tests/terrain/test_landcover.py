"""Land cover: which source shows where, and in what shapes."""

import json

import numpy as np
import pytest
import shapely
from hypothesis import assume, given
from hypothesis.extra.numpy import array_shapes, arrays
from hypothesis.strategies import floats, integers
from scipy import ndimage
from shapely import LineString, box

from scenery_build.errors import SettingsError
from scenery_build.geometry.segments import dilated, enclosed, joining
from scenery_build.geometry.thinning import line_ends
from scenery_build.pipeline import plan
from scenery_build.settings.project import load_project
from scenery_build.simplify.blur import BlurWeights
from scenery_build.simplify.pixels import merge_specks
from scenery_build.simplify.trace import round_corners, smooth_arcs, trace_arcs
from tests.support.cli import run
from tests.support.regions import Region, contents, noise

grids = arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=14), elements=integers(0, 3))


@given(grids)
def test_traced_outlines_enclose_exactly_the_pixels_of_each_class(classes):
    points, arc, sides = trace_arcs(classes)
    segments, arc = joining(points, arc)
    xs, ys = (np.arange(count) + 0.5 for count in classes.shape[::-1])
    for value in (1, 2, 3):
        own = np.concatenate([segments[sides[arc, 0] == value], segments[sides[arc, 1] == value][:, [2, 3, 0, 1]]])
        assert np.array_equal(enclosed(np.ascontiguousarray(own), xs, ys), classes == value)


@given(grids, integers(2, 9))
def test_large_patches_survive_the_merging_of_specks(classes, min_pixels):
    classes = classes + 1
    merged = classes.copy()
    merge_specks(merged, min_pixels)
    for value in np.unique(classes):
        patch, _ = ndimage.label(classes == value)
        large = (np.bincount(patch.ravel())[patch] >= min_pixels) & (patch > 0)
        assert (merged[large] == value).all()


@given(grids, floats(20, 80))
def test_smoothing_and_rounding_keep_loops_closed_and_junctions_in_place(classes, max_turn_deg):
    points, arc, _ = trace_arcs(classes)
    assume(len(arc))
    ends = points[line_ends(arc)].reshape(-1, 2, 2) / 3600
    is_loop = (points[line_ends(arc)][::2] % 1).any(axis=1)
    rounded, arc = round_corners(smooth_arcs(points / 3600, arc, is_loop), arc, is_loop, max_turn_deg, 30.0)
    after = rounded[line_ends(arc)].reshape(-1, 2, 2)
    assert np.array_equal(after[~is_loop], ends[~is_loop])
    assert np.array_equal(after[is_loop, 0], after[is_loop, 1])


def flat_region(folder, **place):
    region = Region(folder, **{"reach_m": 2000} | place)
    region.dem(100)
    return region


def build_with(region, settings):
    region.path("own.toml").write_text(settings)
    return run("--config", region.path("own.toml"), *region.arguments())


def streets(west, south, east, north, spacing_m=120):
    lines = [LineString([(x, south), (x, north)]) for x in range(west, east + 1, spacing_m)]
    lines += [LineString([(west, y), (east, y)]) for y in range(south, north + 1, spacing_m)]
    return [({"highway": "residential"}, line) for line in lines]


def test_a_diagonal_edge_has_no_stairs_and_land_use_fills_in_beyond_the_raster(tmp_path):
    region = flat_region(tmp_path)
    region.cover(lambda east, north: np.where(north > 0.3 * east, 41, 82))
    region.draw(({"landuse": "meadow"}, box(1000, -1500, 3500, -1000)))
    region.built()
    east, north, _ = region.vertices("DryCrop")
    on_edge = (abs(north - 0.3 * east) < 60) & (abs(east) < 1900)
    assert on_edge.sum() < 12
    assert list(region.material([1500, 3000, 3000], [-1200, -1200, 0])) == ["DryCrop", "Grassland", "Default"]


def test_the_finer_of_two_rasters_wins(tmp_path):
    region = flat_region(tmp_path, reach_m=3000)
    region.cover(lambda east, north: np.where(abs(north) < 1000, 11, 82), name="coarse.tif", per_degree=240)
    region.cover(lambda east, north: np.where(east < 0, 41, 0), name="fine.tif")
    region.built()
    found = region.material([-1500, -1500, 1500, 1500], [0, 2000, 0, 2000])
    assert list(found) == ["DeciduousForest", "DeciduousForest", "Lake", "DryCrop"]


@pytest.mark.parametrize(("per_degree", "side_m"), [(3600, 300), (240, 900)])
def test_a_square_of_pixels_is_rounded_and_a_speck_merges_away(tmp_path, per_degree, side_m):
    def classes(east, north):
        is_square = np.maximum(abs(east), abs(north)) < side_m / 2
        return np.where(is_square, 82, np.where(np.hypot(east - 1500, north - 1500) < 50, 52, 41))

    region = flat_region(tmp_path)
    region.cover(classes, per_degree=per_degree)
    region.built()
    outline = shapely.convex_hull(shapely.multipoints(np.column_stack(region.vertices("DryCrop")[:2])))
    sides = np.diff(shapely.get_coordinates(outline), axis=0) @ (1, 1j)
    assert np.degrees(abs(np.angle(sides / np.roll(sides, 1)))).max() < 60
    pixel_m2 = region.scale.prod() / per_degree**2
    pixels = np.count_nonzero(classes(*region.grid(per_degree)[:2]) == 82)
    assert outline.area == pytest.approx(pixels * pixel_m2, rel=0.15)
    assert region.material(1500, 1500) == "DeciduousForest"


USES = {
    "Sand": {"natural": "beach"},
    "GolfCourse": {"leisure": "golf_course"},
    "Industrial": {"landuse": "industrial"},
    "OpenMining": {"landuse": "quarry"},
    "Greenspace": {"leisure": "park"},
    "Vineyard": {"landuse": "vineyard"},
    "Glacier": {"natural": "glacier"},
    "Airport": {"aeroway": "aerodrome"},
    "MixedForest": {"landuse": "forest"},
}


@pytest.mark.parametrize(("per_degree", "forest", "town"), [(3600, "DryCrop", "DryCrop"), (240, "MixedForest", "Town")])
def test_what_says_more_wins_over_a_fine_raster_and_all_over_a_coarse_one(tmp_path, per_degree, forest, town):
    region = flat_region(tmp_path)
    region.cover(lambda east, north: np.full(east.shape, 82), per_degree=per_degree)
    east = -1600 + 400 * np.arange(len(USES))
    plots = [(tags, box(x - 150, 1000, x + 150, 1300)) for x, tags in zip(east, USES.values(), strict=True)]
    hairpins = LineString([(1000 + 500 * (turn % 2), -1500 + 25 * turn) for turn in range(40)])
    graves = {"landuse": "cemetery"}, box(0, 0, 200, 200)
    region.draw(*plots, graves, *streets(-1500, -1500, -500, -500), ({"highway": "residential"}, hairpins))
    region.built()
    assert list(region.material(east, 1150)) == [*list(USES)[:-1], forest]
    # FlightGear has no Cemetery in winter.
    assert list(region.material([100, -960, 1250], [100, -960, -1000])) == ["Greenspace", town, "DryCrop"]


def test_sealed_ground_beside_an_airfield_is_part_of_it_unless_it_has_streets(tmp_path):
    region = flat_region(tmp_path)
    region.cover(lambda east, north: np.full(east.shape, 24))
    region.draw(({"aeroway": "aerodrome"}, box(-800, -800, 800, 800)), *streets(850, -500, 1850, 500))
    region.built_by_buckets()
    assert list(region.material([-1000, 1100, -1500], 50)) == ["Airport", "Urban", "Urban"]


def test_the_project_file_changes_the_order_and_a_class_or_a_material(tmp_path):
    region = flat_region(tmp_path)
    region.cover(lambda east, north: np.where(east < 0, 41, 82))
    region.draw(({"landuse": "forest"}, box(500, 0, 900, 400)), ({"leisure": "golf_course"}, box(500, 900, 900, 1300)))
    places = [-1000, 1500, 700, 700], [0, 0, 200, 1100]
    region.tile()
    assert list(region.material(*places)) == ["DeciduousForest", "DryCrop", "DryCrop", "GolfCourse"]
    build_with(region, '[landcover]\nmaterials = { 41 = "scrub", GolfCourse = "Grass" }')
    assert list(region.material(*places)) == ["Scrub", "DryCrop", "DryCrop", "Grass"]
    order = ["MixedForest", "drawn polygons", "class polygons", "fine rasters", "land use", "coarse rasters"]
    build_with(region, f"[landcover]\norder = {json.dumps(order)}")
    assert list(region.material(*places)) == ["DeciduousForest", "DryCrop", "MixedForest", "DryCrop"]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('order = ["Sand"]', 'a place for "drawn polygons"'),
        ('order = ["fine raster"]', "one of the sources: drawn polygons"),
        ('materials = { 52 = "Scrb" }', "did you mean Scrub"),
        ('materials = { Marsh = "Lake" }', "Lake is water"),
    ],
)
def test_bad_settings_name_the_remedy(tmp_path, line, words):
    (tmp_path / "own.toml").write_text(f"[landcover]\n{line}\n")
    with pytest.raises(SettingsError, match=words):
        load_project(tmp_path / "own.toml")


def test_a_developed_strip_goes_only_where_we_draw_its_road(tmp_path):
    def classes(east, north):
        return np.where((abs(abs(north - 600) - 500) < 45) | (north < -800), 22, 42)

    region = flat_region(tmp_path)
    region.cover(classes)
    region.draw(({"highway": "primary"}, LineString([(-2000, 100), (2000, 100)])), *streets(-1800, -1800, 1800, -840))
    region.built()
    assert set(region.material(np.arange(-1500, 1500, 70), [[80], [120]]).ravel()) == {"EvergreenForest"}
    assert list(region.material(30, [100, 1100, -870, -1400])) == ["Road", "Town", "Town", "Town"]


def test_bare_ground_is_beach_on_a_shore_and_a_cliff_is_rock(tmp_path):
    region = Region(tmp_path, reach_m=2000)
    region.dem(
        lambda east, north: 5 + np.clip(north - 1000, 0, 200) * np.interp(east, [500, 900], [2, 1.4]), per_degree=3600
    )
    region.land(box(-1800, -1000, 3000, 1800))
    region.cover(lambda east, north: np.select([north < -1000, (north < -950) | (abs(north) < 200)], [11, 31], 42))
    region.built()
    found = region.material(0, [-980, -600, 0, 1100, 1400])
    assert list(found) == ["Sand", "EvergreenForest", "BarrenCover", "Rock", "EvergreenForest"]
    # At 54 degrees a fine raster is believed, and beyond its rim the slope decides.
    assert list(region.material([1400, 2600], 1100)) == ["EvergreenForest", "Rock"]


@pytest.mark.parametrize(("per_degree", "is_lowered"), [(3600, True), (7200, False)])
def test_a_coarse_dems_hotels_do_not_heap_up_a_beach_but_wide_dunes_stay(tmp_path, per_degree, is_lowered):
    region = Region(tmp_path, lon=10.25, reach_m=1000)
    region.dem(lambda east, north: np.clip((north - 35) * 2, 0, 25), per_degree=per_degree)
    region.land(box(-900, 0, 900, 900))
    region.draw(({"natural": "beach"}, box(-400, 0, -10, 75)), ({"natural": "beach"}, box(400, 0, 800, 300)))
    region.built_by_buckets()
    beach_m, behind_m, dune_m = region.height([-200, -200, 600], [70, 200, 200])
    assert (beach_m < 3) == is_lowered
    assert min(behind_m, dune_m) > 15


def test_slivers_between_land_uses_close_but_a_narrow_beach_stays(tmp_path):
    region = flat_region(tmp_path)
    meadows = [({"landuse": "meadow"}, box(*sides)) for sides in ((-900, -900, 900, -400), (-900, 400, 900, 900))]
    fields = [({"landuse": "farmland"}, box(x, -400, x + 896, 400)) for x in (-900, 4)]
    region.draw(*meadows, *fields, ({"natural": "beach"}, box(-500, 600, 500, 608)))
    region.built()
    assert list(region.material(0, [0, 604, 1200])) == ["DryCrop", "Sand", "Default"]


def test_an_airfield_is_grass_within_its_boundary(tmp_path):
    region = flat_region(tmp_path)
    region.cover(lambda east, north: np.full(east.shape, 24))
    region.runway((-600, 0), (600, 0), 328)
    corners = [region.degrees(*corner)[::-1] for corner in ((-1500, -700), (1500, -700), (1500, 700), (-1500, 700))]
    rows = [f"{code} {lat:.7f} {lon:.7f}" for code, (lat, lon) in zip((111, 111, 111, 113), corners, strict=True)]
    apt = region.path("apt.dat")
    apt.write_text(apt.read_text().replace("\n99\n", "\n".join(["", "130 Fence", *rows, "99", ""])))
    region.ingest("airports", apt)
    region.built()
    assert list(region.material([-1400, 0, 0], [0, 650, 750])) == ["Airport", "Airport", "Urban"]


def test_a_makers_polygons_lie_over_all_cover_and_under_roads_and_water(tmp_path):
    region = flat_region(tmp_path)
    region.cover(lambda east, north: np.full(east.shape, 82))
    road, pond = LineString([(-1500, 0), (1500, 0)]), box(300, 300, 500, 500)
    golf = box(-900, -900, 900, -300)
    region.draw(({"highway": "primary"}, road), ({"natural": "water"}, pond), ({"leisure": "golf_course"}, golf))
    own = [(box(-600, -600, 600, 600), {"material": "lava"}), (box(-110, 190, -90, 210), {"material": "Sand"})]
    region.ingest("landcover", region.geojson("own.geojson", *((region.in_degrees(s), row) for s, row in own)))
    survey = [region.in_degrees(box(-1200, south, 1200, south + 1000)) for south in (-1600, 900)]
    region.ingest("landcover", region.shapefile("survey.shp", survey, rows=[{"Code_18": "311"}, {"Code_18": "512"}]))
    region.built()
    found = region.material([0, 0, 400, -100, 0, 0, 0, 0], [100, 0, 400, 200, -400, -800, -1200, 1400])
    assert list(found) == ["Lava", "Road", "Lake", "Sand", "Lava", "GolfCourse", "DeciduousForest", "Lake"]


def test_every_source_of_cover_gives_a_bucket_the_same_bytes_alone(tmp_path, monkeypatch):
    region = Region(tmp_path, 10.25, 45.125, reach_m=1500)
    region.dem(lambda east, north: 300 + 250 * np.sin(east / 130) * (abs(north) < 300), per_degree=3600)
    region.cover(lambda east, north: np.select([north < 0, noise(east.shape, 1) + np.sin(east / 90) > 0], [0, 22], 41))
    region.draw(*streets(-700, -1200, 700, -400), ({"highway": "primary"}, LineString([(-1400, 700), (1400, 900)])))
    region.built()
    assert all(len(region.vertices(material)[0]) for material in ("Rock", "Town", "DeciduousForest"))
    monkeypatch.setattr(plan, "_SECTOR_VERTICES", 1)
    region.tile(out=tmp_path / "split")
    assert contents(tmp_path / "split" / "Terrain") == contents(region.out / "Terrain")


@given(floats(0, 5), floats(0, 5))
def test_a_blur_spreads_a_pixel_evenly_by_about_its_sigma_and_a_full_mask_does_not_overflow(sigma_rows, sigma_columns):
    weights, pixel, offsets = BlurWeights.of(sigma_rows, sigma_columns), np.zeros((61, 61), bool), np.arange(-30, 31)
    pixel[30, 30] = True
    shares = weights.sums(pixel) / weights.total
    assert shares.sum() == pytest.approx(1)
    for axis, sigma in ((1, sigma_rows), (0, sigma_columns)):
        assert shares.sum(axis) @ offsets == pytest.approx(0)
        assert shares.sum(axis) @ offsets**2 == pytest.approx(sigma**2, abs=0.34)
    assert weights.sums(np.ones((61, 61), bool))[30, 30] == weights.total


@given(grids, integers(0, 9))
def test_a_mask_grows_as_scipys_does(classes, steps):
    assert np.array_equal(dilated(classes == 1, steps), ndimage.maximum_filter(classes == 1, 2 * steps + 1))

"""Water steps where the ground and the map say so, and takes its heights from the water and not from the trees.

The cases lie side by side in a few regions, each across the corner of four cells, and are built once.
"""

import numpy as np
import pytest
from shapely import LineString, Point, box

from scenery_build.model.mesh import WATER
from tests.support.regions import Region, noise

LAKE, RIVER = {"natural": "water"}, {"natural": "water", "water": "river"}


def within(east, north, west, south, right, top):
    return (east > west) & (east < right) & (north > south) & (north < top)


def level(region, east, north, material="Lake"):
    """The one height of the water at these points."""
    assert set(np.ravel(region.material(east, north))) == {material}
    heights = np.ravel(region.height(east, north))
    assert np.ptp(heights) < 0.3
    return heights.mean()


def is_dry_between(region, start, stop):
    return bool(set(region.material(*np.linspace(start, stop, 400).T)) - WATER)


def built_without_doubt(region):
    region.built_by_buckets()
    assert "Doubt" not in region.verdict
    return region


def stepped_ground(east, north):
    """A band of ground for each case, 1 km from north to south."""
    bands = [
        np.where(east < 0, 200, 150),  # a dam on the cells' border
        np.where(north > -1500, 200, 190),  # a low dam that runs east and west
        np.interp(east, [-1000, 1000], [260, 200]),  # two lakes and a river
        np.where(east < 500, 200, 145),  # falls
        np.where(east < -700, 145, 200),  # falls that face west
        200 + 8 * np.clip(5.5 - abs(east - 300) / 500, 0, 5).astype(int),  # a ridge in steps
    ]
    return np.choose(np.clip((north + 3000) // 1000, 0, 5).astype(int), bands) + noise(east.shape, 0.5)


@pytest.fixture(scope="module")
def mapped(tmp_path_factory):
    region = Region(tmp_path_factory.mktemp("mapped"), 11, 45)
    region.dem(stepped_ground)
    region.draw(
        (LAKE, box(-1200, -2800, 0, -2200)),
        (LAKE, box(0, -2800, 1200, -2200)),
        (LAKE, box(500, -1500, 1500, -1150)),
        ({"landuse": "reservoir"}, box(500, -1850, 1500, -1500)),
        (LAKE, box(-1800, -1850, -600, -1150)),
        ({"waterway": "dam"}, LineString([(-1900, -1500), (-500, -1500)])),
        (LAKE, box(-2000, -850, -1000, -150) | box(-1100, -515, 1100, -485) | box(1000, -850, 2000, -150)),
        (LAKE, box(-2500, 440, 2500, 560)),
        ({"waterway": "river"}, LineString([(-2600, 500), (2600, 500)])),
        (RIVER, box(-2500, 1440, 2500, 1560)),
        ({"waterway": "canal"}, LineString([(-2900, 2300), (2900, 2300)])),
        ({"waterway": "canal"}, LineString([(2900, 2700), (1560, 2700), (-2900, 2700)])),
        ({"natural": "water", "water": "canal"}, box(-2900, 2680, 2900, 2720)),
        ({"waterway": "lock_gate"}, Point(1560, 2700)),
    )
    return built_without_doubt(region)


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    region = Region(tmp_path_factory.mktemp("seen"), 11, 45)
    region.dem(stepped_ground, per_degree=3600, box=region.bounds.whole_buckets().grown(0.001, 0.001))

    def classes(east, north):
        lakes = within(abs(east), north, 1000, -850, 2000, -150) | within(east, north, -1100, -520, 1100, -480)
        dammed = within(east, north, -1200, -2800, 1200, -2200)
        return np.where(lakes | dammed | within(east, north, -2500, 460, 2500, 540), 11, 41)

    region.cover(classes)
    return built_without_doubt(region)


@pytest.mark.parametrize(
    ("source", "upper", "lower", "levels_m"),
    [
        ("mapped", (-100, -2500), (150, -2500), (200, 150)),
        ("mapped", (1000, -1400), (1000, -1600), (200, 190)),
        ("mapped", (-1200, -1400), (-1200, -1600), (200, 190)),
        ("seen", (-400, -2500), (400, -2500), (200, 150)),
    ],
)
def test_a_dam_stands_between_two_levels(request, source, upper, lower, levels_m):
    region = request.getfixturevalue(source)
    assert (level(region, *upper), level(region, *lower)) == pytest.approx(levels_m, abs=1)
    assert is_dry_between(region, upper, lower)


@pytest.mark.parametrize("source", ["mapped", "seen"])
def test_two_lakes_in_one_outline_keep_their_levels_and_the_river_between_them_falls(request, source):
    region = request.getfixturevalue(source)
    assert level(region, [-1900, -1200], [-800, -200]) == pytest.approx(260, abs=1)
    assert level(region, [1900, 1200], [-800, -200]) == pytest.approx(200, abs=1)
    along = np.arange(-800, 801, 50)
    assert set(region.material(along, -500)) == {"Watercourse"}
    assert region.height(along, -500) == pytest.approx(230 - along * 0.03, abs=3)
    assert not is_dry_between(region, (-1500, -500), (1500, -500))


@pytest.mark.parametrize(
    ("source", "north", "fall"), [("mapped", 500, 500), ("mapped", 1500, -700), ("seen", 500, 500)]
)
def test_a_waterfall_stays_where_it_is(request, source, north, fall):
    region, along = request.getfixturevalue(source), np.arange(-2400, 2401, 25)
    along = along[abs(along - fall) > 130]
    assert set(region.material(along, north)) <= WATER
    assert region.height(along, north) == pytest.approx(stepped_ground(along, along * 0 + north), abs=3)


@pytest.mark.parametrize("north", [2300, 2700])
def test_a_canal_climbs_a_ridge_in_level_pounds_and_comes_down_again(mapped, north):
    for middle in (-2500, -1700, -1200, -700, -200, 300, 800, 1300, 1800, 2300):
        heights = mapped.height(middle + np.array([-120, 0, 120]), north)
        assert np.ptp(heights) < 1.5
        assert heights[1] == pytest.approx(stepped_ground(np.array([middle]), np.array([north]))[0], abs=2)


def rough_ground(east, north):
    """As radar sees it, with 3 m of noise: a band for each case, 2 km from west to east."""
    bands = [
        np.interp(north, [-700, 700], [200, 260]),  # two lakes and a river
        200 + np.clip(abs(east) - 40, 0, 300) * np.clip(north / 2500, 0, 1),  # an arm between steep banks
        200 + 90 * (np.hypot(east - 2000, north - 1800) < 130) + 12 * ((north < -500) & (north > -1500)),
    ]
    return np.choose(np.clip((east + 3000) // 2000, 0, 2).astype(int), bands) + noise(east.shape, 3)


@pytest.fixture(scope="module")
def rough(tmp_path_factory):
    """A fine DEM lies elsewhere in the cell, and says nothing of how well this water is seen."""
    region = Region(tmp_path_factory.mktemp("rough"), 11.5004, 15.125)
    region.dem(rough_ground)
    region.dem(200, name="fine.tif", per_degree=10_800, box=(11.9, 15.9, 11.91, 15.91))
    region.draw(
        (LAKE, box(-2500, -2700, -1500, -700) | box(-2020, -800, -1980, 800) | box(-2500, 700, -1500, 2700)),
        (LAKE, box(-500, -2500, 500, 500) | box(-40, 0, 40, 2500)),
        (LAKE, Point(2000, 1800).buffer(170) | box(1960, 600, 2040, 2900)),
        ({"natural": "water", "water": "canal"}, box(1980, -2900, 2020, 400)),
    )
    return built_without_doubt(region)


def test_noise_hides_no_step_between_two_lakes(rough):
    assert level(rough, -2000, [-2500, -1200]) == pytest.approx(200, abs=2)
    assert level(rough, -2000, [1200, 2500]) == pytest.approx(260, abs=2)
    assert rough.height(-2000, [-350, 0, 350]) == pytest.approx([215, 230, 245], abs=5)


def test_banks_do_not_make_a_river_of_a_lakes_arm(rough):
    assert level(rough, 0, [-2400, 0, 1000, 2400]) == pytest.approx(200, abs=2)


def test_a_hill_that_radar_saw_on_calm_water_is_level(rough):
    assert level(rough, 2000, [700, 1800, 2800]) == pytest.approx(200, abs=3)


def test_a_canal_with_no_line_climbs_too(rough):
    assert rough.height(2000, [-2300, -1000, 0]) == pytest.approx([200, 212, 200], abs=4.5)


def wooded_ground(east, north):
    """Fields at 100 m, with woods 25 m tall round three lakes and across two streams and a road."""
    gaps = [np.hypot(east - x, north - 1500) < radius for x, radius in ((0, 500), (-1500, 120), (1500, 60))]
    woods = (north > 700) & ~np.any(gaps, axis=0)
    woods |= within(east, north, 0, -800, 9000, -200) | within(east, north, -1500, -1800, 1000, -1200)
    woods |= within(east, north, -300, -2800, 300, -2200)
    return 100 + 25 * woods - (north < 0) * east / 1000


@pytest.fixture(scope="module")
def wooded(tmp_path_factory):
    region = Region(tmp_path_factory.mktemp("wooded"), 11.25, 45.06)
    region.dem(wooded_ground, per_degree=3600)
    region.draw(
        *((LAKE, Point(x, 1500).buffer(radius + 20)) for x, radius in ((0, 500), (-1500, 120), (1500, 60))),
        ({"waterway": "stream"}, LineString([(-2500, -500), (2900, -500)])),
        ({"waterway": "stream"}, LineString([(-2500, -1400), (2500, -1400)])),
        (RIVER, box(-2500, -1640, 2500, -1600)),
        ({"highway": "primary"}, LineString([(-2000, -2500), (2000, -2500)])),
    )
    return built_without_doubt(region)


@pytest.mark.parametrize("east", [0, -1500, 1500])
def test_trees_on_its_shore_do_not_lift_a_lake(wooded, east):
    assert level(wooded, east, 1500) == pytest.approx(100, abs=1)


@pytest.mark.parametrize("north", [-500, -1400, -1620, -2500])
def test_a_wood_lifts_neither_a_stream_nor_a_road(wooded, north):
    along = np.arange(-1900, 1900, 50)
    in_the_open = wooded_ground(along, along * 0 + north) < 110
    assert wooded.height(along, north)[in_the_open] == pytest.approx(100 - along[in_the_open] / 1000, abs=2)
    assert wooded.height(along, north).max() < 108
    assert wooded.height(200, north + 110 * (1 if north > -1600 else -1)) > 112  # the wood itself stands


def test_dry_and_covered_water_does_not_show_or_level_the_ground(tmp_path):
    region = Region(tmp_path, 10.25)
    region.dem(lambda east, north: 200 + east / 20)
    region.cover(lambda east, north: east * 0 + 41)
    dry = [LAKE | {"intermittent": "yes", "salt": "yes"}, {"landuse": "basin", "basin": "detention"}]
    dry += [RIVER | {"intermittent": "yes"}]
    hidden = [{"covered": "yes"}, {"location": "underground"}, {"tunnel": "culvert"}]
    areas = dry + [LAKE | tags for tags in hidden] + [RIVER | hidden[2]]
    lines = [{"waterway": "stream"} | tags for tags in [{"intermittent": "yes"}, *hidden]]
    north = np.arange(len(areas) + len(lines)) * 500 - 2500
    region.draw(
        *((tags, box(-600, y - 150, 600, y + 150)) for tags, y in zip(areas, north, strict=False)),
        *((tags, LineString([(900, y), (-900, y)])) for tags, y in zip(lines, north[len(areas) :], strict=True)),
    )
    built_without_doubt(region)
    forest = ["DeciduousForest"]
    assert list(region.material(0, north)) == ["DryLake", "Greenspace", "Gravel", *forest * 4, "Gravel", *forest * 3]
    for east in (-500, 500):
        assert region.height(east, north) == pytest.approx(200 + east / 20, abs=2)

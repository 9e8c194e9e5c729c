"""Roads are level from side to side and smooth along, and bridges and tunnels leave the ground alone."""

import numpy as np
import shapely
from hypothesis import given
from hypothesis import strategies as st
from shapely import LineString, box

from scenery_build.model.features import Features, Layer
from scenery_build.simplify.lines import simplified_lines
from scenery_build.simplify.polygons import simplified_polygons
from tests.support.cli import run
from tests.support.regions import Region, hills, noise

ROAD = {"highway": "primary"}


def test_a_road_along_a_steep_slope_is_level_across_at_junctions_and_borders_too(tmp_path):
    region = Region(tmp_path, 11, 45.06, reach_m=2000)
    region.dem(lambda east, north: 4000 + 0.4 * north)
    contour = LineString([(-1500, 0), (-600, 0), (0, 0), (500, 0), (1500, 0)])
    sides = [
        LineString([(-600, 0), (-600, 300)]),
        LineString([(0, 0), (200, -300)]),
        LineString([(450, -200), (500, 0), (550, 200)]),
    ]
    region.draw((ROAD, contour), *((ROAD, side) for side in sides))
    region.built()
    along = np.arange(-1490, 1490, 2.5)
    assert set(region.material(along, 4.7)) == set(region.material(along, -4.7)) == {"Road"}
    assert abs(region.height(along, 4.7) - region.height(along, -4.7)).max() < 0.2


def test_a_grade_is_smoother_than_the_ground_under_it(tmp_path):
    region = Region(tmp_path)
    region.dem(lambda east, north: 100 + noise(east.shape, 3), per_degree=3600)
    region.draw((ROAD, LineString([(-2000, 0), (2000, 0)])))
    region.built("--max-error", 3)
    assert abs(np.diff(region.height(np.arange(-1990, 1990, 10), 0))).max() / 10 < 0.05


def test_bridges_and_tunnels_leave_the_lake_and_the_hill_alone(tmp_path):
    region = Region(tmp_path)
    region.dem(lambda east, north: 100 + np.maximum(0, 200 - np.hypot(east - 1500, north) / 4))
    lake, ordinary = (
        ({"natural": "water"}, box(-2000, -500, -1000, 500)),
        ({**ROAD, "bridge": "no"}, LineString([(-900, 2000), (900, 2000)])),
    )
    region.draw(lake, ordinary)
    region.built()
    east, north = np.mgrid[-2500:2500:20, -300:301:50]
    before = region.height(east, north), region.material(east, north)
    spans = [
        ({**ROAD, "bridge": "yes"}, LineString([(-2100, 100), (-900, 100)])),
        ({**ROAD, "bridge": "viaduct"}, LineString([(-2100, -100), (-900, -100)])),
        ({**ROAD, "tunnel": "yes"}, LineString([(600, 0), (2400, 0)])),
    ]
    region.draw(lake, ordinary, *spans)
    region.built()
    # The bridges' ends rise on the lake's banks.
    untouched = (before[1] == "Lake") | (east > 0)
    assert abs(region.height(east, north) - before[0])[untouched].max() < 0.1
    assert np.array_equal(region.material(east, north), before[1])
    assert region.material(0, 2000) == "Road"


def test_a_road_has_no_gap_at_sharp_bends_or_where_ways_join(tmp_path):
    region = Region(tmp_path)
    region.dem(hills)
    points = [(0, 0), (200, 0), (205, 12), (0, 30), (0, 300), (8, 305), (300, 600), (300, 900)]
    region.draw(
        (ROAD, LineString(points[:5])),
        (ROAD, LineString(points[4:7])),
        ({"highway": "motorway"}, LineString(points[6:])),
    )
    region.built()
    middle = shapely.get_coordinates(LineString(points).segmentize(0.5))[2:-2]
    for shift in ((1, 1), (-1, 1), (1, -1), (-1, -1)):
        assert set(region.material(*(middle[3:-3] + shift).T)) == {"Road", "Freeway"}


def test_simplify_prints_the_points_before_and_after(tmp_path):
    region = Region(tmp_path)
    region.draw((ROAD, LineString([(x, 0) for x in range(300, 1300, 10)])))
    assert (
        "paths: 100 points before, 2 after"
        in run("--db", region.db, "simplify", "--inland", "--bounds", *region.bounds).stdout
    )


walks = st.lists(st.tuples(st.integers(-40, 40), st.integers(-40, 40)), min_size=3, max_size=30, unique=True)


@given(st.lists(walks, min_size=1, max_size=5), st.floats(0, 100))
def test_simplified_lines_stay_within_tolerance_and_keep_their_junctions(drawn, tolerance_m):
    lines = [LineString(np.array(points) / 1e5 + (0.01, 0.01)) for points in drawn]
    simple, _ = simplified_lines(Features.of(lines, layer=Layer.ROAD), tolerance_m)
    for number, line in enumerate(lines):
        kept = simple.lonlat[simple.line == number]
        assert (
            shapely.distance(shapely.points(line.coords), LineString(kept)).max() * 111_320
            <= tolerance_m * 1.001 + 1e-6
        )
        shared = set(line.coords) & {point for other in lines if other is not line for point in other.coords}
        assert shared <= set(map(tuple, kept))


@given(walks, st.floats(0, 30))
def test_simplified_polygons_are_valid(points, tolerance_m):
    valid = shapely.make_valid(shapely.Polygon(np.array(points) / 1e5), method="structure", keep_collapsed=False)
    if not valid.is_empty:
        assert shapely.is_valid(simplified_polygons(np.array([valid]), tolerance_m)[0]).all()

"""Decks meet their roads, can be driven, clear what they cross, and are the same however the area is cut up."""

import numpy as np
import pytest
from shapely import LineString, box

from scenery_build.pipeline import plan
from tests.support.regions import Region, contents, hills, noise
from tests.support.structures import ROADWAYS, driven_heights, heights_on, triangles

ROAD, MOTORWAY, RAIL = {"highway": "primary"}, {"highway": "motorway"}, {"railway": "rail"}


def bridged(tags, start, first, last, stop, layer=1):
    """A way on the ground from start to stop, with a bridge from first to last."""
    span = {**tags, "bridge": "yes", "layer": str(layer)}
    return (tags, LineString([start, first])), (span, LineString([first, last])), (tags, LineString([last, stop]))


def steepest(heights, step_m):
    return abs(np.diff(heights)).max() / step_m


def test_an_interchange_stacks_by_layer_on_embankments_that_can_be_driven(tmp_path):
    region = Region(tmp_path, reach_m=1000)
    region.dem(100)
    region.draw(
        (RAIL, LineString([(-900, -900), (900, 900)])),
        *bridged(MOTORWAY, (-900, 0), (-60, 0), (60, 0), (900, 0), layer=1),
        *bridged(ROAD, (0, -900), (0, -150), (0, 150), (0, 900), layer=2),
    )
    region.built()
    assert region.height(0, 0) == pytest.approx(100, abs=0.1)
    motorway, road = (heights_on(triangles(region, "bridges", name), 0, 0)[0] for name in ("Freeway", "Road"))
    assert (motorway, road) == pytest.approx((107.5, 113.5), abs=0.2)
    along = np.arange(-800, 800, 2.0)
    for heights in driven_heights(region, along, 1, np.fmin), driven_heights(region, 1, along):
        assert steepest(heights[abs(along) > 8], 2) < 0.07
        assert heights[[0, -1]] == pytest.approx(100, abs=0.1)
    assert region.material(-65, 0) == "Freeway"
    assert region.height(-65, 0) > 104
    assert np.isfinite(heights_on(triangles(region, "bridges", "Freeway"), 30, [-5.9, 5.9])).all()
    assert np.isnan(heights_on(triangles(region, "bridges", "Freeway"), 30, [-6.1, 6.1])).all()

    concrete = triangles(region, "bridges", "pc_tiedown")
    feet = concrete[concrete[..., 2] < 100]
    assert (abs(feet[:, 1]) > 20).any() and (abs(feet[:, 1]) < 140).any(), "the long bridge has piers"
    assert abs(feet[:, 0] - feet[:, 1]).min() > 2.5 * 2**0.5, "none stands on the railway"


def test_a_lake_has_a_deck_over_it_and_stays_level(tmp_path):
    region = Region(tmp_path, reach_m=1500)
    region.dem(100)
    crossing = bridged(ROAD, (-1200, 0), (-520, 0), (520, 0), (1200, 0))
    region.draw(({"natural": "water"}, box(-500, -500, 500, 500)), *crossing)
    region.built()
    along = np.arange(-490, 490, 5.0)
    assert set(region.material(along, 0)) == {"Lake"}
    assert region.height(along, 0) == pytest.approx(100, abs=0.1)
    assert driven_heights(region, along, 0).min() > 101.5
    assert steepest(driven_heights(region, np.arange(-1100, 1100, 2.0), 0), 2) < 0.07


def test_a_viaduct_runs_straight_over_a_valley_and_rough_ground_never_shows_through_it(tmp_path):
    region = Region(tmp_path, reach_m=1500)
    valley = lambda east, north: 300 + 0.03 * east - 60 * np.exp(-((east / 200) ** 2)) + noise(east.shape, 9)  # noqa: E731
    region.dem(valley, per_degree=3600)
    region.draw(*bridged(MOTORWAY, (-1400, 0), (-900, 0), (900, 0), (1400, 0)))
    region.built()
    along = np.arange(-885, 885, 3.0)
    for aside in (-5.5, 0, 5.5):
        assert (driven_heights(region, along, aside) - region.height(along, aside)).min() > 0.3
    assert driven_heights(region, 0, 0) == pytest.approx(303, abs=6)
    assert steepest(driven_heights(region, np.arange(-905, 905, 2.0), 0), 2) < 0.15


def test_a_ramp_leaves_a_viaduct_with_no_step_and_no_parapet_across_it(tmp_path):
    region = Region(tmp_path, reach_m=1000)
    region.dem(50)
    link, span = {"highway": "motorway_link"}, {"bridge": "yes", "layer": "1"}
    region.draw(
        ({**MOTORWAY, **span}, LineString([(-800, 0), (0, 0), (800, 0)])),
        ({**link, **span}, LineString([(0, 0), (250, -35)])),
        (link, LineString([(250, -35), (600, -84)])),
    )
    region.built()
    east = np.arange(0.0, 500, 1)
    heights = driven_heights(region, east, -0.14 * east)
    assert heights[0] > 53 and abs(np.diff(heights)).max() < 0.3
    concrete = heights_on(triangles(region, "bridges", "pc_tiedown"), east / 4, -0.035 * east)
    assert not (concrete > driven_heights(region, east / 4, -0.035 * east)).any()


def test_a_short_link_beside_an_overpass_does_not_lift_the_road_under_it(tmp_path):
    region = Region(tmp_path, reach_m=1000)
    region.dem(20)
    region.draw(
        (ROAD, LineString([(0, -500), (0, 40), (0, 500)])),
        *bridged(ROAD, (-500, 0), (-25, 0), (25, 0), (500, 0)),
        (ROAD, LineString([(25, 0), (45, 30), (0, 40)])),
    )
    region.built()
    assert region.height(0, 0) < 21.5
    assert driven_heights(region, 0, 0) - region.height(0, 0) > 4.5


def test_a_stream_runs_on_under_a_bridge(tmp_path):
    region = Region(tmp_path, reach_m=1000)
    region.dem(20)
    stream = {"waterway": "stream"}, LineString([(1, -500), (1, 500)])
    region.draw(stream, *bridged(ROAD, (-500, 0), (-12, 0), (12, 0), (500, 0)))
    region.built()
    assert region.material(1, 0) == "Stream"
    assert driven_heights(region, 1, 0) - region.height(1, 0) > 1.5


def test_a_bridge_crosses_a_bucket_of_open_sea(tmp_path):
    region = Region(tmp_path, 10.0625, 1.06, reach_m=9000)
    region.land(box(-9000, -500, -7200, 500), box(7200, -500, 9000, 500))
    region.dem(lambda east, north: np.where(abs(east) > 7000, 8, np.nan), per_degree=600)
    region.draw(*bridged(ROAD, (-8500, 0), (-7300, 0), (7300, 0), (8500, 0)))
    region.built()
    assert len(region.tiles()) == 3
    heights = driven_heights(region, np.arange(-7500, 7500, 20.0), 0)
    assert heights.min() > 4 and steepest(heights, 20) < 0.06


def test_land_that_the_coastline_lacks_gets_no_sea_tile_for_its_bridges(tmp_path):
    region = Region(tmp_path, 10.0625, 1.06, reach_m=9000)
    region.land(box(-9000, -500, -7200, 500))
    region.dem(8, per_degree=120)
    region.draw(*bridged(ROAD, (-500, 0), (-30, 0), (30, 0), (500, 0)))
    region.tile()
    assert len(region.tiles()) == 1


@pytest.mark.parametrize(
    "afar", [(ROAD, LineString([(6500, 0), (6500, 300)])), ({"natural": "water"}, box(6000, -200, 7020, 200))]
)
def test_a_long_bridge_is_the_same_whichever_sector_fits_it(tmp_path, monkeypatch, afar):
    """It crosses a whole degree, and comes down beyond the sector's margin: at a junction, or on a shore."""
    region = Region(tmp_path, 11, 45.06, reach_m=1000)
    region.dem(lambda east, north: hills(east, north) / 4 + np.maximum(east, 0) / 30, box=(10.7, 44.95, 11.3, 45.2))
    span = {**MOTORWAY, "bridge": "yes"}
    region.draw(
        *bridged(MOTORWAY, (-1500, 0), (-900, 0), (5500, 0), (5500, -1))[:2],
        (span, LineString([(5500, 0), (6500, 0)])),
        (span, LineString([(6500, 0), (7000, 0)])),
        (MOTORWAY, LineString([(7000, 0), (7500, 0)])),
        (ROAD, LineString([(30, -500), (30, 500)])),
        afar,
    )
    region.built()
    heights = heights_on(triangles(region, "bridges", *ROADWAYS), np.arange(-60, 60, 0.5), 0)
    assert abs(np.diff(heights, 2)).max() < 0.03

    monkeypatch.setattr(plan, "_SECTOR_VERTICES", 1)
    region.tile(out=tmp_path / "split")
    ignoring = ("Build/",)
    assert contents(tmp_path / "split", ignoring=ignoring) == contents(region.out, ignoring=ignoring)


@pytest.mark.parametrize(("lon", "lat", "seed"), [(180, -17, 0), (11, 62, 1)])
def test_tangles_of_bridges_on_a_corner_of_cells_fit_together(tmp_path, lon, lat, seed):
    """With loops, loose ends and repeated ways; at 180 degrees, and where buckets change their width."""
    region = Region(tmp_path, lon, lat, reach_m=600)
    region.dem(lambda east, north: hills(east, north) / 5, per_degree=300)
    random = np.random.default_rng(seed)
    junctions = random.uniform(-400, 400, (14, 2))
    kinds = [ROAD, MOTORWAY, RAIL, {"waterway": "stream"}, {"power": "line"}]
    drawn = [
        (
            {**kinds[random.integers(5)], "bridge": random.choice(["yes", "no"]), "layer": str(random.integers(-1, 4))},
            LineString(junctions[random.choice(14, 3, replace=False)]),
        )
        for _ in range(24)
    ]
    ring = {**ROAD, "bridge": "yes"}, LineString([(450, 450), (-450, 450), (-450, -450), (450, -450), (450, 450)])
    region.draw(*drawn, drawn[0], ring)
    region.built()
    assert np.isfinite(triangles(region, "bridges")).all()
    decks, along = triangles(region, "bridges", "Road"), np.arange(-30, 30, 0.5)
    for east, north in (along, 450), (450, along):
        assert steepest(heights_on(decks, east, north), 0.5) < 0.15


def test_kahala_a_road_along_the_foot_of_a_low_viaduct_gets_no_ridge(tmp_path):
    region = Region(tmp_path, reach_m=1000)
    region.dem(lambda east, north: 100 + 5 * np.exp(-((east / 40) ** 2)) + 0 * north, per_degree=3600)
    region.draw(*bridged(MOTORWAY, (-900, 0), (-400, 0), (400, 0), (900, 0)), (ROAD, LineString([(-300, 6), (300, 6)])))
    region.built()
    along = np.arange(-290, 290, 5.0)
    assert abs(region.height(along, 6) - region.height(along, 9)).max() < 0.4

"""Dense places keep everything by default, and a budget that binds says what it cost."""

import json

import numpy as np
import pytest
from shapely import LineString, Point, box

from tests.support.cli import run
from tests.support.regions import Region, hills

LANES = range(-1480, 1500, 77)  # 26 km of street a square kilometre


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    region = Region(tmp_path_factory.mktemp("town"), 10.375, 50.06, reach_m=1600)
    region.dem(hills)
    region.cover(lambda east, north: np.where(np.sin(east / 90) > np.cos(north / 70), 41, 82), per_degree=12_000)
    lanes = [LineString([(x, -1500), (x, 1500)]) for x in LANES] + [LineString([(-1500, y), (1500, y)]) for y in LANES]
    region.draw(
        *(({"highway": "residential"}, lane) for lane in lanes),
        *(({"natural": "water"}, Point(x + 38, 100).buffer(12, 2)) for x in LANES),
        *(({"leisure": "park"}, box(x + 20, 620, x + 55, 660)) for x in LANES),
        ({"highway": "secondary"}, LineString([(-1500, 20), (1500, 20)])),
    )
    return region


def build_within(region, max_triangles):
    region.path("own.toml").write_text(f"[quality]\nmax_triangles = {max_triangles}\n")
    result = run("--config", region.path("own.toml"), *region.arguments("--report", region.path("report.json")))
    report = json.loads(region.path("report.json").read_text())
    return result, report["counts"]["triangles"], "; ".join(report["omissions"].get(str(region.tiles()[0]), ()))


def shown(region):
    """The materials on the streets, in the ponds, in the parks and on the main road."""
    middles = np.array(LANES[:-1]) + 38
    return [set(region.material(*places)) for places in ((LANES, 900), (middles, 100), (middles, 640), (middles, 20))]


def test_by_default_every_street_pond_and_class_is_there(town):
    assert "budget" not in town.built().stderr
    assert shown(town) == [{"Road"}, {"Lake"}, {"Greenspace"}, {"Road"}]
    assert all(len(town.vertices(material)[0]) for material in ("DeciduousForest", "DryCrop"))


def test_a_budget_costs_tolerance_then_specks_then_streets_but_never_a_main_road(town):
    _, full, omissions = build_within(town, 1_000_000)
    assert not omissions
    _, triangles, omissions = build_within(town, full - 500)
    assert full - 502 <= triangles <= full - 500
    assert omissions.startswith("the ground is within")
    assert ";" not in omissions

    while "patches of land cover" not in omissions:
        budget = min(triangles - 900, 24_500)
        _, triangles, omissions = build_within(town, budget)
        assert triangles <= budget
    assert shown(town)[0] == {"Road"}

    result, triangles, omissions = build_within(town, 1000)
    assert "every Road of rank 30 was left out" in omissions
    assert f"it has {triangles:,} triangles all the same" in omissions
    streets, ponds, _, main_road = shown(town)
    assert ("Road" in streets, ponds, main_road) == (False, {"Lake"}, {"Road"})
    assert omissions in result.stderr
    assert "1 cut down to the budget" in result.stdout
    assert omissions in build_within(town, 1000)[0].stderr
    assert omissions in town.verify().stdout

"""Water and roads are held to the DEM around them. Patches put them where the shaping never would."""

import json

import numpy as np
import pytest
from shapely import LineString, Point, box

from scenery_build.geometry.grid import Bucket
from tests.support.cli import run
from tests.support.neighbours import around, their_scenery
from tests.support.regions import Region, noise

# Each case lies in a bucket of its own, from west to east.
BUCKET_M = 13_900


def doubts_in(region):
    report = json.loads(run("--db", region.db, "verify", region.out, "--jobs", 1, "--json").stdout)
    assert report["passed"]
    return report["doubts"]


def test_what_stands_far_off_the_dem_is_doubted_with_its_place(tmp_path):
    cases = [
        ("Lake", 250, "perched-lake", "50 m above"),
        ("Lake", 140, "water-height", "60 m below"),
        ("Watercourse", 223, "water-height", "23 m above"),
        ("Stream", 142, "water-height", "58 m below"),
        ("Road", 230, "road-height", "30 m above"),
        ("Railroad", 150, "road-height", "50 m below"),
    ]
    region = Region(tmp_path, 10.06, 0.06)
    region.bounds = region.bounds._replace(east=10.7)
    region.dem(200)
    places = [Point(BUCKET_M * number, 0) for number in range(len(cases))]
    patches = [
        (region.in_degrees(place.buffer(200)), {"material": material, "height_m": height_m})
        for place, (material, height_m, *_) in zip(places, cases, strict=True)
    ]
    region.ingest("patches", region.geojson("patches.geojson", *patches))
    region.built()
    assert "No faults. Doubts, where the DEM disagrees: 6." in region.verdict
    doubts = sorted(doubts_in(region), key=lambda doubt: doubt["lon"])
    for doubt, place, (*_, kind, words) in zip(doubts, places, cases, strict=True):
        assert doubt["kind"] == kind and words in doubt["message"]
        assert (doubt["lon"], doubt["lat"]) == pytest.approx(region.degrees(place.x, 0), abs=0.002)


def test_a_lakes_bed_a_gorge_and_a_ledge_raise_no_doubt(tmp_path):
    def ground(east, north):
        bed = np.minimum(np.hypot(east + 1500, north) / 5 - 160, 0)
        return 500 + bed + np.clip(abs(east - 1000), 0, 400) * (east > 0) * 1.2 + noise(east.shape, 3)

    region = Region(tmp_path)
    region.dem(ground)
    region.draw(
        ({"natural": "water"}, Point(-1500, 0).buffer(800)),
        ({"waterway": "river"}, LineString([(1000, -2500), (1000, 2500)])),
        ({"natural": "water", "water": "river"}, box(980, -2500, 1020, 2500)),
        ({"highway": "primary"}, LineString([(1200, -2500), (1250, 2500)])),
    )
    region.built()
    assert region.height(-1500, 0) == pytest.approx(495, abs=10)
    assert doubts_in(region) == []


def test_a_road_that_climbs_to_meet_other_scenery_raises_no_doubt(tmp_path):
    region = Region(tmp_path, 10.23, 45.06, reach_m=1000)
    region.dem(100)
    region.draw(({"highway": "primary"}, LineString([(0, 0), (2500, 0)])))
    region.built("--match", their_scenery(tmp_path / "theirs", around(Bucket.at(10.23, 45.06))))
    assert region.material(1400, 0) == "Road" and region.height(1400, 0) > 150
    assert doubts_in(region) == []

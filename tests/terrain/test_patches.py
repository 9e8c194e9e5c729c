"""Patches that slope, or that smooth the ground over."""

import numpy as np
import pytest
from shapely import box

from tests.support.regions import Region


def patched(region, *patches):
    return region.geojson("patches.geojson", *((region.in_degrees(shape), row) for shape, row in patches))


def test_a_patch_slopes_or_smooths_across_a_buckets_border(tmp_path):
    region = Region(tmp_path, 10.25, 45.06, reach_m=1500)
    region.dem(lambda east, north: 300 + 0.05 * north + 80 * (np.hypot(east, north - 800) < 100), per_degree=3600)
    ramp = box(-300, -200, 300, 200), {"height_m": 310, "slope_pct": "2 %", "uphill_deg": 90}
    sunk_ramp = box(-300, -1000, 300, -600), {"slope_pct": 10, "uphill_deg": 180}
    region.ingest("patches", patched(region, ramp, sunk_ramp, (box(-200, 600, 200, 1000), {"smooth": True})))
    region.built()
    east, north = np.mgrid[-190:191:38, -190:191:38]
    assert region.height(east, north) == pytest.approx(310 + 0.02 * east, abs=0.05)
    assert region.height(east, north - 800) == pytest.approx(260 - 0.1 * north, abs=0.3)
    assert region.height(east, north + 800) == pytest.approx(340 + 0.05 * north, abs=0.1)


@pytest.mark.parametrize(
    ("properties", "words"),
    [
        ({"slope_pct": 3}, "needs `uphill_deg`"),
        ({"smooth": "maybe"}, "write true or false"),
        ({"smooth": "yes", "height_m": 5}, "takes its heights from its rim"),
        ({"material": "Lake", "slope_pct": 3, "uphill_deg": 0}, "Lake is level"),
    ],
)
def test_a_patch_that_contradicts_itself_is_refused(tmp_path, properties, words):
    region = Region(tmp_path)
    assert words in region.refusal("patches", patched(region, (box(0, 0, 100, 100), properties)))

"""What cannot be ground is mended and counted, and what can be is kept."""

import numpy as np
import pytest

from tests.support.regions import Region


@pytest.mark.parametrize(
    "has_data",
    [
        lambda east, north: (abs(east + north / 5) < 1800) & (abs(north - east / 5) < 1800),
        lambda east, north: np.hypot(east, north) < 2000 + 200 * np.sin(north / 150),
        lambda east, north: north < 1000,
    ],
    ids=["reprojected", "clipped to a border", "padded"],
)
def test_a_collar_of_untagged_zeros_is_no_data(tmp_path, has_data):
    region = Region(tmp_path, 10.25)
    region.dem(600, per_degree=240)
    result = region.dem(lambda x, y: 600 * has_data(x, y), name="patch.tif", box=region.bounds)
    assert "margin of zeros" in result.stderr
    region.built_by_buckets()
    assert region.vertices("Default")[2] == pytest.approx(600, abs=1)


def test_the_zeros_of_a_sea_are_heights(tmp_path):
    result = Region(tmp_path).dem(lambda east, north: np.maximum(0, 200 - np.hypot(east, north) / 20).round())
    assert "zeros" not in result.stderr
    assert "filled" not in result.stdout


@pytest.mark.parametrize("per_degree", [1200, 3600])
def test_pits_and_spikes_are_mended_and_quarries_polders_and_peaks_survive(tmp_path, per_degree):
    region, post_m = Region(tmp_path, 10.125, 0.06), 111_320 / per_degree

    def ground(east, north):
        def reach(x, y):
            return np.hypot(east - x, north - y)

        height = np.where(north > 1000, 200.0, 4.0)
        height[reach(-2000, 2000) == reach(-2000, 2000).min()] += 300  # a spike
        height[(abs(east - 10) < post_m) & (abs(north - 2000) < post_m)] -= 120  # a pit of four posts
        height -= np.maximum(0, 56 - reach(0, 0) / 4)  # a false depth
        height[reach(2000, 2000) < 200] -= 70  # a quarry
        height[reach(-2000, -1500) < 300] = -6  # a polder
        height[reach(0, -2000) < 800] = -60  # an open mine
        return height + np.maximum(0, 300 - reach(2000, -1000))  # a peak

    assert "pit-or-spike" in region.dem(ground, per_degree=per_degree).stdout
    region.built_by_buckets()
    east, north = np.array([(-2000, 2000), (0, 2000), (0, 0), (2000, 2000), (-2000, -1500), (0, -2000)]).T
    assert region.height(east, north) == pytest.approx([200, 200, 4, 130, -6, -60], abs=12)
    assert region.vertices("Default")[2].max() == pytest.approx(304 - post_m / 3, abs=post_m / 2)

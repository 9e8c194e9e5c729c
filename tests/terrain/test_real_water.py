"""Real places whose water or DEM has misled a compiler."""

import numpy as np
import pytest

from scenery_build import open_scenery
from scenery_build.geometry.grid import Bucket
from scenery_build.model.mesh import WATER
from tests.support.cli import run
from tests.support.shared import shared


def built(folder, sources, buckets, *options):
    """The buckets, from the sources' files around them. `verify` must have nothing to say."""
    store, corners = ("--db", folder / "store.gpkg"), np.reshape([bucket.box for bucket in buckets], (-1, 2))
    around = (*corners.min(axis=0), *corners.max(axis=0))
    for kind, path, *more in sources:
        run(*store, "ingest", kind, shared(f"data/{path}"), "--bounds", *around, "--jobs", 1, *more)
    for bucket in buckets:
        run(*store, "tile", "--bounds", *bucket.box, "--out", folder / "out", "--no-objects", "--jobs", 1, *options)
    assert "Doubt" not in run(*store, "verify", folder / "out", "--jobs", 1).stdout
    return open_scenery(folder / "out")


@pytest.fixture(scope="module")
def bay(tmp_path_factory):
    """The finer DEM covers only the city, so it must not change how the water beyond it is judged."""
    sources = [("dem", "sfbay/N37W123.hgt"), ("dem", "sfbay/sf-elevation.tif")]
    sources += [("coastline", "sfbay/land/land_polygons.shp"), ("landcover", "sfbay/nlcd.tif")]
    return built(tmp_path_factory.mktemp("bay"), sources, [Bucket.at(-122.38, 37.55), Bucket.at(-122.07, 37.53)])


def test_crystal_springs_has_one_level_to_the_ends_of_its_arms(bay):
    lon, lat = np.array([(-122.3878, 37.5523), (-122.3845, 37.5333), (-122.365, 37.527), (-122.338, 37.501)]).T
    assert set(bay.material(lon, lat)) == {"Lake"}
    assert bay.elevation(lon, lat) == pytest.approx(83, abs=1)


def test_foster_citys_lagoon_lies_under_the_hill_that_radar_saw(bay):
    assert bay.material(-122.27167, 37.55417) == "Lake"
    assert bay.elevation(-122.27167, 37.55417) == pytest.approx(0, abs=3)


def test_newarks_pit_is_mended(bay):
    assert bay.elevation(-122.0775, 37.53833) == pytest.approx(3, abs=8)


@pytest.mark.parametrize(
    ("dem", "coast", "cover", "shore", "offshore"),
    [
        (
            "oahu/N21W158.hgt.zip",
            "oahu/land/land_polygons.shp",
            "oahu/nlcd.tif",
            (-157.757, 21.2725),
            (-157.757, 21.26),
        ),
        (
            "formats/n00_e006_3arc_v2.dt1",
            "world/ne_10m_land.zip",
            "saotome/ESA_WorldCover_10m_2021_v200_N00E006_Map.tif",
            (6.708, 0.2),
            (6.74, 0.2),
        ),
    ],
    ids=["Maunalua Bay", "Sao Tome"],
)
def test_a_bay_that_only_the_land_cover_has_is_open_sea(tmp_path, dem, coast, cover, shore, offshore):
    scenery = built(tmp_path, [("dem", dem), ("coastline", coast), ("landcover", cover)], [Bucket.at(*shore)])
    assert set(scenery.material(*np.linspace(shore, offshore, 2000).T)) == {"Ocean"}


def test_the_caspians_north_shore_stands_above_its_water(tmp_path):
    sources = [("dem", "world/etopo5.tif"), ("coastline", "world/ne_10m_land.zip")]
    sources += [("landcover", "world/modis-igbp.tif", "--legend", "igbp")]
    buckets = [Bucket(51, south) for south in np.arange(46.75, 47.25, 0.125).tolist()]
    scenery = built(tmp_path, sources, buckets, "--quality", "draft")
    lon, lat = np.meshgrid(np.linspace(51.01, 51.24, 12), np.linspace(46.76, 47.24, 40))
    is_water, height_m = np.isin(scenery.material(lon, lat), list(WATER)), scenery.elevation(lon, lat)
    assert is_water[0].all() and not is_water[-1].any()
    assert height_m[is_water] == pytest.approx(-28, abs=1)
    assert height_m[~is_water].min() > -28.5

"""Addresses are worked out here, and never requested."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scenery_build.errors import SettingsError
from scenery_build.fetch.providers import Provider, load_providers
from scenery_build.geometry.grid import WORLD, Area, Box, Quad
from scenery_build.model.sources import SourceKind


def tiles(area, tile_deg):
    provider = Provider(SourceKind.DEM, ("{lat}{lon}",), tile_deg=tile_deg)
    return [name for (name,) in provider.wanted(area, ())]


def test_the_shipped_patterns_spell_the_providers_file_names():
    area = Area(boxes=(Box(-171.8, -13.8, -171.5, -13.5),))
    names = {
        name: [url.rpartition("/")[2] for urls in provider.wanted(area, ["australia-oceania/samoa"]) for url in urls]
        for name, provider in load_providers(None).items()
    }
    assert names == {
        "copernicus": ["Copernicus_DSM_COG_10_S14_00_W172_00_DEM.tif", "Copernicus_DSM_COG_30_S14_00_W172_00_DEM.tif"],
        "land-polygons": ["land-polygons-split-4326.zip"],
        "worldcover": ["ESA_WorldCover_10m_2021_v200_S15W174_Map.tif"],
        "geofabrik": ["samoa-latest.osm.pbf"],
        "ourairports": ["airports.csv", "runways.csv", "airport-frequencies.csv", "navaids.csv"],
    }


def test_tiles_reach_around_a_quad_and_over_the_antimeridian():
    assert len(tiles(Area((Quad(0, 40),)), 1)) == 12 * 12
    assert tiles(Area(boxes=(Box.checked(179.5, -16.8, -179.5, -16.2),)), 3) == ["S18W180", "S18E177"]
    assert len(tiles(Area(boxes=(WORLD,)), 3)) == 120 * 60


@given(st.floats(-180, 179), st.floats(-90, 89), st.floats(0.01, 1))
def test_every_bucket_of_the_area_is_covered(west, south, side):
    box = Box(west, south, west + side, south + side)
    found = set(tiles(Area(boxes=(box,)), 1))
    for bucket in box.buckets():
        for lon in range(bucket.cell.west, int(bucket.cell.box.east)):
            name = bucket.cell._replace(west=lon).name.upper()
            assert name[4:] + name[:4] in found


@pytest.mark.parametrize("password", ["se/cret", "se#cret", "se?cret", "12/cret", "se[cret]"])
def test_a_password_that_is_not_escaped_is_refused_and_not_shown(tmp_path, password):
    table = tmp_path / "mine.toml"
    table.write_text(f'[mine]\nkind = "dem"\nurls = ["https://me:{password}@127.0.0.1/dem.tif"]')
    with pytest.raises(SettingsError, match="%2F") as refusal:
        load_providers(table)
    assert "cret" not in str(refusal.value)

"""Obstacles, cables, jetties and lamps, built from maps and read back from `Objects/`."""

import re

import numpy as np
import pytest
from shapely import LineString, Point, box

from scenery_build.errors import SettingsError
from scenery_build.settings.structures import structure_rules
from tests.support.cli import run
from tests.support.regions import Region, hills
from tests.support.structures import heights_on, lights, placed, triangles

TURBINE = {"power": "generator", "generator:source": "wind"}


def model_extents(region, name):
    """The width and the top of a model that was sized for its place."""
    (path,) = region.out.glob(f"Objects/*/*/{name.rpartition('.')[0]}.ac")
    corners = np.array(re.findall(r"^(-?[\d.]+) (-?\d+\.\d+) (-?[\d.]+)$", path.read_text(), re.M), float)
    return np.ptp(corners[:, 0]), corners[:, 1].max()


def build_with(region, project, **tables):
    for name, text in tables.items():
        region.path(f"{name}.toml").write_text(text)
    region.path("scenery.toml").write_text(project)
    return run("--config", region.path("scenery.toml"), *region.arguments())


def test_each_stands_on_the_ground_at_its_mapped_size_and_tall_ones_are_lit(tmp_path):
    region = Region(tmp_path, reach_m=1000)
    region.dem(hills)
    region.draw(
        ({"man_made": "mast", "height": "160"}, Point(0, 0)),
        ({"man_made": "chimney", "height": "9000"}, Point(100, 0)),
        ({"man_made": "storage_tank", "height": "14"}, Point(200, 0).buffer(15)),
        ({**TURBINE, "height": "180"}, Point(300, 0)),
        ({"power": "generator", "generator:source": "solar"}, Point(400, 0)),
        ({"man_made": "storage_tank", "building": "yes"}, Point(500, 0).buffer(15)),
    )
    assert "absurd-height" in region.built().output
    mast, chimney, tank, turbine = models = sorted(placed(region), key=lambda model: model[1])
    for _, east, north, foot, _ in models:
        assert foot == pytest.approx(region.height(east, north), abs=0.02)
    assert model_extents(region, chimney[0])[1] == 40
    assert model_extents(region, mast[0])[1] == pytest.approx(160, abs=0.1)
    assert model_extents(region, tank[0]) == pytest.approx((30, 14), abs=0.1)
    xml = next(region.out.glob(f"Objects/*/*/{turbine[0]}")).read_text()
    assert "wind-from-heading-deg" in xml and "<z-m>120.0</z-m>" in xml, "the rotor turns about its own hub"

    red = lights(region, "beacons")
    on_mast, on_turbine = red[red[:, 0] < 50, 2] - mast[3], red[red[:, 0] > 50, 2] - turbine[3]
    assert np.unique(on_mast.round()).tolist() == pytest.approx([53, 107, 160], abs=1)
    assert on_turbine == pytest.approx([124.5], abs=0.1)


def test_wires_sag_from_pylon_to_pylon_and_join_at_a_buckets_border(tmp_path):
    region = Region(tmp_path, 10.25, 45.06, reach_m=1000)
    region.dem(lambda east, north: 200 + 8 * np.sin(east / 90) + east / 20)
    line = {"power": "line"}, LineString([(-500, 0), (-150, 0), (200, 0), (500, 0)])
    region.draw(line, ({"power": "tower", "height": "64"}, Point(200, 0)))
    region.built()
    pylons = sorted(placed(region), key=lambda model: model[1])
    assert [(round(east), turn % 180) for _, east, _, _, turn in pylons] == [(x, 90) for x in (-500, -150, 200, 500)]

    corners = triangles(region, "cables").reshape(-1, 3)
    for (_, east, _, foot, _), scale in zip(pylons, (1, 1, 2, 1), strict=True):
        hung = corners[abs(corners[:, 0] - east) < 0.1]
        assert (hung[:, 1].max(), hung[:, 2].max() - foot) == pytest.approx((7 * scale, 27 * scale), abs=0.1)
    assert len(np.unique(corners[abs(corners[:, 0]) < 0.1].round(2)[:, 1:], axis=0)) == 8, "four wires, top and bottom"
    east, _, height = corners[(corners[:, 0] < -150) & (abs(corners[:, 1] - 5) < 0.1)].T
    sag = np.interp(east, (-500, -150), (pylons[0][3], pylons[1][3])) + 27 - height
    assert sag.max() == pytest.approx(0.025 * 350, abs=0.3)


def test_a_wind_farm_at_sea_and_a_jetty_stand_in_the_water(tmp_path):
    region = Region(tmp_path, 10.25, 45.06, reach_m=2000)
    region.land(box(-2000, -1000, -1000, 1000))
    region.dem(1, per_degree=120)
    region.draw((TURBINE, Point(1500, 0)), ({"man_made": "pier", "width": "4"}, LineString([(-1010, 0), (-900, 0)])))
    region.built()
    ((_, east, _, foot, _),) = placed(region)
    assert (east, foot) == pytest.approx((1500, 0), abs=1)
    jetty = triangles(region, "jetties")
    assert heights_on(jetty, -950, [-1.9, 1.9]) == pytest.approx(1.5, abs=0.1)
    assert np.isnan(heights_on(jetty, -950, 2.1)) and jetty[..., 2].min() < -1


def test_lamps_line_lit_roads_and_main_roads_in_towns(tmp_path):
    region = Region(tmp_path, reach_m=1000)
    region.dem(hills)
    tags = [
        {"highway": "residential", "lit": "yes"},
        {"highway": "primary"},
        {"highway": "primary", "lit": "no"},
        {"highway": "residential"},
    ]
    roads = [(some, LineString([(-700, 200 * row), (700, 200 * row)])) for row, some in enumerate(tags)]
    region.draw(({"landuse": "residential"}, box(0, -100, 900, 900)), *roads)
    region.built()
    east, north, height = lights(region, "lamps").T
    assert set(north.round()) == {-3, 3, 195, 205}
    assert np.diff(np.sort(east[north < 100])) == pytest.approx(35, abs=0.1)
    assert east[north < 100].min() < -650 and 0 < east[north > 100].min() < 40
    assert height - region.height(east, north) == pytest.approx(8, abs=0.1)


def test_a_new_kind_needs_only_tables_and_the_maker_can_leave_things_out(tmp_path):
    region = Region(tmp_path, reach_m=1000)
    region.dem(100)
    masts = [({"man_made": "mast", "height": str(20 + east)}, Point(east * 10, 300)) for east in range(4)]
    region.draw(({"man_made": "flagpole"}, Point(0, 0)), ({"man_made": "crane"}, Point(50, 0)), *masts)
    region.path("osm.toml").write_text('[[point]]\ntags = { man_made = ["*"] }\nlayer = "obstacle"\n')
    region.ingest("osm", region.path("map.osm"), "--rules", region.path("osm.toml"))
    result = build_with(
        region,
        'structure_tables = ["rules.toml"]\nairports.fixture_tables = ["models.toml"]\n'
        'object_rules.leave_out = ["node/6"]',
        rules="[obstacles]\nlit_from_m = 45\ntallest_m = 650\nmost_in_bucket = 3",
        models='obstacles.flagpole = "staff"\n'
        'models.staff.shapes = [{ part = "staff", from = [0, 0, 0], to = [0, 0, 30], radius_m = 0.1 }]',
    )
    names = sorted(re.sub(r"^\d+-", "", name) for name, *_ in placed(region))
    assert names == ["radio-mast-21.ac", "radio-mast-22.ac", "staff-30.ac"]
    assert "add 'crane' to [obstacles]" in result.output and "the 1 lowest obstacles were given up" in result.output


def test_a_makers_model_file_stands_as_it_is(tmp_path):
    region = Region(tmp_path, reach_m=1000)
    region.dem(100, per_degree=120)
    region.draw(({"man_made": "mast", "height": "80"}, Point(0, 0)))
    region.path("mine.ac").write_text("AC3Db\nOBJECT world\nkids 0\n")
    build_with(region, 'airports.fixture_tables = ["models.toml"]', models='models.radio-mast.file = "mine.ac"')
    region.verify()
    assert [name for name, *_ in placed(region)] == ["Models/scenery-build/radio-mast.xml"]
    assert lights(region, "beacons")[:, 2].max() == pytest.approx(180.5, abs=0.2)


def test_a_wrong_rule_is_named(tmp_path):
    (tmp_path / "rules.toml").write_text('[jetties]\nabove_water_m = 1\nmaterial = "Rood"')
    with pytest.raises(SettingsError, match=r"rules.toml: `jetties`.*did you mean Road"):
        structure_rules([tmp_path / "rules.toml"])


def test_buildings_in_a_bucket_with_no_land_are_counted(tmp_path):
    region = Region(tmp_path, reach_m=21_000)
    region.dem(5, per_degree=300)
    region.land(box(-500, -500, 500, 500))
    region.draw(*(({"building": "hut"}, box(east, 0, east + 8, 8)) for east in (0, 20_000, 20_020)))
    (line,) = [line for line in region.built().stderr.splitlines() if "objects-at-sea" in line]
    assert "2 buildings or models, such as way/2" in line

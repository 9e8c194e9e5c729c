"""A maker's models, from a list to the scenery folder."""

import pytest

from scenery_build.airports.fixtures import model_files
from scenery_build.errors import SettingsError
from scenery_build.formats.model_files import read_model_files
from scenery_build.formats.stg import read_stg
from scenery_build.settings.airports import AirportSettings
from tests.support.regions import Region

TOWER = {
    "models/my tower.xml": (
        "<PropertyList><path>parts/body.ac</path><model><path>lamp.xml</path></model></PropertyList>"
    ),
    "models/lamp.xml": "<PropertyList><path>Models/Effects/halo.xml</path></PropertyList>",
    "models/parts/body.ac": 'AC3Db\nOBJECT poly\ntexture "C:\\art\\wall.png"\nkids 0\n',
    "models/parts/wall.png": "wall",
}
SHARED = "Models/Communications/radio-medium.xml"


@pytest.fixture
def region(tmp_path):
    region = Region(tmp_path, reach_m=500)
    for name, text in TOWER.items():
        region.path(name).write_text(text)
    return region


def placed(region):
    (listing,) = region.out.glob("Objects/*/*/*.stg")
    return listing.parent, sorted(read_stg(listing).entries, key=lambda entry: entry.position)


def test_models_in_a_table_stand_on_the_ground_with_all_their_files(region):
    region.dem(50)
    rows = [
        "Model;Latitude;Longitude;Heading;above_ground_m;note",
        "models\\my tower.xml;45,06;10,06;90;2;",
        f"{SHARED};45.06;10.061",
    ]
    region.path("list.csv").write_text("\r\n".join(rows), "utf-8-sig")
    output = region.ingest("models", region.path("list.csv")).output
    assert "2 models, 4 model files" in output and "far from" not in output
    region.built()
    folder, (tower, mast) = placed(region)
    assert (tower.verb, tower.position, tower.height_m, tower.angles) == (
        "OBJECT_STATIC",
        (10.06, 45.06),
        pytest.approx(52, abs=0.2),
        "270",
    )
    assert (mast.verb, mast.name, mast.height_m) == ("OBJECT_SHARED", SHARED, pytest.approx(50, abs=0.2))
    assert sorted(read_model_files(folder / tower.name).require_whole().values()) == sorted(
        map(str.encode, TOWER.values())
    )

    region.path("models/parts/wall.png").write_text("new wall")
    region.ingest("models", region.path("list.csv"))
    region.tile()
    assert [path.read_text() for path in region.out.rglob("*.png")] == ["new wall"]


@pytest.mark.parametrize(("options", "heights"), [((), [70, 53]), (("--on-ground",), [50, 53])])
def test_models_in_a_folder_of_stg_files_keep_their_heights_unless_asked(region, options, heights):
    region.dem(50)
    lines = ["OBJECT_STATIC lamp.xml 10.06 45.06 70 30 1 2", f"OBJECT_SHARED_AGL {SHARED} 10.061 45.06 3 0"]
    region.path("models/1.stg").write_text("\n".join(["OBJECT_BASE 1.btg", *lines]))
    region.ingest("models", region.folder / "models", *options)
    region.tile()
    _, entries = placed(region)
    assert [entry.height_m for entry in entries] == pytest.approx(heights, abs=0.2)
    assert entries[0].angles == "30 1 2"


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("a.csv", "model,lon,lat\nmodels/gone.xml,10,45", "a.csv, line 2: models/gone.xml is missing"),
        ("a.csv", "model,lon,lat\nmodels/lamp.xml,10,145", "line 2: 145 is not between"),
        ("a.csv", "model,lon,lat,altitude\nmodels/lamp.xml,10,45,3", "Call it heading_deg, above_ground_m or"),
        ("a.csv", 'model,lon,lat,elevation_m\nmodels/lamp.xml,10.1,45,"1,200"', "'1,200' may be thousands"),
        ("a.csv", "model;lon;lat;elevation_m\nmodels/lamp.xml;10,1;45;1.200", "'1.200' may be thousands"),
        ("a.csv", "model,x,y\n", "must name model, lon and lat"),
        ("a.csv", "model,lon,lat\nmodels/my tower.xml,10,45", "body.ac names wall.png, which is missing"),
        ("a.stg", "OBJECT_SHARED Models/a.xml 10,5 45 0 0", "a.stg, line 1"),
        ("a.stg", "OBJECT_SHARED Models/../../a.xml 10 45 0 0", "is missing"),
    ],
)
def test_a_wrong_list_or_a_missing_file_is_named(region, name, text, words):
    region.path("models/parts/wall.png").unlink()
    region.path(name).write_text(text)
    assert words in region.refusal("models", region.path(name))


def test_a_fixtures_xml_file_is_copied_with_all_that_it_names_or_the_missing_one_is_named(region):
    region.path("table.toml").write_text('[models.mine]\nfile = "models/my tower.xml"')
    settings = AirportSettings(fixture_tables=(region.path("table.toml"),))
    files = model_files(settings)
    assert all(
        files[name.replace("models", "Models/scenery-build/mine")] == text.encode() for name, text in TOWER.items()
    )
    region.path("models/parts/wall.png").unlink()
    with pytest.raises(SettingsError, match=r"body\.ac names wall\.png, which is missing"):
        model_files(settings)

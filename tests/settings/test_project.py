import re
from pathlib import Path

import pytest

from scenery_build.errors import SettingsError
from scenery_build.geometry.grid import WORLD, Area, Box, Quad
from scenery_build.model.sources import SourceKind
from scenery_build.outputs import DEFAULT_FORMATS
from scenery_build.settings import Project, load_project
from scenery_build.settings.sources import IngestOptions
from scenery_build.settings.toml import MAX_FILE_BYTES, read_table
from tests.support.cli import run


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def loaded(content):
    Path("scenery.toml").write_bytes(content.encode() if isinstance(content, str) else content)
    return load_project()


def test_no_file_gives_the_defaults_unless_it_was_named():
    assert load_project() == Project()
    with pytest.raises(SettingsError, match=r"cannot read .*other\.toml"):
        load_project(Path("other.toml"))


def test_paths_are_relative_to_the_file(tmp_path):
    (folder := tmp_path / "é dir").mkdir()
    (folder / "p.toml").write_text(
        'source = [{kind = "landcover", paths = ["a.tif", "/b.tif"], legend = "mine.csv"},'
        ' {kind = "landcover", paths = ["c"], legend = "nlcd", priority = 2}]'
    )
    project = load_project(Path("é dir/p.toml"))
    assert (project.db, project.out) == (str(folder / "scenery.gpkg"), folder / "scenery")
    assert project.sources[0].paths == (folder / "a.tif", Path("/b.tif"))
    assert [source.options for source in project.sources] == [
        IngestOptions(legend=str(folder / "mine.csv")),
        IngestOptions(legend="nlcd", priority=2),
    ]
    assert loaded('db = "postgresql://me@db/w"').db == "postgresql://me@db/w"
    assert (loaded("out = '~/a'").out, loaded("out = '~old one'").out) == (Path.home() / "a", tmp_path / "~old one")


def test_as_windows_saves_it():
    project = loaded(
        "\ufeff# Ünï\r\ninland = true\r\n\r\n[area]\r\nquads = ['W160N20']\r\nbounds = [179, 0, -179, 1]\r\n"
    )
    assert (project.inland, project.area) == (True, Area((Quad(-160, 20),), (Box(179, 0, 181, 1),)))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[quality]\nmax_eror_m = 3", "unknown setting `quality.max_eror_m`. Did you mean `max_error_m`?"),
        ("OUT = 'a'", "unknown setting `OUT`. Did you mean `out`?"),
        ("[area]\ninland = true", "unknown setting `area.inland`. The choices are quads, bounds, world."),
        ("[quality]\nmax_error_m = '3,5'", "`quality.max_error_m`: Expected `float | null`, got `str`"),
        ("[quality]\nmax_error_m = nan", "`quality.max_error_m`: Expected `float` >= 0.25"),
        ("[quality]\npreset = 'Fine'", "`quality.preset` cannot be 'Fine'. Did you mean `fine`?"),
        ("[area]\nquads = ['w158n21']", "`area`: 'w158n21' names a degree, not a quad; it lies in w160n20"),
        ("[area]\nbounds = [21, -158, 22, -157]", "is not an area: give west, south, east and north"),
        ("[[source]]\nkind = 'dem'", "`source[1]`: Add the setting `paths`"),
        ("[[source]]\nkind = 'coast'\npaths = ['a']", "`source[1].kind` cannot be 'coast'. Did you mean `coastline`?"),
        ("[[source]]\nkind = 'osm'\npaths = ['a']\nunit = 'ft'", "`unit` does not apply to osm"),
        ("[[source]]\nkind = 'osm'\npaths = 'a'", "`source[1].paths`: Expected `array`, got `str`"),
        ("out = 3", "`out`: Expected a path in quotes"),
        ('out = "C:\\Users\\me"', "Write a Windows path with / or in 'single quotes'"),
        ("inland = true".encode("utf-16"), "line 1: this is not UTF-8 text"),
        pytest.param("a = " + "[" * 5_000, "nested too deeply", id="deep"),
        pytest.param(b" " * (MAX_FILE_BYTES + 1), "too large", id="large"),
    ],
)
def test_a_wrong_setting_is_named(content, message):
    with pytest.raises(SettingsError, match=rf"scenery\.toml.*{re.escape(message)}"):
        loaded(content)


def test_a_fault_in_a_mapping_names_its_key():
    Path("a.toml").write_text("[first]\n[second]\nunit = 'yd'")
    with pytest.raises(SettingsError, match=r"`second\.unit` cannot be 'yd'\. The choices are"):
        read_table(Path("a.toml"), dict[str, IngestOptions])


def test_every_commented_setting_of_init_is_valid(tmp_path):
    run("init")
    untouched = load_project()
    assert (untouched.area, untouched.sources) == (None, ())
    project = loaded(re.sub(r"(?m)^#(?=\S)", "", Path("scenery.toml").read_text()))
    assert {source.kind for source in project.sources} == set(SourceKind) - {
        SourceKind.PATCHES,
        SourceKind.MODELS,
        SourceKind.MATCH,
    }
    assert project.formats == DEFAULT_FORMATS
    for name in ("db", "out", "with_objects", "inland", "airports"):
        assert getattr(project, name) == getattr(untouched, name)
    assert project.quality.resolved() == untouched.quality.resolved()


@pytest.mark.parametrize(
    ("options", "area"),
    [
        ("--world", Area(boxes=(WORLD,))),
        ("--quad e000n40 --bounds 179.5 -17 -179.3 -16", Area((Quad(0, 40),), (Box.checked(179.5, -17, -179.3, -16),))),
    ],
)
def test_init_writes_the_area_and_never_overwrites(options, area):
    run("--config", "new/p.toml", "init", *options.split())
    assert "exists already" in run("--config", "new/p.toml", "init", status=1).stderr
    assert load_project(Path("new/p.toml")).area == area

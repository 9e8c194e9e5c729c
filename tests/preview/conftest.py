import functools

import pytest

from scenery_build.geometry.grid import Box
from tests.preview.scenes import AIRPORT, CREDIT, HELIPORT, ISLANDS, LARGE_AIRPORT, NAVAID, preview, valley_mesh
from tests.support.browser import chromium
from tests.support.meshes import hill_mesh, write_scenery
from tests.support.viewer import Viewer


@pytest.fixture(scope="session")
def islands(tmp_path_factory):
    """Three buckets of a square of four: the north-east one is not built."""
    meshes = [hill_mesh(bucket, jitter=0.3) for bucket in ISLANDS]
    return write_scenery(tmp_path_factory.mktemp("islands"), meshes, [AIRPORT], [NAVAID], [CREDIT])


@pytest.fixture(scope="session")
def fiji(tmp_path_factory):
    meshes = [hill_mesh(bucket) for bucket in Box(179.875, -17, 180.125, -16.875).buckets()]
    return write_scenery(tmp_path_factory.mktemp("fiji"), meshes)


@pytest.fixture(scope="session")
def pole(tmp_path_factory):
    meshes = [
        hill_mesh(bucket, side=4, airport=False, height=lambda lon, lat: 2800, material=lambda x, y: "Glacier")
        for bucket in Box(-180, -90, 180, -89.875).buckets()
    ]
    return write_scenery(tmp_path_factory.mktemp("pole"), meshes)


@pytest.fixture(scope="session")
def valley(tmp_path_factory):
    return write_scenery(tmp_path_factory.mktemp("valley"), [valley_mesh()], [LARGE_AIRPORT, HELIPORT])


@pytest.fixture(scope="session")
def valley_page(valley, tmp_path_factory):
    return preview(valley, tmp_path_factory.mktemp("page") / "viewer.html")


@pytest.fixture(scope="session")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def open_viewer(browser):
    yield functools.partial(Viewer, browser)
    # The page's security policy makes any request for the network an error here.
    assert [entry for entry in browser.get_log("browser") if entry["level"] == "SEVERE"] == []


@pytest.fixture
def all_is_large(monkeypatch):
    monkeypatch.setattr("scenery_build.preview.selection.MAX_SMALL_BUCKETS", 0)


@pytest.fixture
def all_is_vast(monkeypatch, all_is_large):
    monkeypatch.setattr("scenery_build.preview.selection.MAX_READ_BUCKETS", 0)
    monkeypatch.setattr("scenery_build.query.Scenery.tile", lambda *_: pytest.fail("a bucket was read"))

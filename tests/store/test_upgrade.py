"""Stores and a quad file that release 0.1.0 wrote, and stores that lack a layer or an attribute."""

import gzip
import json
import os
import signal
import sqlite3
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import psycopg
import pytest

import scenery_build
from scenery_build.geometry.grid import WORLD
from scenery_build.model.layers import Layer
from scenery_build.model.sources import SourceKind
from scenery_build.store import open_store
from scenery_build.store.geopackage import GeoPackage
from scenery_build.store.postgis import PostGIS
from tests.store.test_crashes import exit_code, forked
from tests.store.version_1.make import HERE, sources
from tests.support.cli import run
from tests.support.ingesting import Workshop
from tests.support.stores import SECONDS_3, put, roads

NOBODY = 65534
SPOTS = [(7.01, 46.01), (7.0125, 46.0375), (7.025, 46.025)]  # open ground, the patch and a void
HEIGHTS_M, MAX_ERROR_M = [112, 130, 130], 10


def sql(address, statement):
    server = "://" in address
    with closing(
        psycopg.connect(address, options="-c search_path=scenery,public") if server else sqlite3.connect(address)
    ) as db:
        cursor = db.execute(statement)
        rows = cursor.fetchall() if cursor.description else None
        db.commit()
        return rows


def restore(address):
    if "://" in address:
        with psycopg.connect(address) as connection:
            connection.execute(gzip.decompress((HERE / "postgis.sql.gz").read_bytes()))
    else:
        Path(address).write_bytes(gzip.decompress((HERE / "scenery.gpkg.gz").read_bytes()))
    return address


@pytest.fixture
def old(store_address):
    return restore(store_address)


def to_ingest_again(address):
    return [source["name"] for source in json.loads(run("--db", address, "status", "--json").stdout)["ingest_again"]]


def assert_whole(address):
    with open_store(address) as store:
        found = store.features(Layer, WORLD)
        ((_, block),) = store.blocks(SourceKind.DEM, SECONDS_3, range(8192, 8193), range(55040, 55041))
        ((_, cover),) = store.blocks(SourceKind.LANDCOVER, SECONDS_3, range(8192, 8193), range(55040, 55041))
    assert list(zip(found.layer, found.name, found.off_ground, found.covered, strict=True)) == [
        ("lake", "", False, False),
        ("lake", "", False, True),
        ("land", "", False, False),
        ("patch", "", False, False),
        ("road", "Côte Road", False, False),
        ("road", "", True, False),
    ]
    np.testing.assert_allclose(block.values[160:220, 208:], np.tile(np.arange(100, 148), (60, 1)), atol=1e-3)
    assert block.filled.sum() == 1 and (cover.values[160:220, 208:] == 42).all()


def test_status_leaves_it_alone_and_tile_migrates_it_and_builds_with_no_source_files(old, tmp_path):
    assert "buildings, bridges" in run("--db", old, "status").stdout
    assert sql(old, "SELECT * FROM store_version") == [(1,)]
    result = run("--db", old, "tile", "--quad", "e000n40", "--jobs", 1, "--out", tmp_path / "out")
    assert "Migrating" in result.stderr and sql(old, "SELECT version FROM store_version") == [(2,)]
    assert_whole(old)
    heights_m = scenery_build.open_scenery(tmp_path / "out").elevation(*np.transpose(SPOTS))
    assert heights_m == pytest.approx(HEIGHTS_M, abs=MAX_ERROR_M)


def test_a_migrated_store_takes_new_editions_and_status_stops_asking_for_them(old, tmp_path):
    assert "island.osm" in to_ingest_again(old)
    for kind, path in sources(Workshop(tmp_path)):
        run("--db", old, "ingest", kind, "--name", path.name, path)
    assert to_ingest_again(old) == []
    with open_store(old) as store:
        assert store.features([Layer.ROAD], WORLD).bridge.tolist() == [False, True]


def test_a_kill_at_the_end_of_a_migration_loses_nothing(old):
    before = [sql(old, f"SELECT * FROM {table}") for table in ("store_version", "lake", "dem", "piece")]

    def migrate_and_die():
        GeoPackage.install_views = PostGIS.install_views = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
        open_store(old)

    assert exit_code(forked(migrate_and_die)) == -signal.SIGKILL
    assert [sql(old, f"SELECT * FROM {table}") for table in ("store_version", "lake", "dem", "piece")] == before
    assert_whole(old)


def test_a_users_own_view_survives_and_ours_show_the_same(postgis_url):
    sql(restore(postgis_url), "CREATE VIEW public.mine AS SELECT lake.*, features.layer FROM lake, features")
    queries = (
        "SELECT * FROM quad_features('e000n40') ORDER BY 1, 2",
        "SELECT * FROM coverage",
        "SELECT count(*) FROM mine",
    )
    before = [sql(postgis_url, query) for query in queries]
    open_store(postgis_url).close()
    assert [sql(postgis_url, query) for query in queries] == before


def test_a_store_gains_the_layers_and_attributes_that_it_lacks(store):
    put(store, SourceKind.OSM, "a", features=roads(a=[(0, 0), (1, 1)]))
    for statement in ("ALTER TABLE road DROP COLUMN lanes", "DROP TABLE claim", "UPDATE store_version SET layout = ''"):
        sql(store.address, statement)
    with open_store(store.address) as again:
        assert (again.features([Layer.ROAD], WORLD).lanes.tolist(), again.claims(), again.revision()) == ([0], {}, 1)


@contextmanager
def as_one_who_cannot_write(folder):
    for path in (*folder.iterdir(), folder):
        path.chmod(0o555)
    own = os.geteuid()
    os.seteuid(own or NOBODY)
    try:
        yield
    finally:
        os.seteuid(own)


@pytest.mark.parametrize("is_migrated", [False, True])
def test_status_reads_a_read_only_store_and_a_write_is_refused_in_words(is_migrated):
    with tempfile.TemporaryDirectory() as folder:
        address = restore(f"{folder}/scenery.gpkg")
        open_store(address, read_only=not is_migrated).close()
        run("--db", address, "status")
        run("--db", address, "ingest", "remove", "--help")
        import scenery_build.ingest.run  # noqa: F401 (while the package can surely be read)

        with as_one_who_cannot_write(Path(folder)):
            assert "island.osm: 2 lake, 2 road" in run("--db", address, "status").stdout
            assert (
                "may write to the file"
                in run("--db", address, "ingest", "remove", "osm", "island.osm", status=1).stderr
            )
        assert [path.name for path in Path(folder).iterdir()] == ["scenery.gpkg"]


def test_the_api_reads_a_version_1_quad_file():
    quad = scenery_build.open_quad(HERE / "e000n40.quad")
    assert quad.elevation(*np.transpose(SPOTS)) == pytest.approx(HEIGHTS_M, abs=MAX_ERROR_M)
    assert quad.material([7.0325, 7.025, 7.1], [46.0325, 46.02, 46.1]).tolist() == ["Lake", "Road", "Ocean"]
    assert any("OpenStreetMap" in credit for credit in quad.credits())

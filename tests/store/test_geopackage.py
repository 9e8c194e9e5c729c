"""The embedded store, as SQLite and GDAL see it."""

import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import fiona
import numpy as np
import pytest
import shapely
from hypothesis import example, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from scenery_build.errors import StoreError
from scenery_build.geometry.grid import WORLD, Box
from scenery_build.model.features import Features, Layer
from scenery_build.model.sources import SourceKind
from scenery_build.store import open_store, rtree
from scenery_build.store.raster_blob import decode_blob, encode_blob
from tests.support.stores import SECONDS_3, airport, block, put, scattered_roads

VALIDATOR = Path("/usr/lib/python3/dist-packages/osgeo_utils/samples/validate_gpkg.py")


def ask(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement).fetchall()


def keys_meeting(features, box):
    return sorted(features.key[shapely.intersects(shapely.envelope(features.geometry), shapely.box(*box))])


@pytest.fixture
def filled(tmp_path):
    with open_store(tmp_path / "new folder" / "é #1?.gpkg", create=True) as store:
        put(store, SourceKind.OSM, "a", features=scattered_roads(500))
        put(store, SourceKind.AIRPORTS, "a", records=[airport("A", 1, 2), airport("B", 179.99, 2, 0.1)])
        put(store, SourceKind.DEM, "a", blocks=[block(1)])
        return Path(store.address)


def test_sqlite_accepts_the_packed_index_through_growth_and_shrinkage(tmp_path, monkeypatch):
    monkeypatch.setattr(rtree, "_MAX_PENDING", 1_000)
    path, box, held = tmp_path / "a.gpkg", Box(-1, -2, 1.5, 0.3), {}
    with open_store(path, create=True) as store:
        for seed, count in [(0, 1), (1, 51), (2, 52), (3, 6_000), (1, 3_000), (3, 0), (1, 0), (0, 0), (2, 0), (0, 9)]:
            held[seed] = scattered_roads(count, seed)
            put(store, SourceKind.OSM, str(seed), features=held[seed])
            everything = Features.joined(list(held.values()))
            assert ask(path, "SELECT rtreecheck('rtree_road_geom'), count(*) FROM rtree_road_geom") == [
                ("ok", len(everything))
            ]
            assert store.features([Layer.ROAD], box).key.tolist() == keys_meeting(everything, box)
    assert ask(path, "SELECT count(*) FROM rtree_road_geom_node") == [(2,)]


def test_gdal_reads_the_layers_through_the_index(filled, tmp_path):
    path = filled.rename(tmp_path / "plain.gpkg")
    assert set(fiona.listlayers(path)) == {"road", "airport", "source"}
    roads, box = scattered_roads(500), (-2, -2, 2, 2)
    with fiona.open(path, layer="road") as layer:
        assert layer.crs.to_epsg() == 4326
        found = {road.properties["key"]: shapely.geometry.shape(road.geometry) for road in layer.filter(bbox=box)}
    inside = roads[shapely.intersects(roads.geometry, shapely.box(*box))]
    assert found == dict(zip(inside.key, inside.geometry, strict=True))


def test_gdals_validator_passes_it(filled):
    if not VALIDATOR.exists():
        pytest.skip("GDAL's GeoPackage validator needs Debian's python3-gdal")
    result = subprocess.run(
        ["/usr/bin/python3", VALIDATOR, "--extra", "--warning-as-error", filled], capture_output=True
    )
    assert (result.returncode, result.stdout, result.stderr) == (0, b"", b"")


def test_a_reader_sees_a_layer_that_another_run_fills_later(tmp_path):
    with open_store(tmp_path / "a.gpkg", create=True) as reader, open_store(reader.address) as writer:
        assert (len(reader.features(Layer, WORLD)), reader.records("airport", WORLD)) == (0, [])
        put(writer, SourceKind.OSM, "a", features=scattered_roads(5))
        assert len(reader.features(Layer, WORLD)) == 5


def test_other_programs_cannot_edit_it(filled):
    with pytest.raises(sqlite3.IntegrityError, match="changed only by scenery-build ingest"):
        ask(filled, "DELETE FROM road")


def test_rough_ground_takes_under_a_byte_a_post_and_a_uniform_block_next_to_nothing(tmp_path):
    ground = 2_000 + np.random.default_rng(0).integers(-20, 21, (256, 256)).cumsum(axis=0)
    with open_store(tmp_path / "a.gpkg", create=True) as store:
        put(store, SourceKind.DEM, "a", blocks=[block(0), block(ground, 256)])
    (uniform,), (rough,) = ask(store.address, "SELECT length(rast) FROM dem ORDER BY first_column")
    assert uniform < 16 and rough < 0.8 * ground.size


@given(arrays(st.sampled_from(["<f4", "<i2", "<u2", "|u1"]), (8, 8)))
@example(np.array([-0.0, np.nan, 40_000, 0.5, *range(60)], "<f4").reshape(8, 8))
def test_any_samples_survive_their_packing_bit_for_bit(samples):
    unpacked = decode_blob(encode_blob(samples))
    assert (unpacked.dtype, unpacked.tobytes()) == (samples.dtype, samples.tobytes())


def test_a_missing_store_is_not_made_by_looking(tmp_path):
    with pytest.raises(StoreError, match=r"there is no store at .*a\.gpkg\. Run `scenery-build ingest`"):
        open_store(tmp_path / "a.gpkg")
    assert not list(tmp_path.iterdir())


def test_an_empty_file_left_by_a_crash_counts_as_no_store(tmp_path):
    (path := tmp_path / "a.gpkg").touch()
    with pytest.raises(StoreError, match="there is no store"):
        open_store(path)
    with open_store(path, create=True) as store:
        assert store.sources() == []


def test_foreign_files_are_refused_untouched(tmp_path):
    (tmp_path / "text").write_text("my notes\n" * 100)
    ask(tmp_path / "sqlite", "CREATE TABLE mine (a)")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for path in (*before, tmp_path):
        with pytest.raises(StoreError, match="something other than a scenery store"):
            open_store(path, create=True)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_newer_or_damaged_store_says_so(filled):
    ask(filled, "UPDATE dem SET rast = substr(rast, 1, 7)")
    with open_store(filled) as store, pytest.raises(StoreError, match="is damaged: a raster block"):
        store.blocks(SourceKind.DEM, SECONDS_3, range(1), range(1))
    ask(filled, "UPDATE store_version SET version = 3")
    with pytest.raises(StoreError, match=r"version 3, and this program reads 2\. Upgrade"):
        open_store(filled)
    filled.write_bytes(filled.read_bytes()[:20_000])
    with pytest.raises(StoreError, match=r"is damaged.*Ingest the sources into a new one"):
        open_store(filled)

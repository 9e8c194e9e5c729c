"""Overlapping extracts of different days: the higher version of each object wins, in any order."""

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from scenery_build.geometry.grid import WORLD
from scenery_build.model.layers import Layer
from scenery_build.store import open_store
from tests.support.cli import run
from tests.support.osm_changes import write_pbf

NODES = "".join(
    f"n{number} v1 x{lon} y{lat}\n"
    for number, (lon, lat) in enumerate([(7, 46), (8.1, 46), (8.1, 46.1), (7, 46.1), (179.9, 0), (-179.9, 0)], 1)
)
LAKE = "w1 v1 Tnatural=water Nn1,n2,n3,n4,n1"
SHORE, LAKE_OF_SHORE = "w1 v1 Nn1,n2,n3,n4,n1\n", "r1 v1 Ttype=multipolygon,natural=water Mw1@outer"
ROAD = "w1 v1 Thighway=primary Nn1,n2,n3"


def content(address):
    with open_store(address) as store:
        found = store.features(Layer, WORLD)
        rows = zip(found.layer, found.key, found.tunnel, shapely.get_num_coordinates(found.geometry), strict=True)
        return list(rows), np.array(list(store.coverage().values())).tobytes()


def ingest(address, folder, name, objects):
    run("--db", address, "ingest", "osm", "--name", name, write_pbf(folder / "a.osm.pbf", NODES + objects))


@pytest.mark.parametrize(
    "older, newer, shown",
    [
        (ROAD, "w1 v2 Thighway=primary Nn3,n4", [("road", "way/1", False, 2)]),
        (ROAD, "w1 v2 Thighway=primary,tunnel=yes Nn1,n2,n3", [("road", "way/1", True, 3)]),
        (LAKE, "w1 v2 Tlanduse=meadow Nn1,n2,n3,n1", [("landuse", "way/1", False, 4)]),
        (LAKE, "w1 v2 Tnote=drained Nn1,n2,n3,n1", []),
        ("w1 v1 Thighway=primary Nn5,n6", "w1 v2 Thighway=proposed Nn5,n6", []),
        ("w1 v1 Thighway=primary Nn9,n2,n3", ROAD, [("road", "way/1", False, 3)]),
        (SHORE + LAKE_OF_SHORE, SHORE + "r1 v2 Ttype=multipolygon Mw1@outer", []),
        (SHORE + LAKE_OF_SHORE, "w1 v2 Nn1,n2,n3,n1\n" + LAKE_OF_SHORE, [("lake", "relation/1", False, 4)]),
        ("w1 v2 Tnatural=water Nn1,n2,n9,n1", LAKE, [("lake", "way/1", False, 5)]),  # what is cut hides nothing
    ],
)
def test_the_newer_shows_and_the_older_returns_without_it(shop, older, newer, shown):
    ingest(shop.db, shop.folder, "older", older)
    alone = content(shop.db)
    for name, objects in (("newer", newer), ("older", older + "\nn99 v1 x0 y0")):
        ingest(shop.db, shop.folder, name, objects)
        assert content(shop.db)[0] == shown
    shop.ingest("remove", "osm", "newer")
    assert content(shop.db) == alone


VERSIONS = [ROAD, LAKE.replace("v1", "v2"), "w1 v3 Thighway=primary Nn5,n6", "w1 v4 Nn1,n2"]


@settings(max_examples=5)
@given(history=st.lists(st.tuples(st.sampled_from("abc"), st.integers(0, 3)), min_size=3, max_size=5))
def test_any_history_equals_the_newest_alone(store_address, tmp_path, history):
    for name, version in history:
        ingest(store_address, tmp_path, name, VERSIONS[version])
    together = content(store_address)
    run("--db", store_address, "ingest", "remove", "osm", *dict(history))
    ingest(store_address, tmp_path, "alone", VERSIONS[max(dict(history).values())])
    assert together == content(store_address)
    run("--db", store_address, "ingest", "remove", "osm", "alone")

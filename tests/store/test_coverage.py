"""Digests change where the content does and nowhere else, whatever the history of the store."""

import numpy as np
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from scenery_build.geometry.grid import WORLD, Box
from scenery_build.model.features import Features, Layer
from scenery_build.model.sources import SourceKind
from scenery_build.store import open_store
from tests.support.stores import airport, block, put, roads


def changed(before, after):
    return {
        topic: (np.argwhere(before[topic] != after[topic])[:, ::-1] - (180, 90)).tolist()
        for topic in before
        if (before[topic] != after[topic]).any()
    }


def test_an_edit_dirties_only_its_own_degrees(store):
    empty, stays = store.coverage(), [(5.5, 5.5), (6, 6)]
    put(store, SourceKind.OSM, "a", features=roads(stays=stays, moves=[(-0.5, 0.5), (0.5, 0.5)]))
    before = store.coverage()
    assert changed(empty, before) == {"road": [[-1, 0], [0, 0], [5, 5]]}
    put(store, SourceKind.OSM, "a", features=roads(moves=[(-0.5, 0.5), (0.5, 0.5000001)], stays=stays))
    assert changed(before, store.coverage()) == {"road": [[-1, 0], [0, 0]]}


def test_priority_legend_values_and_filled_posts_count_but_names_do_not(store):
    def digest(name="a", values=1, filled=None, **source):
        put(
            store,
            SourceKind.LANDCOVER,
            name,
            blocks=[block(values, 256, 256, dtype=np.uint16, filled=filled)],
            **source,
        )
        found = store.coverage()["landcover"][90, 180]
        store.remove(SourceKind.LANDCOVER, name)
        return found

    variants = [
        {},
        {"values": 2},
        {"priority": 1},
        {"legend": {1: "Lake"}},
        {"filled": np.eye(256, dtype=bool)},
    ]
    assert len({digest(**variant) for variant in variants} - {0}) == len(variants)
    assert digest("b@0123abcd", credit="other") == digest()


def test_workload_counts_the_samples_that_are_there(store):
    overhanging = np.full((256, 256), np.nan)
    overhanging[:, : 1201 - 1024] = 5
    put(store, SourceKind.DEM, "a", blocks=[block(overhanging, 1024, 256)])
    put(store, SourceKind.OSM, "a", features=roads(a=[(0.1, 0.1), (0.2, 0.2), (0.3, 0.1)]))
    assert sum(store.amounts().values())[90, 180] == sum(store.amounts().values()).sum() == 177 * 256 + 3


def test_the_fuller_copy_wins_even_in_a_box_that_it_does_not_reach(store):
    put(store, SourceKind.OSM, "old", features=roads(way=[(0.1, 0.1), (0.2, 0.2)]))
    put(store, SourceKind.OSM, "new", features=roads(way=[(3.1, 0.1), (3.2, 0.2), (3.3, 0.2)]))
    assert len(store.features([Layer.ROAD], Box(0, 0, 1, 1))) == store.coverage()["road"][90, 180] == 0
    store.remove(SourceKind.OSM, "new")
    assert len(store.features([Layer.ROAD], Box(0, 0, 1, 1))) == 1
    assert store.coverage()["road"][90, 180] != 0


def test_both_kinds_of_store_give_the_same_digests(tmp_path, postgis_url):
    found = []
    for address in (tmp_path / "a.gpkg", postgis_url):
        with open_store(address, create=True) as store:
            put(store, SourceKind.OSM, "a", features=roads(a=[(0, 0), (2, 2)]))
            put(store, SourceKind.OSM, "b", features=roads(a=[(0, 0), (1, 3)]))
            put(store, SourceKind.DEM, "a", blocks=[block(np.arange(256))])
            put(store, SourceKind.AIRPORTS, "a", records=[airport("A", 4, 4)])
            found.append(store.coverage())
    assert changed(*found) == {}
    assert all(found[0][topic].any() for topic in ("road", "dem", "airport"))


_LINES = st.lists(st.tuples(*[st.sampled_from([-0.5, 0.0, 0.7, 1.5])] * 2), min_size=2, max_size=3)
_EDITIONS = st.none() | st.dictionaries(st.sampled_from("uvw"), _LINES, max_size=3)


@settings(max_examples=20)
@given(history=st.lists(st.tuples(st.sampled_from("abc"), _EDITIONS), min_size=2, max_size=6))
def test_any_history_equals_one_source_of_the_winning_copies(store, history):
    current = dict(history)
    for name, edition in history:
        if edition is None:
            store.remove(SourceKind.OSM, name)
        else:
            put(store, SourceKind.OSM, name, features=roads(**edition))
    winners, coverage, workload = store.features([Layer.ROAD], WORLD), store.coverage(), sum(store.amounts().values())
    copies = Features.joined([roads(**edition) for edition in current.values() if edition])
    assert winners.key.tolist() == sorted(set(copies.key))
    for key, winner in zip(winners.key, winners.geometry, strict=True):
        rivals = copies.geometry[copies.key == key]
        assert winner in list(rivals)
        assert shapely.get_num_coordinates(winner) == shapely.get_num_coordinates(rivals).max()

    for name in current:
        store.remove(SourceKind.OSM, name)
    put(store, SourceKind.OSM, "all", features=copies[::-1])
    assert list(store.features([Layer.ROAD], WORLD).geometry) == list(winners.geometry)
    put(store, SourceKind.OSM, "all", features=winners)
    assert changed(coverage, store.coverage()) == {}
    np.testing.assert_array_equal(workload, sum(store.amounts().values()))
    store.remove(SourceKind.OSM, "all")

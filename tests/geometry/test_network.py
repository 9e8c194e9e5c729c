"""Distances along a network and between near places, against plain reckoning."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from scenery_build.geometry.nearness import close_pairs, offsets_m
from scenery_build.geometry.network import Network

NODES = 9
links = st.lists(st.tuples(st.integers(0, NODES - 1), st.integers(0, NODES - 1), st.integers(1, 9)), max_size=20)
places = st.lists(st.tuples(st.floats(-0.002, 0.002), st.floats(-0.002, 0.002)), max_size=12)


@given(links, st.sets(st.integers(0, NODES - 1), max_size=3), st.integers(1, 30))
def test_reach_gives_the_shortest_distances_that_pass_no_stop(rows, stops, limit):
    shortest = np.where(np.eye(NODES), 0, np.inf)
    for first, second, length in rows:
        shortest[first, second] = shortest[second, first] = min(shortest[first, second], length)
    for by_way_of in sorted(set(range(NODES)) - stops):
        shortest = np.minimum(shortest, shortest[:, [by_way_of]] + shortest[by_way_of])

    rows = np.array(rows, np.int64).reshape(-1, 3)
    network = Network.of(NODES, rows[:, :2], rows[:, 2].astype(float))
    source, node, distance = network.reach(np.arange(NODES), limit, np.isin(np.arange(NODES), list(stops)))
    found = np.full((NODES, NODES), np.inf)
    found[source, node] = distance
    assert np.array_equal(found, np.where(shortest < limit, shortest, np.inf))
    assert len(source) == np.isfinite(found).sum()


@given(places, places, st.floats(5, 300), st.sampled_from([(0, 0), (180, -45), (-20, 84)]))
def test_close_pairs_finds_each_pair_once(few, many, reach_m, middle):
    few, many = (np.reshape(some, (-1, 2)) + middle for some in (few, many))
    expected = np.argwhere(np.linalg.norm(offsets_m(few[:, None], many), axis=-1) <= reach_m)
    assert sorted(zip(*close_pairs(few, many, reach_m), strict=True)) == list(map(tuple, expected))

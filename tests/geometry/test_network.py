"""Distances along a network and between near places, against plain reckoning."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from scenery_build.geometry.nearness import may_be_near, offsets_m
from scenery_build.geometry.network import Network
from scenery_build.geometry.pairs import close_pairs

NODES = 9
links = st.lists(st.tuples(st.integers(0, NODES - 1), st.integers(0, NODES - 1), st.integers(1, 9)), max_size=20)
segments = st.lists(st.tuples(*[st.floats(-0.002, 0.002)] * 4), max_size=12)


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


@given(segments, segments, st.floats(0, 300), st.sampled_from([(0, 0), (180, -45), (-20, 84)]))
def test_close_pairs_has_each_pair_within_reach_once_and_none_far_apart(few, many, reach_m, middle):
    few, many = (np.reshape(some, (-1, 2, 2)) + middle for some in (few, many))
    own, other = (np.sort(offsets_m(np.array(middle, float), some), axis=1) for some in (few, many))
    found = np.zeros((len(few), len(many)), int)
    np.add.at(found, close_pairs(few, many, reach_m), 1)
    gaps_m = np.maximum(own[:, None, 0] - other[:, 1], other[:, 0] - own[:, None, 1]).max(axis=2)
    assert (found[gaps_m <= reach_m] == 1).all() and not found[gaps_m > 1.02 * reach_m + 1].any()


@given(segments, segments, st.floats(5, 300), st.sampled_from([(0, 0), (180, -45), (-20, 84)]))
def test_may_be_near_misses_no_place_within_reach(places, others, reach_m, middle):
    places, others = (np.reshape(some, (-1, 2)) + middle for some in (places, others))
    nearest_m = np.linalg.norm(offsets_m(others, places[:, None]), axis=-1).min(axis=1, initial=np.inf)
    found = may_be_near(places, others, reach_m)
    assert found[nearest_m <= reach_m].all() and not found[nearest_m > 3 * reach_m].any()

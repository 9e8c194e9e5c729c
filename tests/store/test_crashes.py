"""Failures and rival runs leave either kind of store sound."""

import multiprocessing
import os
import resource
import signal
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from scenery_build.errors import StoreError
from scenery_build.geometry.grid import WORLD, Cell
from scenery_build.model.features import Layer
from scenery_build.model.sources import Source, SourceKind
from scenery_build.store import open_store
from tests.support.stores import put, scattered_roads

NEW_EDITION = Source(SourceKind.OSM, "a", "new")


def forked(work, *arguments):
    process = multiprocessing.get_context("fork").Process(target=work, args=arguments)
    process.start()
    return process


def exit_code(process):
    process.join(60)
    return process.exitcode


def road_count(store):
    return len(store.features([Layer.ROAD], WORLD))


def assert_old_edition_stands_and_can_be_replaced(store, coverage):
    assert road_count(store) == 10
    assert [source.fingerprint for source in store.sources()] == ["fingerprint"]
    np.testing.assert_array_equal(store.coverage()["road"], coverage)
    put(store, SourceKind.OSM, "a", features=scattered_roads(20))
    assert road_count(store) == 20


@pytest.fixture
def old_coverage(store):
    put(store, SourceKind.OSM, "a", features=scattered_roads(10))
    return store.coverage()["road"]


def test_ctrl_c(store, old_coverage):
    with pytest.raises(KeyboardInterrupt), store.replacing(NEW_EDITION) as writer:
        writer.add([scattered_roads(30)])
        assert road_count(store) == 10  # readers neither wait nor see half of it
        raise KeyboardInterrupt
    assert_old_edition_stands_and_can_be_replaced(store, old_coverage)


def test_kill_9(store, old_coverage):
    def die_while_writing():
        with store.replacing(NEW_EDITION) as writer:
            writer.add([scattered_roads(2_000)])
            os.kill(os.getpid(), signal.SIGKILL)

    assert exit_code(forked(die_while_writing)) == -signal.SIGKILL
    assert_old_edition_stands_and_can_be_replaced(store, old_coverage)


@pytest.mark.parametrize("store_address", ["geopackage"], indirect=True)
def test_full_disk(store, old_coverage):
    def outgrow_the_limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2**18, 2**18))
        with pytest.raises(StoreError, match="Check the free space"):
            put(store, SourceKind.OSM, "a", features=scattered_roads(5_000))

    assert exit_code(forked(outgrow_the_limit)) == 0
    assert_old_edition_stands_and_can_be_replaced(store, old_coverage)


@pytest.mark.parametrize("store_address", ["postgis"], indirect=True)
def test_dropped_connection(store, old_coverage, postgis_server):
    def drop_connections():
        database = store.address.rpartition("/")[2]
        postgis_server.run(f"SELECT pg_terminate_backend(pid, 9000) FROM pg_stat_activity WHERE datname = '{database}'")

    with pytest.raises(StoreError, match="run the command again"), store.replacing(NEW_EDITION) as writer:
        writer.add([scattered_roads(30)])
        drop_connections()
        writer.add([scattered_roads(30, seed=1)])
    assert road_count(store) == 10
    drop_connections()  # one that lay idle is opened again
    assert_old_edition_stands_and_can_be_replaced(store, old_coverage)


def test_rival_runs_create_and_fill_one_store(store_address):
    def run(number):
        with open_store(store_address, create=True) as store:
            for edition in range(3):
                put(store, SourceKind.OSM, str(number), features=scattered_roads(50 + edition, seed=number % 2))
                store.put_result("shared", Cell(0, 0), bytes([number]), bytes([number]) * 50_000)
                store.put_result("own", Cell(number, edition), b"", b"")

    assert [exit_code(process) for process in [forked(run, number) for number in range(3)]] == [0, 0, 0]
    with open_store(store_address) as store:
        assert (len(store.sources()), road_count(store), len(store.stamps("own"))) == (3, 2 * 52, 9)
        stamp, payload = store.result("shared", Cell(0, 0))
        assert payload == stamp * 50_000


def test_threads_share_a_store(store):
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda west: store.put_result("a", Cell(west, 0), b"", b""), range(40)))
    assert len(store.stamps("a")) == 40

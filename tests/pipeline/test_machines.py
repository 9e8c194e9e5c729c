"""The same bytes from either store, any number of jobs, and a Dask cluster; and no password anywhere."""

import json
import os
import pickle
import subprocess
import sys
from contextlib import ExitStack

import psycopg
import pytest
from distributed import Client

from scenery_build.errors import WorkerError
from scenery_build.runtime.workers import Workers
from scenery_build.scene import bucket
from tests.support.cli import run
from tests.support.regions import contents

FIRST_TO_MESH_DIES = """
import os, signal
from scenery_build.scene import bucket

def mesh_or_die(*arguments, mesh_bucket=bucket.mesh_bucket):
    try:
        os.mkdir("died")
    except FileExistsError:
        return mesh_bucket(*arguments)
    os.kill(os.getpid(), signal.SIGKILL)

bucket.mesh_bucket = mesh_or_die
"""


def test_postgis_and_two_jobs_give_the_embedded_stores_bytes(island, make_island, postgis_url):
    island.tile()
    remote = make_island("remote", postgis_url).ingest_all()
    remote.tile(jobs=2)
    assert contents(remote.out) == contents(island.out)
    remote.verify()


def test_a_dropped_connection_is_survived_and_the_password_never_shows(
    island, make_island, postgis_server, postgis_url, monkeypatch
):
    remote = make_island("remote", postgis_url).ingest_all()
    mesh_bucket, dropped = bucket.mesh_bucket, []

    def dropping(*arguments):
        if not dropped:
            with psycopg.connect(postgis_url) as connection:
                others = "datname = current_database() AND pid <> pg_backend_pid()"
                dropped.extend(
                    connection.execute(f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE {others}")
                )
        return mesh_bucket(*arguments)

    monkeypatch.setattr(bucket, "mesh_bucket", dropping)
    report = remote.path("report.json")
    first = run("-v", *remote.arguments("--report", report), status=None)
    texts = [first.output, report.read_text(), run("-v", *remote.arguments()).output]
    island.tile()
    assert dropped
    assert contents(remote.out) == contents(island.out)
    texts += [path.read_bytes().decode("latin-1") for path in remote.out.rglob("*") if path.is_file()]
    assert not any(postgis_server.password in text for text in texts)


@pytest.mark.parametrize(("scheduler", "is_sent"), [("tcp://127.0.0.1:1", False), ("tls://127.0.0.1:1", True)])
def test_a_password_goes_to_a_scheduler_only_encrypted(
    make_island, postgis_server, postgis_url, monkeypatch, scheduler, is_sent
):
    remote, sent = make_island("remote", postgis_url), []
    remote.edit("dem", 0)

    def keep(_workers, _function, tasks):
        sent.append(pickle.dumps(tasks))
        raise WorkerError("stopped")

    monkeypatch.setattr(Workers, "run", keep)
    remote.tile("--scheduler", scheduler, status=1)
    assert (postgis_server.password.encode() in sent[0]) == is_sent


def test_a_dask_cluster_that_loses_a_worker(island, make_island, postgis_server, postgis_url, tmp_path):
    island.tile()
    remote = make_island("remote", postgis_url).ingest_all()
    card, log = tmp_path / "scheduler.json", tmp_path / "dask.log"
    (mortal := tmp_path / "mortal.py").write_text(FIRST_TO_MESH_DIES)
    with ExitStack() as running:

        def dask(*arguments):
            local = (
                "--host",
                "127.0.0.1",
                "--no-dashboard",
                "--dashboard-address",
                "127.0.0.1:0",
                "--scheduler-file",
                card,
            )
            stream = running.enter_context(log.open("a"))
            process = subprocess.Popen(
                [sys.executable, "-m", "dask", *arguments, *local],
                stdout=stream,
                stderr=stream,
                cwd=tmp_path,
                env=os.environ | {"PGPASSWORD": postgis_server.password},
            )
            running.callback(process.wait)
            running.callback(process.kill)
            return process

        dask("scheduler", "--port", "0")
        workers = [dask("worker", "--nthreads", "1", "--no-nanny", "--preload", mortal) for _ in range(2)]
        client = running.enter_context(Client(scheduler_file=str(card), timeout=60))
        client.wait_for_workers(2, timeout=60)
        result = remote.tile("--scheduler", json.loads(card.read_text())["address"])
        assert sorted(worker.poll() is None for worker in workers) == [False, True]
    assert contents(remote.out) == contents(island.out)
    assert postgis_server.password not in log.read_text() + result.output

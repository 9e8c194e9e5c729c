"""Whatever stops a run, nothing partial is left and a rerun ends in the clean build's bytes.

SCENERY_KILLS sets the number of kills.
"""

import errno
import gzip
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from scenery_build.demo.project import write_demo
from tests.pipeline.test_incremental import built_count
from tests.support.cli import run
from tests.support.regions import Region, contents

KILLS = int(os.environ.get("SCENERY_KILLS", 4))


def start(*arguments):
    command = [sys.executable, "-m", "scenery_build", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, start_new_session=True)


def test_kills_at_random_moments(tmp_path):
    project = write_demo(tmp_path / "demo")

    def build(name):
        return (
            "--config",
            project,
            "--db",
            tmp_path / f"{name}.gpkg",
            "build",
            "--out",
            tmp_path / f"{name}",
            "--no-verify",
        )

    run(*build("clean"), "--jobs", 1)
    began = time.monotonic()
    assert start(*build("timed"), "--jobs", 2).wait() == 0
    seconds, stopped = time.monotonic() - began, 0
    moments = (np.arange(KILLS) + np.random.default_rng(0).random(KILLS)) / KILLS
    for number, moment in enumerate(moments):
        process = start(*build(number), "--jobs", 2)
        time.sleep(seconds * (0.15 + 0.8 * moment))
        if number % 4 == 3:
            os.killpg(process.pid, signal.SIGINT)
        else:
            process.kill()
        # The pipes close only when the workers have gone too.
        process.communicate(timeout=180)
        stopped += process.returncode != 0
        for path in (tmp_path / f"{number}").rglob("*.btg.gz"):
            assert gzip.decompress(path.read_bytes())
        run(*build(number), "--jobs", 1)
        assert contents(tmp_path / f"{number}") == contents(tmp_path / "clean")
    assert stopped


@pytest.mark.parametrize("failing_write", [1, 2, 4, 7, 11, 30])
def test_after_a_full_disk_a_rerun_builds_only_what_is_missing(island, tmp_path, monkeypatch, failing_write):
    writes, write_bytes = iter(range(1, 1000)), Path.write_bytes

    def filling(path, content):
        if next(writes) < failing_write:
            return write_bytes(path, content)
        write_bytes(path, content[: len(content) // 2])
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", filling)
        assert "No space left" in island.tile(status=1).stderr
    assert not list(island.out.rglob("*.partial"))
    done = len(island.tiles())
    assert built_count(island.tile()) == 4 - done
    island.tile(out=tmp_path / "clean")
    assert contents(island.out) == contents(tmp_path / "clean")


def test_one_corrupt_dem_among_four_stops_only_its_own_bucket(tmp_path):
    region = Region(tmp_path, 11, 46)
    names = [f"N{lat}E0{lon}.hgt" for lat in (45, 46) for lon in (10, 11)]
    paths = [region.hgt(name, 300) for name in names]
    paths[1].write_bytes(paths[1].read_bytes()[:5000])
    sides = ", ".join(map(str, region.bounds))
    region.path("scenery.toml").write_text(
        f'inland = true\nout = "out"\n[area]\nbounds = [{sides}]\n[[source]]\nkind = "dem"\npaths = {names}\n'
    )
    build = "--config", region.path("scenery.toml"), "build", "--jobs", 1
    assert names[1] in run(*build, status=1).stderr
    assert len(region.tiles()) == 3
    region.hgt(names[1], 300)
    assert "No faults" in run(*build).stdout
    assert len(region.tiles()) == 4


def test_two_runs_at_once_on_one_store_and_folder(island, tmp_path):
    runs = [start(*island.arguments()) for _ in range(2)]
    assert [(process.communicate(), process.returncode)[1] for process in runs] == [0, 0]
    island.tile(out=tmp_path / "clean")
    assert contents(island.out) == contents(tmp_path / "clean")


@pytest.mark.parametrize("where", ["scene.bucket.mesh_bucket", "pipeline.tiles.Scope"])
def test_ctrl_c_that_a_library_wraps_in_another_error_still_stops_the_run(island, monkeypatch, where):
    def wrapping(*_):
        raise SystemError("returned a result with an exception set") from KeyboardInterrupt()

    monkeypatch.setattr(f"scenery_build.{where}", wrapping)
    assert island.tile(status=1).stderr.strip() == "Aborted!"

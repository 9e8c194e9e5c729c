"""What is kept from one run to the next is kept exactly as long as the code that made it."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import scenery_build
from scenery_build.runtime.files import shipped

DIGESTS = """
from scenery_build.pipeline.cache.run_spec import program_digest
from scenery_build.runtime.code_digest import code_digest
print(program_digest(), code_digest("scenery_build.ingest.run"))
"""
KERNEL = """
from scenery_build.runtime.kernels import kernel
from sizes import SCALE

@kernel
def scaled(value):
    return value * SCALE

print(scaled(2.0), sum(scaled.stats.cache_hits.values()))
"""
LOADING = """
from scenery_build.runtime.kernels import load_kernels
load_kernels()
print(len(scaled.signatures), sum(scaled.stats.cache_hits.values()), scaled(2.0))
"""


def python(folder, *arguments, **environment):
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"} | environment
    command = [sys.executable, *arguments]
    return subprocess.run(
        command, cwd=folder, env=environment, check=True, capture_output=True, text=True
    ).stdout.split()


def test_an_edit_outdates_only_what_depends_on_it(tmp_path):
    shutil.copytree(Path(scenery_build.__file__).parent, tmp_path / "scenery_build")
    shutil.copytree(shipped("configs"), tmp_path / "configs")
    before = python(tmp_path, "-c", DIGESTS)
    for edited, outdated in [
        ("scenery_build/preview/map.py", [False, False]),
        ("scenery_build/mesh/refine.py", [True, False]),
        ("configs/lights.toml", [True, False]),
        ("scenery_build/ingest/coastline.py", [False, True]),
    ]:
        with (tmp_path / edited).open("a") as file:
            file.write("# edited\n")
        after = python(tmp_path, "-c", DIGESTS)
        assert [new != old for new, old in zip(after, before, strict=True)] == outdated, edited
        before = after


@pytest.fixture
def kernel_folder(tmp_path):
    (tmp_path / "scaling.py").write_text(KERNEL)
    (tmp_path / "sizes.py").write_text("SCALE = 3.0")
    return tmp_path


def test_a_kernel_is_kept_until_a_constant_that_it_imports_changes(kernel_folder):
    def scaled():
        return python(kernel_folder, "-c", "import scaling", XDG_CACHE_HOME=str(kernel_folder / "cache"))

    assert [scaled(), scaled()] == [["6.0", "0"], ["6.0", "1"]]
    (kernel_folder / "sizes.py").write_text("SCALE = 4.0")
    assert scaled() == ["8.0", "0"]

    old, recent = (path for path in (kernel_folder / "cache/scenery-build/kernels").iterdir() if path.is_dir())
    os.utime(old, (0, 0))
    (kernel_folder / "sizes.py").write_text("SCALE = 5.0")
    assert scaled() == ["10.0", "0"]
    assert (old.exists(), recent.exists()) == (False, True)


def test_a_kernel_is_loaded_before_any_call_for_the_types_of_an_earlier_run(kernel_folder):
    def loaded():
        program = KERNEL.rpartition("print")[0] + LOADING
        (kernel_folder / "scaling.py").write_text(program)
        return python(kernel_folder, "-c", "import scaling", XDG_CACHE_HOME=str(kernel_folder / "cache"))

    assert [loaded(), loaded()] == [["0", "0", "6.0"], ["1", "1", "6.0"]]
    (note,) = kernel_folder.rglob("*.types")
    note.write_bytes(note.read_bytes()[:20])
    assert loaded() == ["0", "0", "6.0"]


def test_processes_that_start_together_compile_a_kernel_once(kernel_folder):
    with ThreadPoolExecutor(3) as threads:
        cache = str(kernel_folder / "cache")
        runs = threads.map(lambda _: python(kernel_folder, "-c", "import scaling", XDG_CACHE_HOME=cache), range(3))
    assert sorted(hits for _, hits in runs) == ["0", "1", "1"]


def test_kernels_run_with_no_writable_home_and_leave_nothing_behind(kernel_folder):
    (kernel_folder / "temporary").mkdir()
    (kernel_folder / "home").touch()  # not even root can make a folder in a file
    places = {"HOME": "home", "XDG_CACHE_HOME": "home/cache", "TMPDIR": "temporary"}
    environment = {name: str(kernel_folder / place) for name, place in places.items()}
    before = set(kernel_folder.rglob("*"))
    assert python(kernel_folder, "-c", "import scaling", **environment) == ["6.0", "0"]
    assert set(kernel_folder.rglob("*")) == before

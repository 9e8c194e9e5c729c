"""What a quad's folder keeps and removes."""

import json

import pytest

from scenery_build.formats.stg import signed_stg
from scenery_build.geometry.grid import Bucket
from scenery_build.outputs.folder import QuadFolder
from scenery_build.outputs.record import recorded_quads
from scenery_build.outputs.writer import EncodedBucket
from tests.support.regions import Region, contents

BUCKET = Bucket.at(10.06, 45.06)
LISTING = f"Objects/e010n40/e010n45/{BUCKET.number}.stg"
OWN_LINE = b"OBJECT_STATIC barn.ac 10.06 45.06 100 0\n"


def write(out, files, writer="objects"):
    folder = QuadFolder(out, BUCKET.cell.quad)
    folder.write_bucket(BUCKET.number, {writer: ("1", EncodedBucket(files))}, {})
    folder.close()


def test_a_makers_own_lines_outlast_ours(tmp_path):
    path = tmp_path / LISTING
    (tmp_path / "Build").mkdir()
    path.parent.mkdir(parents=True)
    path.write_bytes(OWN_LINE)
    write(tmp_path, {LISTING: signed_stg(["OBJECT first.btg"])})
    path.write_bytes(path.read_bytes() + OWN_LINE.replace(b"barn", b"silo"))
    write(tmp_path, {LISTING: signed_stg(["OBJECT second.btg"])})
    lines = [line.split()[1] for line in path.read_text().splitlines() if not line.startswith("#")]
    assert lines == ["second.btg", "barn.ac", "silo.ac"]
    write(tmp_path, {})
    assert path.read_bytes() == OWN_LINE + OWN_LINE.replace(b"barn", b"silo")


def test_the_first_releases_record_still_says_which_files_are_ours(tmp_path):
    region = Region(tmp_path)
    region.dem(100)
    region.tile(out=tmp_path / "clean")
    names = [f"{BUCKET.number}.btg.gz", f"XOLD-{BUCKET.number}.btg.gz", f"{BUCKET.number}.stg"]
    others = ["NavData/apt/e010n40.dat", "Quads/e010n40.quad"]
    buckets = {BUCKET.number: ["a", "b", ["btg", "quad"], names, 500, 1.0]}
    record = {"files": others, "credits": [], "finished": {}, "sectors": {}, "buckets": buckets, "failed": []}
    for name in [*others, *(f"{BUCKET.folder}/{name}" for name in names), "Build/e010n40.json"]:
        (region.out / name).parent.mkdir(parents=True, exist_ok=True)
        (region.out / name).write_text(json.dumps(record))
    region.tile()
    assert contents(region.out) == contents(tmp_path / "clean")


@pytest.mark.parametrize(
    "edit",
    [
        lambda ours: OWN_LINE + ours,
        lambda ours: b"\xef\xbb\xbf" + (ours + OWN_LINE).replace(b"\n", b"\r\n"),
        lambda _: b"# scenery-build left out my barn\n" + OWN_LINE,
    ],
    ids=["at the top", "saved by Notepad", "under a comment like ours"],
)
def test_our_old_lines_never_pass_for_the_makers_nor_theirs_for_ours(tmp_path, edit):
    path = tmp_path / LISTING
    (tmp_path / "Build").mkdir()
    write(tmp_path, {LISTING: signed_stg(["OBJECT first.btg"])})
    path.write_bytes(edit(path.read_bytes()))
    write(tmp_path, {LISTING: signed_stg(["OBJECT second.btg"])})
    lines = [line.split()[1] for line in path.read_text().splitlines() if not line.startswith("#")]
    assert lines == ["second.btg", "barn.ac"]


def test_a_copy_of_a_record_is_not_taken_for_one(tmp_path):
    (tmp_path / "Build").mkdir()
    strays = "e030n40.json.bak", "e030n40.old.json", "e011n41.json", "e990n90.json"
    for name in ("e010n40.json", "e020n40.journal", *strays):
        (tmp_path / "Build" / name).touch()
    assert [quad.name for quad in recorded_quads(tmp_path)] == ["e010n40", "e020n40"]

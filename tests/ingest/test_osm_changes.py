import shutil
import subprocess

import numpy as np
import pytest

from scenery_build.store import open_store
from tests.support.cli import run
from tests.support.osm_changes import BEFORE, CHANGES, ROADS_AFTER, roads_of, write_pbf
from tests.support.shared import shared


@pytest.fixture
def extract(shop):
    return write_pbf(shop.path("a.osm.pbf"), BEFORE, osmosis_replication_sequence_number=2998)


@pytest.fixture
def changes(shop):
    paths = [shop.path(f"updates/{name}.osc.gz") for name in ("002/999", "003/000", "003/001")]
    for path, content in zip(paths, CHANGES, strict=True):
        path.write_bytes(content)
    return paths


def test_changes_move_delete_and_create_and_replace_the_extract_alone(shop, extract, changes):
    shop.ingest("osm", extract)
    assert "unchanged" not in shop.ingest("osm", extract, *changes[:2]).stdout
    shop.ingest("osm", extract, shop.folder / "updates")
    assert roads_of(shop) == ROADS_AFTER and len(shop.sources()) == 1
    assert "unchanged" in shop.ingest("osm", extract, *changes).stdout


def test_changes_go_to_the_extract_before_them_whatever_its_order(shop, changes):
    backwards = write_pbf(shop.path("b.osm.pbf"), "\n".join(BEFORE.splitlines()[::-1]))
    other = write_pbf(shop.path("c.osm.pbf"), "n8 v1 x8 y46\nn9 v1 x9 y46\nw9 v1 Thighway=primary Nn8,n9")
    shop.ingest("osm", backwards, *changes, other)
    assert roads_of(shop) == ROADS_AFTER | {"way/9": [(8, 46), (9, 46)]}


def test_the_project_file_takes_changes(shop, extract, changes):
    shop.path("p.toml").write_text('db = "store.gpkg"\n[[source]]\nkind = "osm"\npaths = ["a.osm.pbf", "updates"]')
    run("--config", shop.path("p.toml"), "build", "--quad", "e000n40", "--jobs", 1, status=None)
    assert roads_of(shop) == ROADS_AFTER


def test_gaps_and_bad_changes_are_refused_by_name_and_change_nothing(shop, extract, changes):
    shop.ingest("osm", extract)
    before = roads_of(shop)
    assert "not by 000.osc.gz" in shop.refusal("osm", extract, changes[0], changes[2])
    assert "next change is 999.osc.gz" in shop.refusal("osm", extract, *changes[1:])
    assert "Name the extract" in shop.refusal("osm", changes[0])
    changes[1].write_bytes(CHANGES[1][:-20])
    assert "000.osc.gz is damaged" in shop.refusal("osm", extract, *changes)
    assert roads_of(shop) == before


def test_liechtenstein_with_its_changes_equals_what_osmium_makes_of_them(shop):
    folder = shared("data/liechtenstein/2019")
    if not shutil.which("osmium"):
        pytest.skip("this needs Debian's osmium-tool")
    files = [folder / name for name in ("liechtenstein.osm.pbf", "435.osc.gz", "436.osc.gz", "437.osc.gz")]
    subprocess.run(["osmium", "apply-changes", *files, "-o", shop.path("theirs.osm.pbf")], check=True)
    digests = []
    for paths in (files[:1], files, [shop.path("theirs.osm.pbf")]):
        shop.ingest("osm", "--name", "one", "--jobs", 1, *paths)
        with open_store(shop.db) as store:
            digests.append(np.array(list(store.coverage().values())))
    assert (digests[0] != digests[1]).any() and (digests[1] == digests[2]).all()

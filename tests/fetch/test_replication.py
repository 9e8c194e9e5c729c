"""`fetch --refresh` of an extract whose header names its changes."""

from pathlib import Path

import pytest

from scenery_build.settings import load_project
from tests.support.cli import run
from tests.support.ingesting import Workshop
from tests.support.osm_changes import BEFORE, CHANGES, ROADS_AFTER, roads_of, write_pbf

NAMES = ["/updates/000/001/999.osc.gz", "/updates/000/002/000.osc.gz", "/updates/000/002/001.osc.gz"]


def fetch(server, *options, status=0):
    server.requests.clear()
    result = run("fetch", "--providers", "providers.toml", "--quad", "e000n40", *options, status=status)
    return result.stderr, [path for path, _ in server.requests]


def publish(server, base_url):
    """Caches edition 1998, and then moves the server on to 2001."""
    header = {"osmosis_replication_base_url": base_url, "osmosis_replication_sequence_number": 1998}
    server.files["/a.osm.pbf"] = write_pbf(Path("first.pbf"), BEFORE, **header).read_bytes()
    Path("providers.toml").write_text(f'roads = {{kind = "osm", urls = ["{server.url}/a.osm.pbf"]}}')
    fetch(server)
    server.files = {"/a.osm.pbf": b"whole", **dict(zip(NAMES, CHANGES, strict=True))}
    server.files["/updates/state.txt"] = b"#note\ntimestamp=2020-01-02T03\\:04\\:05Z\nsequenceNumber=2001\n"
    return load_project().sources[0].paths[0]


def test_only_the_changes_are_downloaded_and_only_once(server, tmp_path):
    extract = publish(server, f"{server.url}/updates")
    assert fetch(server, "--refresh")[1] == ["/updates/state.txt", *NAMES]
    (shop := Workshop(tmp_path)).ingest("osm", extract)
    assert roads_of(shop) == ROADS_AFTER
    assert fetch(server, "--refresh")[1] == ["/updates/state.txt"]
    assert sorted(path.name for path in extract.parent.iterdir()) == [".a.osm.pbf.json", "a.osm.pbf"]


def test_a_gap_is_refused_by_name(server):
    extract = publish(server, f"{server.url}/updates")
    before = extract.read_bytes()
    del server.files[NAMES[1]]
    assert "000/002/000.osc.gz is missing" in fetch(server, "--refresh", status=1)[0]
    assert extract.read_bytes() == before


@pytest.mark.parametrize(
    "files",
    [
        {NAMES[0]: None},
        {NAMES[2]: CHANGES[2][:-20]},
        {"/updates/state.txt": None},
        {"/updates/state.txt": b"sequenceNumber=7"},
        {"/updates/state.txt": b"sequenceNumber=900000"},
    ],
)
def test_changes_that_are_gone_damaged_or_too_many_give_way_to_the_whole_file(server, files):
    extract = publish(server, f"{server.url}/updates")
    server.files |= files
    assert "Asking for the whole of a.osm.pbf" in fetch(server, "--refresh")[0]
    assert extract.read_bytes() == b"whole"


def test_a_header_cannot_lead_to_another_host(server):
    publish(server, f"http://localhost:{server.server_port}/updates")
    assert fetch(server, "--refresh")[1] == ["/a.osm.pbf"]

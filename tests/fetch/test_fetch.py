import random
from pathlib import Path

import pytest

from scenery_build.geometry.grid import Area, Box
from scenery_build.settings import load_project
from tests.support.cli import run

BIG, NEWER = (random.Random(seed).randbytes(2**20) for seed in (1, 2))
BOUNDS = ("--bounds", -158.3, 21.2, -157.6, 21.7)
ONE_FILE = 'land = {kind = "coastline", urls = ["URL/land.zip"]}'
EVERY_KIND = f"""
heights = {{kind="dem", tile_deg=1, urls=["URL/30/{{lat}}{{lon}}.tif"], fallback_url="URL/90/{{lat}}{{lon}}.tif"}}
cover = {{kind = "landcover", tile_deg = 3, legend = "worldcover", urls = ["URL/cover/{{lat}}{{lon}}.tif"]}}
roads = {{kind = "osm", urls = ["URL/{{extract}}.pbf"]}}
{ONE_FILE}
"""


@pytest.fixture
def fetch(server):
    def command(table, *options, status=0, area=BOUNDS):
        Path("providers.toml").write_text(table.replace("URL", server.url))
        server.requests.clear()
        return run("fetch", "--providers", "providers.toml", *area, *options, status=status)

    return command


def fetched(project="scenery.toml"):
    return {source.kind: [path.read_bytes() for path in source.paths] for source in load_project(Path(project)).sources}


def test_an_area_is_fetched_once_and_named_in_the_project_file(server, fetch):
    names = ("30/N21W158.tif", "90/N21W158.tif", "cover/N21W159.tif", "land.zip", "us/georgia.pbf", "eu/georgia.pbf")
    server.files = {f"/{name}": name.encode() for name in names}
    extracts = ("--extract", "us/georgia", "--extract", "EU/Georgia")
    assert "heights: 1 ready, 1 absent (sea)" in fetch(EVERY_KIND, *extracts).stdout
    assert fetched() == {
        "dem": [b"30/N21W158.tif"],
        "landcover": [b"cover/N21W159.tif"],
        "osm": [b"us/georgia.pbf", b"eu/georgia.pbf"],
        "coastline": [b"land.zip"],
    }
    assert load_project().area == Area(boxes=(Box(*BOUNDS[1:]),))
    assert load_project().sources[1].legend == "worldcover"
    bounded = {source.kind: source.bounds for source in load_project().sources if source.bounds}
    assert bounded == dict.fromkeys(("landcover", "coastline"), tuple(BOUNDS[1:]))

    server.files["/90/N21W159.tif"] = b"coarse"
    Path("scenery.toml").write_text('out = "mine"\n' + Path("scenery.toml").read_text())
    assert "for scenery.toml. Next: scenery-build build" in fetch(EVERY_KIND, *extracts, area=()).stdout
    assert server.requests == []
    before = Path("scenery.toml").read_bytes()
    assert "wrote scenery-2.toml, leaving scenery.toml as it was" in fetch(EVERY_KIND, "--refresh").stdout
    assert fetched("scenery-2.toml")["dem"] == [b"coarse", b"30/N21W158.tif"]
    assert Path("scenery.toml").read_bytes() == before


def test_a_cut_download_resumes_as_long_as_it_advances(server, fetch):
    server.files["/land.zip"], server.faults["/land.zip"] = BIG, ["cut", "cut", 503, "cut"]
    fetch(ONE_FILE, "--retries", 1)
    assert fetched() == {"coastline": [BIG]}
    assert [span for _, span in server.requests] == [None, *(f"bytes={n * 2**17}-" for n in (4, 6, 6, 7))]


@pytest.mark.parametrize(
    ("edition", "fault", "etags", "requests"),
    [
        (BIG, None, True, ["bytes=524288-"]),
        (BIG, "no ranges", True, ["bytes=524288-"]),
        (BIG, 416, True, ["bytes=524288-", None]),
        (NEWER, None, True, ["bytes=524288-"]),
        (NEWER, "careless", True, ["bytes=524288-", None]),
        (NEWER, None, False, [None]),
    ],
    ids=["same", "no ranges", "refused range", "changed", "changed and If-Range ignored", "changed with no ETag"],
)
def test_a_later_run_finishes_the_file_and_never_mixes_editions(server, fetch, edition, fault, etags, requests):
    server.files["/land.zip"], server.faults["/land.zip"], server.sends_etags = BIG, ["cut", 503], etags
    assert "again to resume" in fetch(ONE_FILE, "--retries", 0, status=1).stderr
    assert not [*Path().glob("scenery.toml"), *Path().rglob("land.zip")]
    server.files["/land.zip"], server.faults["/land.zip"] = edition, [fault]
    fetch(ONE_FILE)
    assert fetched() == {"coastline": [edition]}
    assert [span for _, span in server.requests] == requests
    assert not list(Path().rglob("*.partial"))


def test_refresh_downloads_only_what_changed_and_keeps_what_vanished(server, fetch):
    server.files["/land.zip"] = BIG
    fetch(ONE_FILE)
    assert "Downloaded 0.0 MB" in fetch(ONE_FILE, "--refresh").stdout
    server.files["/land.zip"] = NEWER
    assert "Downloaded 1.0 MB" in fetch(ONE_FILE, "--refresh").stdout
    server.files.clear()
    assert "Keeping the cached copy" in fetch(ONE_FILE, "--refresh").stderr
    assert fetched() == {"coastline": [NEWER]}


@pytest.mark.parametrize(("fault", "message"), [(404, "is not on the server"), (403, "403"), ("page", "is a web page")])
def test_one_failure_does_not_stop_the_rest(server, fetch, fault, message):
    server.files = {"/typo.pbf": b"<html>", "/land.zip": b"land"}
    server.faults["/typo.pbf"] = [fault]
    result = fetch(EVERY_KIND, "--extract", "typo", "--skip", "dem", "--skip", "cover", status=1)
    assert message in result.stderr
    assert result.stdout == "roads: 1 failed\nland: 1 ready\n"


def test_a_failing_server_is_not_taken_for_sea_nor_asked_for_every_tile(server, fetch):
    server.faults["/30/N21W159.tif"] = [500] * 3
    result = fetch(EVERY_KIND, "--retries", 2, "--skip", "land", status=1)
    assert "heights: 1 failed" in result.stdout
    assert "cover has no tile for this area" in result.stderr
    assert [path for path, _ in server.requests] == ["/30/N21W159.tif"] * 3 + ["/cover/N21W159.tif"]


def test_a_login_or_key_in_an_address_is_not_shown_or_saved(server, fetch):
    table = ONE_FILE.replace("URL/land.zip", server.url.replace("//", "//me:SECRET@") + "/land.zip?key=SECRET")
    server.files["/land.zip"], server.faults["/land.zip"] = BIG, ["cut", 503, 403]
    told = fetch(table, status=1).output + fetch(table, "--dry-run").output + fetch(table).output
    assert "SECRET" not in told + Path("scenery.toml").read_text()


def test_bad_usage_and_a_dry_run_download_nothing(server, fetch):
    assert "Give an area" in fetch(ONE_FILE, area=(), status=2).stderr
    assert "is not an extract's name" in fetch(ONE_FILE, "--extract", "../a", status=2).stderr
    assert "'lnad' is none of land" in fetch(ONE_FILE, "--skip", "lnad", status=2).stderr
    assert "no field but {extract}" in fetch(ONE_FILE.replace("land.zip", "{lat}"), status=1).stderr
    assert "cannot write in" in fetch(ONE_FILE, "--cache", "providers.toml/cache", status=1).stderr
    assert fetch(ONE_FILE, "--dry-run").stdout == f"{server.url}/land.zip\n"
    assert (server.requests, [path.name for path in Path().iterdir()]) == ([], ["providers.toml"])

"""What the store holds after a history of runs is what the last one asks for."""

import numpy as np
import pytest
import shapely

from scenery_build.ingest import loading, readers
from scenery_build.ingest.osm import pbf
from scenery_build.store import open_store
from tests.support.cli import run
from tests.support.ingesting import Workshop
from tests.support.osm_changes import write_pbf

SQUARE = shapely.box(7, 46, 7.1, 46.1)


def build(shop, *paths, project="p.toml"):
    """Over an area with nothing in it, so that only the ingest does any work."""
    tables = "".join(f'[[source]]\nkind = "patches"\npaths = ["{path}"]\n' for path in paths)
    shop.path(project).write_text(f'db = "store.gpkg"\n{tables}')
    result = run("--config", shop.path(project), "build", "--quad", "e100n00", "--jobs", 1, status=None)
    return sorted(source.name.partition(".")[0] for source in shop.sources()), result.stderr


def top_patch(shop):
    patches = shop.features("patch")
    return patches.material[patches.rank.argmax()]


@pytest.fixture
def patches(shop):
    shop.geojson("a.json", (SQUARE, {"material": "Sand"}), (SQUARE, {"material": "Town"}))
    shop.geojson("b.json", (SQUARE, {"material": "Rock"}))
    shop.geojson("c.json", (SQUARE, {"material": "Sand"}))


def test_build_drops_what_it_no_longer_names_but_not_what_others_asked_for(shop, patches):
    shop.ingest("patches", shop.path("c.json"))
    assert build(shop, "a.json", "b.json", "c.json")[0] == ["a", "b", "c"]
    build(shop, "b.json", project="other.toml")
    held, said = build(shop, "a.json")
    assert held == ["a", "b", "c"] and "from elsewhere" in said
    held, said = build(shop, "a.json", project="other.toml")
    assert held == ["a", "c"] and "Removed the patches source b.json" in said


def test_a_file_that_is_named_but_missing_keeps_its_last_edition(shop, patches):
    build(shop, "a.json", "b.json")
    shop.path("a.json").unlink()
    assert build(shop, "a.json", "b.json")[0] == ["a", "b"]
    assert build(shop, "b.json")[0] == ["b"]


def test_the_later_patch_file_shows(shop, patches):
    for order, material in (("ab", "Rock"), ("ba", "Town"), ("abc", "Sand"), ("cab", "Rock")):
        build(shop, *(f"{name}.json" for name in order))
        assert top_patch(shop) == material


def test_by_hand_a_new_patch_file_goes_on_top_and_an_edited_one_keeps_its_place(shop, patches):
    for name in ("a.json", "b.json"):
        shop.ingest("patches", shop.path(name))
    shop.ingest("patches", shop.geojson("a.json", (SQUARE, {"material": "Sand"}), (SQUARE, {"material": "Lake"})))
    assert top_patch(shop) == "Rock"


def test_a_property_may_be_a_number_in_one_feature_and_text_in_another(shop):
    rows = [{"name": 7, "height_m": 5, "more": [1, "a"]}, {"name": "7a", "height_m": "6.5 m", "more": True}]
    shop.ingest("patches", shop.geojson("a <&> b.geojson", *((SQUARE, row) for row in rows)))
    found = shop.features("patch")
    assert sorted(zip(found.name, found.height_m, strict=True)) == [("7", 5), ("7a", 6.5)]


def test_of_two_rasters_with_one_name_the_winner_does_not_depend_on_their_folders(tmp_path):
    results = set()
    for number, folders in enumerate(["ab", "ba", "ac", "zb"]):
        shop = Workshop(tmp_path / str(number))
        for folder, height in zip(folders, (100, 120), strict=True):
            shop.ingest("dem", shop.raster(f"{folder}/dem.tif", np.full((9, 9), height, "i2"), 7, 46.1, 1 / 1200))
        with open_store(shop.db) as store:
            results.add((np.nanmax(shop.blocks()[0].values), store.coverage()["dem"].tobytes()))
    assert len(results) == 1


def test_a_new_file_name_that_changes_the_winner_changes_the_digests(shop):
    digests = set()
    for name in ("a.tif", "z.tif"):
        for own, height in (("m.tif", 100), (name, 120)):
            shop.ingest("dem", shop.raster(own, np.full((9, 9), height, "i2"), 7, 46.1, 1 / 1200))
        with open_store(shop.db) as store:
            digests.add(store.coverage()["dem"].tobytes())
        shop.ingest("remove", "dem", name)
    assert len(digests) == 2


def test_a_mended_reader_reads_again(shop, patches, monkeypatch):
    said = [shop.ingest("patches", shop.path("a.json")).stdout for _ in range(2)]
    monkeypatch.setattr(readers, "code_digest", lambda *modules: "mended")
    said.append(shop.ingest("patches", shop.path("a.json")).stdout)
    assert ["unchanged" in text for text in said] == [False, True, False]


def test_several_jobs_store_and_say_what_one_does(tmp_path, store_address, monkeypatch):
    monkeypatch.setattr(loading, "MIN_BYTES_TO_SHARE", 0)
    monkeypatch.setattr(pbf, "CHUNK_BYTES", 1)
    shop, results = Workshop(tmp_path), []
    dems = [shop.raster(f"{west}.tif", np.full((9, 9), west, "i2"), west, 46.1, 1 / 1200) for west in (5, 6, 7)]
    dems[1].write_bytes(b"not a raster")
    nodes = "".join(f"n{number} v1 x7.{number} y46.{number % 2}\n" for number in (3, 1, 2))
    ways = "".join(
        f"w{n} v1 {'' if n % 400 else 'Tbuilding=yes'} Nn1,n2,n{3 if n % 800 else 9},n1\n" for n in range(1, 17_000)
    )
    osm = write_pbf(shop.path("a.osm.pbf"), nodes + ways)
    assert len(pbf.split_pbf(osm)) > 3
    for jobs, address in ((1, shop.db), (2, store_address)):
        said = run("--db", address, "ingest", "dem", "--jobs", jobs, *dems, status=1).output
        said += run("--db", address, "ingest", "osm", "--jobs", jobs, osm).output
        with open_store(address) as store:
            results.append((said, np.array(list(store.coverage().values())).tobytes()))
    assert results[0] == results[1]
    assert all(words in said for words in ("6.tif is damaged", "7.tif: 81 posts", "21 buildings", "21 cut-area"))


@pytest.mark.usefixtures("patches")
def test_removing_an_empty_name_removes_nothing(shop, monkeypatch):
    build(shop, "a.json")
    monkeypatch.chdir(shop.path("a.json").parent)
    run("--db", "store.gpkg", "ingest", "remove", "patches", "", status=1)
    assert len(shop.sources()) == 1

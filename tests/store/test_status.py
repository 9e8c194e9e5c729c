import json

import shapely

from scenery_build.model.features import Features, Layer
from scenery_build.model.sources import SourceKind
from tests.support.cli import run
from tests.support.stores import block, put


def test_status_lists_sources_and_the_land_that_lacks_elevation(store):
    assert "It is empty" in run("--db", store.address, "status").stdout
    land = Features.of([shapely.box(0, 0, 1, 1), shapely.box(-0.5, 0.2, 0, 0.4)], layer=Layer.LAND, key=["a", "b"])
    put(store, SourceKind.COASTLINE, "land.shp", features=land, credit="© us")
    for number in range(14):
        put(store, SourceKind.DEM, f"{number:02}.hgt", blocks=[block(1)], priority=3)

    text = run("--db", store.address, "status").stdout
    for line in ("land.shp: 2 land", "00.hgt: 1 blocks, priority 3", "and 2 more", "Land with no elevation: w001n00\n"):
        assert line in text
    report = json.loads(run("--db", store.address, "status", "--json").stdout)
    assert len(report["sources"]) == 15
    assert report["sources"][0] == {
        "kind": "coastline",
        "name": "land.shp",
        "priority": 0,
        "credit": "© us",
        "rows": {"land": 2},
    }
    assert report["coverage"]["land"] == {"quads": ["w010n00", "e000n00"], "cells": ["w001n00", "e000n00"]}
    assert report["land_without"] == {"dem": ["w001n00"], "landcover": ["w001n00", "e000n00"]}


def test_status_makes_no_store(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "there is no store at scenery.gpkg" in run("status", status=1).stderr
    assert not list(tmp_path.iterdir())

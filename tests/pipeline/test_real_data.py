"""Real regions, judged by the independent audit."""

import pytest

from benchmarks.regions import REGIONS
from scenery_build.geometry.grid import Bucket
from tests.support.cli import run
from tests.support.regions import contents
from tests.support.shared import audit, shared


def built(name, folder, *options):
    project = REGIONS[name].project(shared("data"), folder)
    run("--config", project, "build", "--format", "btg", *options)
    return project


def assert_closed(figures):
    assert figures["unreadable"] == figures["unknown_materials"] == []
    assert figures["open_edges"] == figures["flipped_triangles"] == 0
    assert figures["area_covered"] == pytest.approx(1, abs=1e-4)


def test_oahu(tmp_path):
    project, out = built("oahu", tmp_path), tmp_path / "scenery"
    figures = audit(out, *REGIONS["oahu"].audit_options(shared("data")))
    assert_closed(figures)
    assert figures["triangles"] <= 900_000
    assert figures["bytes"] <= 12_000_000
    assert figures["needle_triangles"] == 0
    assert figures["dem_error_m"]["rms"] <= 3.4
    assert figures["dem_error_free_ground_m"]["p99"] <= 10
    shown = figures["land_use_shown"]
    assert min(shown[use] for use in ("golf_course", "industrial", "cemetery", "quarry")) >= 0.85
    assert shown["beach"] >= 0.7
    assert figures["sharp_cover_corners_per_km"] <= 3
    assert figures["land_cover_agreement"] >= 0.82
    assert figures["main_roads_present"] >= 0.998
    assert figures["road_cross_slope"]["rms"] <= 0.03
    assert figures["road_cross_slope"]["p99"] <= 0.12
    assert figures["lake_height_range_m"]["max"] <= 0.01

    # Pearl Harbor, beside a cell's border and with part of Honolulu's airport.
    alone = tmp_path / "alone"
    run("--config", project, "tile", "--bounds", *Bucket.at(-157.95, 21.35).box, "--format", "btg", "--out", alone)
    own = {path: digest for path, digest in contents(alone).items() if path.startswith("Terrain")}
    assert len(own) > 2
    assert own.items() <= contents(out).items()


def test_andorra(tmp_path):
    built("andorra", tmp_path)
    figures = audit(tmp_path / "scenery", *REGIONS["andorra"].audit_options(shared("data")))
    assert_closed(figures)
    assert figures["dem_error_m"]["rms"] <= 4.5
    assert figures["road_cross_slope"]["rms"] <= 0.04


@pytest.mark.parametrize("bound_m", [3, 10])
def test_andorras_dem_alone_is_within_the_bound(tmp_path, bound_m):
    dem, store = shared("data/andorra/N42E001.hgt.zip"), ("--db", tmp_path / "store.gpkg")
    run(*store, "ingest", "dem", dem)
    run(
        *store,
        "tile",
        "--bounds",
        *REGIONS["andorra"].bounds,
        "--inland",
        "--max-error",
        bound_m,
        "--out",
        tmp_path / "out",
    )
    assert audit(tmp_path / "out", "--dem", dem)["dem_error_free_ground_m"]["max"] <= bound_m + 0.1


def test_san_francisco_bay_with_all_its_sources(tmp_path):
    built("sfbay-full", tmp_path, "--quality", "draft")
    assert_closed(audit(tmp_path / "scenery"))

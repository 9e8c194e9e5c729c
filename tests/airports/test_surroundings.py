"""What an airport leaves alone, and what the maker is told of it: through the real command."""

import numpy as np
import pytest
import shapely

from scenery_build import open_scenery
from tests.airports.test_built import publish, row
from tests.support.cli import run
from tests.support.regions import Region, contents


def ingest(region, *rows):
    region.path("apt.dat").write_text("\n".join(["I\n1000 Version", *rows, "99\n"]))
    region.ingest("airports", region.path("apt.dat"))


def place(region, east, north):
    return "{1:.8f} {0:.8f}".format(*region.degrees(east, north))


def lights(region):
    scenery = open_scenery(region.out)
    return [group for bucket in scenery.buckets() for group in scenery.tile(bucket).lights()]


def hill(east, north):
    return 20 + 90 * np.exp(-((east - 600) ** 2 + north**2) / 250**2)


def test_a_runway_along_a_ridge_over_a_buckets_border_keeps_to_its_top(tmp_path):
    region = Region(tmp_path, 10.001, 45.0604, reach_m=1000)
    region.dem(lambda east, north: 800 - np.clip(abs(north) - 60, 0, 200))
    region.runway((-600, 0), (600, 0), 2625)
    region.built_by_buckets()
    assert region.height(np.arange(-590, 600, 50), 0) == pytest.approx(800, abs=5)


@pytest.mark.parametrize(("surface", "elevation_ft"), [(15, 174), (15, 66), (2, 174)])
def test_a_pad_on_a_roof_or_of_no_surface_leaves_the_town_alone(tmp_path, surface, elevation_ft):
    region = Region(tmp_path, reach_m=500)
    region.dem(lambda east, north: 20 + 0.05 * north)
    region.draw(({"highway": "residential"}, shapely.LineString([(-300, 15), (300, 15)])))
    region.tile(out=tmp_path / "bare")
    ingest(region, f"17 {elevation_ft} 0 0 XPAD Roof", f"102 H1 {place(region, 0, 0)} 0 20 20 {surface} 0 0 0.25 1")
    assert ("pad-off-ground at XPAD H1" in region.tile().output) == (elevation_ft > 100)
    assert contents(region.out / "Terrain") == contents(tmp_path / "bare/Terrain")


@pytest.mark.parametrize("elevation_ft", [110, 0])
def test_a_platform_at_sea_raises_no_island(tmp_path, elevation_ft):
    region = Region(tmp_path, reach_m=1000)
    region.dem(lambda east, north: np.where(east < -500, 5, 0))
    region.land(shapely.box(-900, -400, -500, 400))
    ingest(region, f"17 {elevation_ft} 0 0 XRIG Rig", f"102 H1 {place(region, 500, 0)} 0 20 20 2 0 0 0.25 1")
    region.built()
    assert region.material(500, 0) == "Ocean"


def test_a_closed_airport_over_a_buckets_border_cuts_no_hill_and_is_dark(tmp_path):
    region = Region(tmp_path, 9.995, reach_m=1200)
    region.dem(hill, per_degree=3600)
    ends = (f"{name} {place(region, east, 0)} 0 0 3 2 1 1" for name, east in (("09", -900), ("27", 900)))
    ingest(
        region, "1 66 0 0 XOLD [X] Old", "100 45 2 0 0.25 1 3 1 {} {}".format(*ends), f"18 {place(region, 0, 99)} 1 B"
    )
    region.built()
    assert region.height([-500, 600], 0) == pytest.approx([20, 110], abs=10)
    assert region.material([-500, 600], 0).tolist() == ["pc_tiedown"] * 2
    assert not lights(region) and not any("beacon" in stg.read_text() for stg in region.out.rglob("*.stg"))
    for bucket in region.bounds.buckets():
        region.tile(bounds=bucket.box, out=tmp_path / "apart")
    assert contents(tmp_path / "apart/Terrain") == contents(region.out / "Terrain")


def test_a_closed_runway_of_an_open_airport_cuts_no_hill(tmp_path):
    region = Region(tmp_path, reach_m=1200)
    region.dem(hill, per_degree=3600)
    closed = row(region, "09/27", (-900, 0), (900, 0), (20, 20)).replace("ASP,1,0", "ASP,1,1")
    publish(region, 20, closed, row(region, "18/36", (-600, 500), (-600, -500)))
    assert "deep-cut" not in region.built().output
    assert region.height([-600, 600], 0) == pytest.approx([20, 110], abs=10)
    assert region.material([-550, 0], 0).tolist() == ["pa_tiedown"] * 2


def test_san_francisco_cut_by_the_bounds_and_a_heliport_under_a_patch_are_named(tmp_path):
    region = Region(tmp_path, 9.999, reach_m=1200)
    region.dem(50)
    ends = (f"{name} {place(region, east, 0)} 0 0 1 0 0 0" for name, east in (("09", -900), ("27", 900)))
    pad = f"17 164 0 0 XPAD Pad\n102 H1 {place(region, -600, 900)} 0 20 20 1 0 0 0.25 0"
    ingest(region, "1 164 0 0 XCUT Cut", "100 45 1 0 0.25 0 0 0 {} {}".format(*ends), pad)
    park = region.in_degrees(shapely.box(-800, 700, -400, 1100))
    region.ingest("patches", region.geojson("park.geojson", (park, {"material": "Greenspace", "name": "park"})))
    output = region.tile(bounds=(9.9, 45.05, 9.99, 45.07)).output
    assert "cuts XCUT (Cut) in two. To build it whole, take in 9.75 45 10.25 45.125" in output
    assert "patch-over-airport at XPAD: the patch park" in output
    assert "XCUT" not in region.tile(bounds=(10.01, 45.05, 10.1, 45.07)).output.replace("for XCUT", "")


def test_warnings_concern_only_the_area_and_come_once_and_a_mistyped_identifier_is_named(tmp_path):
    region = Region(tmp_path, 10.3, 45.2, reach_m=20_000)
    region.dem(50, per_degree=120)
    pads = [
        (name, f"102 H1 {place(region, east, 0)} 0 20 20 1 0 0 0.25 0") for name, east in (("XBEL", 0), ("XFAR", -9000))
    ]
    ingest(region, *(f"17 500 0 0 {name} Roof\n{pad}" for name, pad in pads))
    here, there = (10.29, 45.19, 10.31, 45.21), (10.1, 45.19, 10.2, 45.21)
    first = region.tile(bounds=here).output
    assert "at XBEL H1" in first and "XFAR" not in first
    assert "XBEL" not in region.tile(bounds=here).output
    assert "at XFAR H1" in region.tile(bounds=there).output
    region.path("scenery.toml").write_text("[airports.sources.of.XBLE]\nskip = true\n")
    output = run("--config", tmp_path / "scenery.toml", *region.arguments(bounds=here)).output
    assert "[airports.sources.of.XBLE] names XBLE, which matches no airport. Did you mean XBEL?" in output


def test_a_project_file_with_no_sources_gets_a_remedy_that_works(tmp_path):
    run("--config", tmp_path / "scenery.toml", "init", "--quad", "e010n40")
    message = run("--config", tmp_path / "scenery.toml", "build", status=1).stderr
    assert "[[source]]" in message and "init" not in message


def test_a_makers_own_ground_network_outlasts_every_build(tmp_path):
    region = Region(tmp_path, reach_m=1000)
    region.dem(50)
    runway = f"100 45 1 0 0.25 0 0 0 09 {place(region, -500, 0)} 0 0 1 0 0 0 27 {place(region, 500, 0)} 0 0 1 0 0 0"
    header, stand = f"1 164 0 0 XTST Test\n{runway}", f"15 {place(region, 0, 90)} 0 Ramp"
    ingest(region, header, stand)
    region.tile()
    groundnet = region.out / "Airports/X/T/S/XTST.groundnet.xml"
    ours = groundnet.read_text()
    groundnet.write_text(ours[:100])
    region.tile()
    assert groundnet.read_text() == ours
    for edit in (ours.replace("Ramp", "Mine"), "<groundnet/>"):
        groundnet.write_text(edit)
        for rows in ((header, stand.replace("Ramp", "New")), (header,)):
            ingest(region, *rows)
            region.tile()
            assert groundnet.read_text() == edit

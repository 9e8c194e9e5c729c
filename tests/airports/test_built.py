"""Airports from real files, through the real command, to the tiles on disk."""

import re

import numpy as np
import pytest
import shapely

from scenery_build import open_scenery
from tests.support.cli import run
from tests.support.regions import Region
from tests.support.shared import shared

FOOT_M = 0.3048
ALONG = np.arange(-990, 991, 30.0)
RUNWAYS = (
    "airport_ident,length_ft,width_ft,surface,lighted,closed,le_ident,le_latitude_deg,le_longitude_deg,le_elevation_ft,"
    "he_ident,he_latitude_deg,he_longitude_deg,he_elevation_ft"
)


def row(region, names, start, stop, heights_m=(None, None), surface="ASP"):
    ends = [
        f"{name},{lat:.7f},{lon:.7f},{'' if height is None else round(height / FOOT_M, 1)}"
        for name, (lon, lat), height in zip(
            names.split("/"), (region.degrees(*start), region.degrees(*stop)), heights_m, strict=True
        )
    ]
    return f"XTST,{round(np.hypot(*np.subtract(stop, start)) / FOOT_M)},148,{surface},1,0,{','.join(ends)}"


def publish(region, elevation_m, *rows):
    airport = f"XTST,small_airport,Test,{region.lat},{region.lon},{round(elevation_m / FOOT_M)}"
    region.path("air/airports.csv").write_text(f"ident,type,name,latitude_deg,longitude_deg,elevation_ft\n{airport}\n")
    region.path("air/runways.csv").write_text("\n".join([RUNWAYS, *rows, ""]))
    return region.ingest("airports", region.folder / "air")


def sharpest_change_of_grade(heights):
    return np.abs(np.diff(heights, 2)).max() / 30


def test_crossing_runways_over_a_quads_corner_meet_their_published_ends(tmp_path):
    region = Region(tmp_path, 10.001, 50.0005, reach_m=1500)
    region.dem(lambda east, north: 112 + 0.012 * np.clip(east, -2000, 2000) + 2 * np.sin(north / 90))
    main = row(region, "09/27", (-1000, 0), (1000, 0), (100, 130))
    publish(region, 130, main, row(region, "18/36", (0, 800), (0, -800), (116, 112)))
    region.built()
    assert len(region.tiles()) == 4
    assert region.height([-999, 999, 0, 0], [0, 0, 799, -799]) == pytest.approx([100, 130, 116, 112], abs=0.5)
    assert sharpest_change_of_grade(region.height(ALONG, 0)) < 0.005
    assert sharpest_change_of_grade(region.height(0, ALONG[7:-7])) < 0.005
    assert np.abs(np.diff(region.height(900, np.arange(0, 400, 10.0)))).max() / 10 < 0.15
    assert region.material([-990, 1, 500], [1, 1, 40]).tolist() == ["pa_threshold", "pa_rest", "Airport"]


def test_a_steep_strip_is_kept(tmp_path):
    region = Region(tmp_path)
    region.dem(lambda east, north: 2000 + 0.18 * np.clip(east, -1000, 1000))
    publish(region, 2045, row(region, "09/27", (-250, 0), (250, 0), (1955, 2045)))
    region.built()
    assert region.height([-249, 0, 249], 0) == pytest.approx([1955.2, 2000, 2044.8], abs=0.5)


def test_a_building_and_a_height_far_off_the_dem_leave_the_runway_on_the_ground(tmp_path):
    region = Region(tmp_path)
    region.dem(lambda east, north: 100 + 25 * ((abs(east - 200) < 70) & (abs(north - 50) < 70)), per_degree=3600)
    publish(region, 100, row(region, "09/27", (-1000, 0), (1000, 0), (None, 400)))
    assert "height-off-dem" in region.built().output
    assert region.height(ALONG, 0) == pytest.approx(100, abs=0.5)


def test_a_runway_on_fill_is_built_and_a_water_runway_and_a_mistyped_one_are_not(tmp_path):
    region = Region(tmp_path)
    region.dem(lambda east, north: np.where(east < 0, 4, 0))
    region.land(shapely.box(-2000, -2000, 0, 2000))
    rows = [
        row(region, "09/27", (-1000, 0), (1000, 0)),
        row(region, "09W/27W", (300, 600), (1500, 600), surface="WATER"),
        row(region, "18/36", (-500, 762), (-500, -762)).replace(",10.05", ",-10.05", 1),
    ]
    assert "ends-contradict-length" in publish(region, 4, *rows).output
    region.built()
    assert region.height(ALONG, 0) == pytest.approx(4, abs=0.5)
    assert region.material([900, 900, 900, 900], [1, 35, 70, 600]).tolist()[1:] == ["Airport", "Ocean", "Ocean"]
    assert not region.material(-500, 500).startswith("pa_")


def test_san_francisco_each_model_is_listed_in_the_bucket_that_it_stands_in(tmp_path):
    region = Region(tmp_path, 10.001, 45.06, reach_m=1500)
    region.dem(50)
    region.runway((-900, 0), (900, 0), 164)
    socks = "".join(f"19 45.061 {lon} 1 Sock\n" for lon in (9.995, 10.005))
    region.path("apt.dat").write_text(region.path("apt.dat").read_text().replace("\n99\n", f"\n{socks}99\n"))
    region.ingest("airports", region.path("apt.dat"))
    region.built()
    listed = {stg.parent.name: re.findall(r"windsock.xml (\S+)", stg.read_text()) for stg in region.out.rglob("*.stg")}
    assert {cell: list(map(float, lons)) for cell, lons in listed.items()} == {"e009n45": [9.995], "e010n45": [10.005]}


def test_the_manuals_light_system_and_model_are_built(tmp_path, pytestconfig):
    region = Region(tmp_path, -70.275, 41.672, reach_m=2000)
    region.dem(50)
    region.runway((-900, -400), (900, -400), 164)
    manual = (pytestconfig.rootpath / "docs/airports.md").read_text()
    for name, text in re.findall(r"```toml\n# (\S+)\n(.*?)```", manual, re.DOTALL):
        with region.path(name).open("a") as file:
            file.write(text.replace("[airports]\nfixture", "fixture").replace("KHYA 33", "XTST 09"))
    run("--config", tmp_path / "scenery.toml", *region.arguments())
    region.verify()
    (line,) = [line for stg in region.out.rglob("*.stg") for line in stg.read_text().splitlines() if "radar" in line]
    verb, model, *numbers = line.split()
    assert (verb, (region.out / model).is_file()) == ("OBJECT_SHARED", True)
    assert list(map(float, numbers)) == pytest.approx([-70.275, 41.672, 50, 270], abs=0.01)
    scenery = open_scenery(region.out)
    lights = [group for bucket in scenery.buckets() for group in scenery.tile(bucket).lights()]
    assert [len(group.positions_m) for group in lights if group.material == "RWY_WHITE_LIGHTS"] == [7 + 6]


def test_bellows_closed_runways_that_run_into_hills_cut_none(tmp_path):
    region = Region(tmp_path, -157.715, 21.365, reach_m=2500)
    region.ingest("dem", shared("data/oahu/N21W158.hgt.zip"))
    region.tile(out=tmp_path / "bare")
    region.ingest("airports", shared("data/oahu/apt.dat"))
    assert "deep-cut" not in region.built().output
    scenery, bare = open_scenery(region.out), open_scenery(tmp_path / "bare")
    (bellows,) = scenery.airports("XBEL")
    places = np.concatenate([np.linspace(*[(end.lon, end.lat) for end in each.ends], 50) for each in bellows.runways])
    assert bare.elevation(*places.T).max() > 80
    assert scenery.elevation(*places.T) == pytest.approx(bare.elevation(*places.T), abs=15)

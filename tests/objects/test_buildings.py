"""Buildings from an OSM file to Objects/, with the real command."""

import json
import shutil

import numpy as np
import pytest
from pytest import approx
from shapely import Point, Polygon, box
from shapely.affinity import rotate

from scenery_build import open_scenery
from scenery_build.formats.ac3d import decode_ac3d
from scenery_build.geometry.grid import Bucket
from tests.support.buildings import Drawn
from tests.support.cli import run
from tests.support.regions import Region, contents

HOUSE = {"building": "house"}
TOWER = {"building": "office", "height": "60"}


def hall(east, north=0, **tags):
    """Too large for the list. An underscore in a tag stands for a colon."""
    tags = {key.replace("_", ":"): str(value) for key, value in tags.items()}
    return {"building": "yes"} | tags, box(east - 30, north - 10, east + 30, north + 10)


def town(folder, *drawn, height=100, db=None, **place):
    region = Region(folder, **{"reach_m": 1500} | place)
    region.db = db or region.db
    region.dem(height, per_degree=300)
    region.draw(*drawn)
    return region


def built(region, settings="", status=0):
    """Builds it with these lines in its project file, and returns the run's report or its complaint."""
    region.path("scenery.toml").write_text(settings)
    arguments = region.arguments("--report", region.path("report.json"))
    result = run("--config", region.path("scenery.toml"), *arguments, status=status)
    if status:
        return result.output
    run("verify", region.out, "--no-store", "--jobs", 1)
    return json.loads(region.path("report.json").read_text())


def repairs(report):
    return sorted((repair["code"], repair["where"]) for repair in report["repairs"])


def test_height_comes_from_the_tag_then_the_levels_then_the_kind(tmp_path):
    flat = {"roof_shape": "flat"}
    region = town(
        tmp_path,
        hall(0, height=31, building_levels=2, **flat),
        hall(100, building_levels=7, **flat),
        hall(200, building="hangar", **flat),
        hall(300, height="100 ft", **flat),
        hall(400, height=0, building_levels=20),
        (HOUSE | {"height": "976"}, box(500, 0, 510, 8)),
        ({"building": "yes"}, box(600, 0, 600.5, 0.5)),
    )
    report, drawn = built(region), Drawn(region)
    assert [drawn.top_m(east, 0) - 100 for east in range(0, 500, 100)] == approx([31, 21, 8, 30.5, 60], abs=0.7)
    assert 3 < drawn.top_m(505, 4) - 100 < 8
    assert repairs(report) == [
        ("building-height", "way/5"),
        ("building-height", "way/6"),
        ("building-outline", "way/7"),
    ]
    assert report["objects"] == {"buildings": 6}


@pytest.mark.parametrize(
    ("tags", "shares"),
    [
        ({"roof_shape": "gabled"}, [1, 1, 1, 0.5]),
        ({"roof_shape": "gabled", "roof_orientation": "across"}, [1, 0.5, 1 / 6, 1]),
        ({"roof_shape": "hipped"}, [1, 1, 0.5, 0.5]),
        ({"roof_shape": "pyramidal"}, [1, 0.5, 1 / 6, 0.5]),
    ],
)
def test_a_roof_has_its_shape(tmp_path, tags, shares):
    region = town(tmp_path, hall(0, height=20, roof_height=6, **tags))
    built(region)
    drawn, ground_m = Drawn(region), region.height(0, 0)
    heights_m = [drawn.top_m(east, north) for east, north in ((0.1, 0.05), (15, 0.05), (25, 0.05), (0.1, 5))]
    assert heights_m == approx(ground_m + 14 + 6 * np.array(shares), abs=0.25)


def test_courtyards_parts_and_canopies(tmp_path):
    part = {"building:part": "yes"}
    region = town(
        tmp_path,
        ({"building": "yes", "height": "12"}, box(0, 0, 60, 60).difference(box(20, 20, 40, 40))),
        ({"building": "yes", "height": "80"}, box(100, 0, 160, 40)),
        (part | {"height": "80"}, box(100, 0, 120, 40)),
        (part | {"height": "10"}, box(120, 0, 140, 40)),
        (part | {"height": "40", "min_height": "30"}, box(140, 0, 160, 40)),
        ({"building": "yes", "height": "9"}, box(200, 0, 260, 40)),
        (part | {"height": "50"}, box(200, 0, 220, 20)),
        ({"building": "roof", "height": "5", "covered": "yes"}, box(300, 0, 320, 20)),
        ({"building": "parking", "location": "underground"}, box(25, 25, 35, 35)),
    )
    report, drawn, ground_m = built(region), Drawn(region), region.height(150, 0)
    assert drawn.top_m(30, 30) is None
    places = (10, 31), (110, 20), (130, 20), (150, 20), (210, 10), (240, 30), (310, 10)
    assert [drawn.top_m(*place) - ground_m for place in places] == approx([12, 80, 10, 40, 50, 9, 5], abs=0.3)
    assert drawn.lowest_m(box(150, 0, 160, 40)) - ground_m == approx(30, abs=0.3)
    assert drawn.lowest_m(box(300, 0, 320, 20)) < ground_m, "the canopy has posts"
    assert report["objects"] == {"buildings": 4, "buildings under the ground": 1}
    assert open_scenery(region.out).obstacles().key.tolist() == ["way/3", "way/7"]


def test_waikiki_a_part_whose_underside_is_not_below_its_top_gains_no_height(tmp_path):
    raised = {"building:part": "yes", "building:min_level": "34"}
    region = town(
        tmp_path,
        hall(0, building_levels=34),
        (raised | {"height": "101"}, box(-25, -5, -15, 5)),
        (raised | {"building:levels": "2"}, box(15, -5, 25, 5)),
    )
    assert repairs(built(region)) == [("building-height", "way/2"), ("building-height", "way/3")]
    assert [Drawn(region).top_m(east, 1) - region.height(0, 0) for east in (-20, 20)] == approx([101, 108], abs=0.3)


def test_a_balcony_does_not_lower_its_building_and_a_podium_reaches_its_tower(tmp_path):
    part = {"building:part": "yes"}
    balcony = part | {"min_height": "3", "height": "4"}, box(20, -10, 30, -8)
    tower = part | {"min_height": "20", "height": "90"}, box(90, -5, 100, 5)
    region = town(tmp_path, hall(0, height=30), balcony, hall(100, height=90), tower)
    built(region)
    heights_m = [Drawn(region).top_m(east, 1) - region.height(0, 0) for east in (0, 120, 95)]
    assert heights_m == approx([30, 20, 90], abs=0.3)


def test_simple_houses_are_listed_and_the_rest_are_meshes(tmp_path):
    plain = rotate(box(0, 0, 14, 8), 30)
    ell = rotate(Polygon([(100, 0), (120, 0), (120, 7), (107, 7), (107, 16), (100, 16)]), 70)
    tank = {"building": "yes", "man_made": "storage_tank"}, Point(300, 0).buffer(4)
    region = town(tmp_path, (HOUSE, plain), (HOUSE, ell), (TOWER, box(200, 0, 214, 12)), tank)
    built(region)
    drawn = Drawn(region)
    boxes = [Polygon(corners) for corners in drawn.boxes]
    assert len(boxes) == 3
    assert boxes[0].symmetric_difference(plain).area < 0.04 * plain.area
    assert boxes[1].union(boxes[2]).symmetric_difference(ell).area < 0.1 * ell.area
    assert {round(face[0, 0], -2) for face in drawn.faces} == {200, 300}


def test_on_a_steep_slope_nothing_floats_and_no_roof_is_buried(tmp_path):
    shed, works = box(0, 0, 9, 7), box(100, 0, 160, 30)
    drawn = ({"building": "shed"}, shed), ({"building": "industrial"}, works)
    region = town(tmp_path, *drawn, height=lambda east, north: 2000 + 0.7 * east.clip(-2000, 2000))
    built(region)
    drawn = Drawn(region)
    assert region.height(160, 0) - region.height(100, 0) > 35
    assert drawn.basements_m[0] < region.height(0, 0) and drawn.top_m(4, 4) > region.height(9, 0) + 2
    assert drawn.lowest_m(works) < region.height(100, 0) and drawn.top_m(130, 15) > region.height(160, 0) + 2


def test_nothing_stands_on_a_runway(tmp_path):
    region = town(tmp_path, hall(0, 60, building="hangar"), hall(200, 25), (HOUSE, box(-300, -4, -290, 4)))
    region.runway((-600, 0), (600, 0), 328)
    report, drawn = built(region), Drawn(region)
    assert repairs(report) == [("building-on-runway", "way/2"), ("building-on-runway", "way/3")]
    assert drawn.top_m(0, 61) and not drawn.top_m(200, 30) and not drawn.boxes


def test_a_maker_leaves_out_ids_and_areas_and_changes_the_rules(tmp_path):
    part = {"building:part": "yes", "height": "50"}, box(-10, -5, 10, 5)
    region = town(tmp_path, hall(0), hall(200), hall(400), hall(600, building="silo_hall"), part)
    region.path("mine.toml").write_text(
        '[kinds.mine]\ntags = ["silo_hall"]\nwall_heights = [[0, 33]]\nwalls = ["stone"]'
    )
    bounds = list(region.in_degrees(box(190, -5, 195, 5)).bounds)
    outline = [list(point) for point in region.in_degrees(Point(400, 0).buffer(50, 1)).exterior.coords]
    areas = f"[{{bounds = {bounds}}}, {{outline = {outline}}}]"
    settings = f'[object_rules]\nbuilding_tables = ["mine.toml"]\nleave_out = ["way/1"]\nleave_out_areas = {areas}'
    assert built(region, settings)["objects"] == {"buildings": 1, "buildings left out on request": 3}
    assert [Drawn(region).top_m(east, 1) for east in (0, 200, 400, 600)] == [None, None, None, approx(133, abs=0.7)]

    region.path("mine.toml").write_text(region.path("mine.toml").read_text().replace("33", "44"))
    built(region, settings)
    assert Drawn(region).top_m(600, 1) == approx(144, abs=0.7)
    region.path("mine.toml").write_text(region.path("mine.toml").read_text().replace("stone", "cheese"))
    assert "`kinds.mine` names 'cheese'" in built(region, settings, status=1)
    assert "leave_out[1]" in built(region, '[object_rules]\nleave_out = ["12345"]', status=1)


def test_the_budget_gives_up_the_least_and_says_so(tmp_path):
    houses = [(HOUSE, box(east, 100, east + 6 + east / 100, 106)) for east in (0, 100, 200)]
    region = town(tmp_path, hall(0, height=90, roof_shape="flat"), hall(100, height=20), *houses)
    report = built(region, "[object_rules]\nmax_buildings = 3\nmax_mesh_triangles = 30")
    drawn = Drawn(region)
    assert report["objects"] == {"buildings": 3, "buildings reduced to boxes": 1, "small buildings given up": 2}
    assert ["max_mesh_triangles" in repair["detail"] for repair in report["repairs"]] == [True, False]
    assert [bool(drawn.top_m(east + 3, 103)) for east in (0, 100, 200)] == [False, False, True]
    assert len(drawn.boxes) == 2 and drawn.top_m(100, 0) == approx(120, abs=0.7)


def corner_town(folder, height="60", lon=10.25, **keywords):
    """Buildings over the corner of four buckets, one of them 900 m long with parts in two."""
    part = {"building:part": "yes"}
    return town(
        folder,
        (TOWER | {"height": height}, box(-400, -400, -370, -380)),
        (TOWER, box(-15, -10, 25, 30)),
        (HOUSE, box(300, -3, 312, 6)),
        (HOUSE, box(-300, 300, -290, 308)),
        ({"building": "terminal"}, box(-400, -200, 500, -160)),
        (part | {"height": "30"}, box(-400, -200, -350, -160)),
        height=lambda east, north: 3000 + 0.1 * east + 0.05 * north,
        lon=lon,
        lat=45.125,
        **keywords,
    )


def test_any_bucket_alone_has_the_same_bytes_on_either_store(tmp_path, store_address):
    whole, alone = corner_town(tmp_path / "whole"), corner_town(tmp_path / "alone", db=store_address)
    assert built(whole)["objects"] == {"buildings": 5}
    found = {}
    for number, bucket in enumerate(whole.bounds.buckets()):
        alone.tile(bounds=bucket.box, out=tmp_path / str(number))
        found |= contents(tmp_path / str(number) / "Objects")
    assert found == contents(whole.out / "Objects") and sum(name.endswith(".stg") for name in found) == 4
    drawn = Drawn(whole)
    assert drawn.lowest_m(box(-15, -10, 25, 30)) < whole.height(-15, -10)
    assert drawn.top_m(-380, -180) > drawn.top_m(-300, -180) > whole.height(500, -160)


def test_editing_a_building_rewrites_its_buckets_objects_and_no_terrain(tmp_path):
    region = corner_town(tmp_path / "town")
    built(region)
    before = shutil.copytree(region.out, tmp_path / "before")
    times = {path: path.stat().st_mtime_ns for path in region.out.glob("[OT]*/*/*/*")}
    corner_town(tmp_path / "town", height="75")
    assert built(region)["counts"]["buckets built"] == 1
    bucket = Bucket.at(*region.degrees(-400, -400))
    rewritten = [path.relative_to(region.out).as_posix() for path in times if path.stat().st_mtime_ns != times[path]]
    assert rewritten and all(name.startswith(f"{bucket.objects_folder}/{bucket.number}") for name in rewritten)
    clean = corner_town(tmp_path / "clean", height="75")
    built(clean)
    assert contents(region.out, ignoring=["Build"]) == contents(clean.out, ignoring=["Build"])

    changes = json.loads(run("diff", before, region.out, "--json", "--jobs", 1, "--max-objects", 0).stdout)
    assert not changes["buckets"] and [change["bucket"] for change in changes["objects"]] == [bucket.number]
    assert "5 buildings" in run("--config", write_out(region), "--db", region.db, "status").stdout

    region.tile("--no-objects")
    assert not (region.out / "Objects").exists() and not len(open_scenery(region.out).footprints().key)
    result = run("diff", before, region.out, "--jobs", 1, "--max-objects", 4, status=1)
    assert "buildings 1 -> 0" in result.output and "5 objects were gained or lost" in result.output


def write_out(region):
    region.path("scenery.toml").write_text('out = "out"')
    return region.path("scenery.toml")


@pytest.mark.parametrize(("lon", "lat"), [(180, -16.8), (0.5, 85.05)])
def test_beside_the_antimeridian_and_near_a_pole(tmp_path, lon, lat):
    region = town(tmp_path, hall(-60, height=30), hall(60, height=40), (HOUSE, box(200, 0, 212, 8)), lon=lon, lat=lat)
    built(region)
    drawn = Drawn(region)
    assert [drawn.top_m(east, 1) - region.height(east, 1) for east in (-60, 60)] == approx([30, 40], abs=0.3)
    assert Polygon(drawn.boxes[0]).symmetric_difference(box(200, 0, 212, 8)).area < 4


def test_repairs_of_one_kind_share_a_line_unless_the_list_is_asked_for(tmp_path):
    region = town(tmp_path, *(hall(100 * n, height=0) for n in range(3)), (HOUSE, box(0, 100, 0.5, 100.5)))
    heights, outline = [line for line in region.built().stderr.splitlines() if line.startswith("building-")]
    assert heights.startswith("building-height at way/1: height=0") and "2 more of this kind; -v" in heights
    assert outline.startswith("building-outline at way/4") and "more" not in outline
    assert run("-v", *region.arguments()).stderr.count("building-height at") == 3


def test_waikiki_a_meshs_line_has_a_radius_that_holds_it(tmp_path):
    """Without one, FlightGear 2024.1 leaves out a skyline whose middle is beside the view."""
    region = town(tmp_path, hall(500, 300, height=90))
    region.built()
    (stg,) = region.out.glob("Objects/*/*/*.stg")
    ((_, name, *_, radius_m),) = (line.split() for line in stg.read_text().splitlines() if "_MESH_" in line)
    farthest_m = np.linalg.norm(decode_ac3d((stg.parent / name).read_bytes(), name).points_m, axis=1).max()
    assert farthest_m <= float(radius_m) < 1.5 * farthest_m

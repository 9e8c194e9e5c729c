import bz2
import gzip
import itertools
import resource
import subprocess
import sys
import zipfile

import numpy as np
import osmium
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from scenery_build.ingest.osm.measures import parse_length_m
from scenery_build.ingest.osm.rings import assemble_area
from scenery_build.ingest.report import Notes
from tests.support.shared import shared

ROW = {number: (7 + number / 100, 46.0) for number in range(1, 9)}
ROAD, WATER = {"highway": "primary"}, {"natural": "water"}


def square(first, west, side):
    corners = [(west, west), (west + side, west), (west + side, west + side), (west, west + side)]
    return dict(enumerate(corners, first))


def test_tags_give_layers_materials_and_widths(shop):
    tags = [
        {"highway": "motorway", "name": "Côte <&> 'route'"},
        {"highway": "primary", "width": "7,5"},
        {"highway": "primary", "width": "1"},
        {"highway": "residential", "width": "20 ft"},
        {"railway": "rail"},
        {"waterway": "stream"},
        {"aeroway": "taxiway", "ref": "A3"},
        {"highway": "footway"},
    ]
    shop.ingest("osm", shop.osm("a.osm", ROW, {number: ([1, 2], row) for number, row in enumerate(tags, 1)}))
    found = shop.features("road", "railway", "waterway", "taxiway")
    assert sorted(zip(found.key, found.layer, found.material, found.width_m, found.name, strict=True)) == [
        ("way/1", "road", "Freeway", 12, "Côte <&> 'route'"),
        ("way/2", "road", "Road", 7.5, ""),
        ("way/3", "road", "Road", 10, ""),
        ("way/4", "road", "Road", 6.096, ""),
        ("way/5", "railway", "Railroad", 5, ""),
        ("way/6", "waterway", "Stream", 4, ""),
        ("way/7", "taxiway", "pa_taxiway", 0, "A3"),
    ]
    ranks = shop.features("road").rank
    assert ranks[0] > ranks[1] > ranks[3] and "OpenStreetMap" in shop.sources()[0].credit


@pytest.mark.parametrize(
    "text, metres",
    [("7", 7), (" 7.5 M", 7.5), ("7,5m", 7.5), ("20'", 6.096), ("20'6\"", 6.248), ("narrow", None), ("3;4", None)],
)
def test_widths(text, metres):
    assert parse_length_m(text) == metres


def test_bridges_and_tunnels_are_off_the_ground(shop):
    tags = [{"bridge": "yes"}, {"bridge": "viaduct"}, {"tunnel": "culvert"}, {"bridge": "no"}, {}]
    shop.ingest("osm", shop.osm("a.osm", ROW, {number: ([1, 2], ROAD | row) for number, row in enumerate(tags, 1)}))
    assert shop.features("road").off_ground.tolist() == [True, True, True, False, False]


def test_flowing_water_is_no_lake(shop):
    ring = [1, 2, 3, 4, 1]
    ways = {1: (ring, WATER), 2: (ring, WATER | {"water": "river"}), 3: (ring, {"waterway": "riverbank"})}
    shop.ingest("osm", shop.osm("a.osm", square(1, 1, 0.5), ways))
    assert shop.features("lake", "river").material.tolist() == ["Lake", "Watercourse", "Watercourse"]


def test_missing_nodes_are_never_bridged(shop):
    ways = {1: ([1, 2, 90, 3, 91, 4, 5, 6, 92], ROAD), 2: ([1, 2, 90, 3, 1], WATER), 3: ([90, 91], ROAD)}
    result = shop.ingest("osm", shop.osm("a.osm", ROW, ways))
    assert shapely.bounds(shop.features("road").geometry)[:, ::2].tolist() == [[7.01, 7.02], [7.04, 7.06]]
    assert not len(shop.features("lake")) and "1 cut-area, 2 cut-way" in result.stdout


def test_overlapping_extracts_give_a_road_once(shop):
    ways = {1: ([1, 2, 3], ROAD)}
    shop.ingest("osm", shop.osm("a.osm", ROW, ways), shop.osm("b.osm", {1: ROW[1], 2: ROW[2]}, ways))
    assert shapely.get_num_points(shop.features("road").geometry).tolist() == [3]


def test_what_crosses_the_antimeridian_is_cut_there(shop):
    nodes = {1: (-179.98, -17), 2: (179.98, -16.98), 3: (179.98, -16.9), 4: (-179.98, -16.9)} | {
        number: (lon - 179.995, lat - 16.95) for number, (lon, lat) in square(11, 0, 0.01).items()
    }
    ways = {1: ([1, 2], {"waterway": "river"}), 2: ([1, 2, 3, 4, 1], {"landuse": "forest"}), 3: RINGS[3]}
    shop.ingest("osm", shop.osm("a.osm", nodes, ways, {5: ({2: "outer", 3: "inner"}, WATER)}))
    assert {tuple(line.coords) for line in shop.features("waterway").geometry} == {
        ((-179.98, -17), (-180, -16.99)),
        ((180, -16.99), (179.98, -16.98)),
    }
    assert shop.features("landuse").key.tolist() == ["way/2", "way/2#2"]
    assert (shop.area("landuse").area, shop.area("lake").area) == pytest.approx((0.0036, 0.0035))


def test_a_bow_tie_keeps_both_lobes(shop):
    result = shop.ingest("osm", shop.osm("a.osm", square(1, 1, 1), {7: ([1, 3, 3, 2, 4, 1], WATER)}))
    assert shop.area("lake").area == 0.5 and "1 self-crossing" in result.stdout


NESTED = square(1, 1, 1) | square(11, 1.25, 0.5) | square(21, 1.375, 0.25)
RINGS = {1: ([1, 2, 3], {}), 2: ([1, 4, 3], {}), 3: ([11, 12, 13, 14, 11], {}), 4: ([21, 22, 23, 24, 21], {})}


@pytest.mark.parametrize(
    "roles, area",
    [
        ({1: "outer", 2: "outer", 3: "inner", 4: "outer"}, 1 - 0.25 + 0.0625),
        ({1: "", 2: "inner", 3: "outer"}, 0.75),
        ({1: "outer", 2: "outer", 3: "inner", 99: "inner"}, 0.75),
        ({1: "outer", 99: "outer", 3: "inner"}, 0),
        ({1: "outer", 3: "inner", 4: "outer"}, 0.0625),
    ],
)
def test_multipolygons_keep_what_closes_and_islands_stay_dry(shop, roles, area):
    shop.ingest("osm", shop.osm("a.osm", NESTED, RINGS, {5: (roles, WATER)}))
    assert shapely.area(shop.features("lake").geometry).sum() == area


def test_a_shore_that_repeats_its_relations_tags_does_not_flood_the_island(shop):
    ways = {1: ([1, 2, 3, 4, 1], WATER), 3: RINGS[3]}
    shop.ingest("osm", shop.osm("a.osm", NESTED, ways, {5: ({1: "outer", 3: "inner"}, WATER)}))
    assert shop.area("lake").area == 0.75


@settings(max_examples=40)
@given(st.sets(st.integers(1, 15), min_size=1), st.randoms(use_true_random=False))
def test_ways_join_in_any_order_and_direction(cuts, random):
    lake = shapely.set_precision(shapely.Point(7, 46).buffer(0.1, 4) - shapely.Point(7, 46).buffer(0.05, 4), 1e-7)
    stops = [0, *sorted(cuts), 16]
    members = [
        (shapely.get_coordinates(ring)[start : stop + 1][:: random.choice([1, -1])], is_inner)
        for is_inner, ring in enumerate(shapely.get_rings(lake))
        for start, stop in itertools.pairwise(stops)
    ]
    random.shuffle(members)
    assert assemble_area([(points, bool(role)) for points, role in members], "lake", Notes()).equals(lake)


def test_every_encoding_and_order_gives_the_same_features(shop):
    ways = {**RINGS, 9: ([1, 11, 21], ROAD)}
    plain = shop.osm("a.osm", NESTED, ways, {5: ({1: "outer", 2: "outer", 3: "inner"}, WATER)})
    first, *middle, last = plain.read_text().splitlines()
    shop.path("backwards.OSM").write_text("\ufeff" + "\r\n".join([first, *middle[::-1], last]), "utf-8")
    shop.path("a.osm.GZ").write_bytes(gzip.compress(plain.read_bytes()))
    shop.path("a.osm.bz2").write_bytes(bz2.compress(plain.read_bytes()))
    with osmium.SimpleWriter(shop.path("a.osm.pbf")) as writer:
        osmium.apply(plain, writer)
    with zipfile.ZipFile(shop.path("a.zip"), "w") as archive:
        archive.write(shop.path("a.osm.pbf"), "données/île.pbf")
    results = set()
    for name in ("a.osm", "backwards.OSM", "a.osm.GZ", "a.osm.bz2", "a.osm.pbf", "a.zip"):
        shop.ingest("osm", "--name", "one", shop.path(name))
        results.add(tuple(shapely.to_wkb(shop.features("road", "lake").geometry)))
    assert [len(result) for result in results] == [2]


def test_josm_files_keep_new_ways_and_drop_deleted_ones(shop):
    for name, lat in (("a.osm", 46), ("b.osm", 47)):
        nodes = {-1: (7, lat), -2: (7.1, lat), 3: (7.1, lat + 0.1)}
        ways = {-1: ([-1, -2, 3], ROAD), 8: ([-1, 3], ROAD), -3: ([-1, -2, 3, -1], {})}
        path = shop.osm(name, nodes, ways, {-1: ({-3: "outer"}, WATER)})
        text = path.read_text().replace('"', "'").replace("<osm ", "<osm generator='JOSM' ")
        path.write_text(text.replace("<way id='8'", "<way id='8' action='delete'"))
        shop.ingest("osm", path)
    assert shapely.get_num_points(shop.features("road").geometry).tolist() == [3, 3]
    assert len(shop.features("lake")) == 2


def test_geofabrik_shapefiles(shop):
    line = shapely.LineString([(7, 46), (7.1, 46)])
    classes = [("motorway", "F"), ("primary", "T"), ("footway", "F")]
    rows = [{"osm_id": str(way), "fclass": kind, "bridge": flag} for way, (kind, flag) in enumerate(classes, 1)]
    shop.shapefile("free/gis_osm_roads_free_1.shp", [line] * 3, rows=rows)
    shop.shapefile(
        "free/gis_osm_water_a_free_1.shp", [line.buffer(1)] * 2, rows=[{"fclass": "water"}, {"fclass": "river"}]
    )
    shop.shapefile("free/gis_osm_buildings_a_free_1.shp", [line.buffer(1)], rows=[{"type": "residential"}])
    shop.ingest("osm", shop.folder / "free")
    roads = shop.features("road")
    assert list(zip(roads.key, roads.width_m, roads.off_ground, strict=True)) == [("way/1", 12, 0), ("way/2", 10, 1)]
    assert shop.features("lake", "river", "landuse").layer.tolist() == ["lake", "river"]
    assert shop.features("building").kind.tolist() == ["residential"]
    assert "ingest coastline" in shop.refusal("osm", shop.shapefile("land.shp", [line.buffer(1)]))


def test_own_rules(shop):
    path = shop.osm("a.osm", ROW, {1: ([1, 2], {"highway": "track"})})
    rule = '[[line]]\ntags = {{ highway = ["track"] }}\nlayer = "road"\nwidth_m = 3\nmaterial = "{}"'
    shop.path("rules.toml").write_text(rule.format("Gravl"))
    assert "did you mean Gravel" in shop.refusal("osm", "--rules", shop.path("rules.toml"), path)
    shop.path("rules.toml").write_text(rule.format("Gravel"))
    shop.ingest("osm", "--rules", shop.path("rules.toml"), path)
    assert shop.features("road").material.tolist() == ["Gravel"]


def test_a_bad_edition_leaves_the_last_good_one(shop):
    path = shop.osm("a.osm", ROW, {1: ([1, 2], ROAD)})
    whole = path.read_bytes()
    shop.ingest("osm", path)
    for content, words in (
        (whole[:-20], "cut short"),
        (whole.replace(b'lat="46.0', b'lat="96.0', 1), "node 1 lies off the globe"),
        (b"<html>Not found</html>", "not an OSM file"),
        (b'<osmChange version="0.6"><delete><node id="1"/></delete></osmChange>', "changes"),
        (b'<osm version="0.6"><remark>runtime error: Query timed out</remark></osm>', "no nodes"),
    ):
        path.write_bytes(content)
        assert words in shop.refusal("osm", path) and len(shop.features("road")) == 1


def test_portland_with_unsorted_ids_has_all_its_roads(shop):
    path = shared("data/formats/portland-central.osm.pbf")
    shop.ingest("osm", path)
    wanted = {
        f"way/{way.id}" for way in osmium.FileProcessor(path, osmium.osm.WAY) if way.tags.get("highway") == "primary"
    }
    assert len(wanted) > 50 and wanted <= {key.partition("+")[0] for key in shop.features("road").key}


def test_a_full_temporary_folder_is_named_and_aborts_nothing(shop):
    path = shop.osm("a.osm", dict(enumerate(np.random.default_rng(0).uniform(0, 80, (30_000, 2)).round(7), 1)), {})

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2**17,) * 2)

    shop.ingest("osm", shop.osm("b.osm", ROW, {}))
    command = [sys.executable, "-m", "scenery_build", "--db", shop.db, "ingest", "osm", path]
    result = subprocess.run(command, preexec_fn=limit_files, capture_output=True, text=True)
    assert result.returncode == 1 and "Set TMPDIR" in result.stderr

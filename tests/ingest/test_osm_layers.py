"""What tags give besides a material and a width."""

import numpy as np
import shapely

from scenery_build.model.layers import Layer

NODES = {1: (7, 46), 2: (7.001, 46), 3: (7.001, 46.001), 4: (7, 46.001)}
NODES |= {5: (7.0002, 46.0002), 6: (7.0008, 46.0002), 7: (7.0008, 46.0008)}
RING, INNER = [1, 2, 3, 4, 1], [5, 6, 7, 5]


def test_attributes_come_with_their_types_and_units(shop):
    house = {"building": "house", "height": "20 ft", "building:levels": "2,5", "roof:shape": "gabled"}
    ways = {
        1: ([1, 2], {"highway": "primary", "bridge": "viaduct", "layer": "2", "lanes": "3", "lit": "no"}),
        2: ([1, 2], {"highway": "primary", "tunnel": "yes", "layer": "-1", "lanes": "2;3", "oneway": "yes"}),
        3: (RING, house),
        4: (RING, {"building": "yes", "height": "tall"}),
        5: (RING, {"building": "no"}),
        6: (RING, {"natural": "water", "water": "lagoon", "salt": "yes", "intermittent": "no"}),
    }
    shop.ingest("osm", shop.osm("a.osm", NODES, ways))
    roads, buildings, lake = (shop.features(layer) for layer in ("road", "building", "lake"))
    assert list(
        zip(roads.bridge, roads.tunnel, roads.osm_layer, roads.lanes, roads.lit, roads.oneway, strict=True)
    ) == [
        (True, False, 2, 3, "no", False),
        (False, True, -1, 0, "", True),
    ]
    assert (buildings.kind.tolist(), buildings.roof_shape.tolist()) == (["house", "yes"], ["gabled", ""])
    np.testing.assert_array_equal([buildings.height_m, buildings.levels], [[6.096, np.nan], [2.5, np.nan]])
    assert (lake.water_kind[0], lake.salt[0], lake.intermittent[0]) == ("lagoon", True, False)


def test_an_object_joins_each_layer_once_in_the_shape_that_it_has(shop):
    ways = {
        1: ([1, 2], {"highway": "primary", "railway": "rail", "waterway": "dam"}),
        2: (RING, {"man_made": "pier"}),
        3: ([1, 2], {"man_made": "pier"}),
    }
    path = shop.osm("a.osm", NODES, ways)
    tags = '<tag k="power" v="generator"/><tag k="generator:source" v="{}"/>'
    node = f'<node id="{{}}" lon="7" lat="46">{tags}</node>'
    generators = node.format(8, "wind") + node.format(9, "diesel")
    path.write_text(path.read_text().replace("</osm>", f"{generators}</osm>"))
    assert "repairs" not in shop.ingest("osm", path).stdout
    found = shop.features(*Layer)
    assert list(zip(found.layer, found.key, shapely.get_dimensions(found.geometry), strict=True)) == [
        ("barrier", "way/1", 1),
        ("obstacle", "node/8", 0),
        ("pier", "way/2", 2),
        ("pier", "way/3", 1),
        ("road", "way/1", 1),
    ]


def test_what_fills_a_courtyard_is_a_building_but_the_outer_wall_is_not_a_second_one(shop):
    building = {"building": "yes"}
    shop.ingest(
        "osm",
        shop.osm(
            "a.osm", NODES, {1: (RING, building), 2: (INNER, building)}, {1: ({1: "outer", 2: "inner"}, building)}
        ),
    )
    found = shop.features("building")
    assert (found.key.tolist(), shapely.get_num_interior_rings(found.geometry).tolist()) == (
        ["relation/1", "way/2"],
        [1, 0],
    )


def test_own_rules_keep_our_attributes_and_are_checked(shop):
    path = shop.osm("a.osm", NODES, {1: ([1, 2], {"highway": "track", "bridge": "yes", "breite": "4"})})
    rule = '[[line]]\ntags = { highway = ["track"] }\nlayer = "road"\nmaterial = "Gravel"\nwidth_m = 3\n'

    def ingest(text, status=0):
        shop.path("rules.toml").write_text(text)
        return shop.ingest("osm", "--rules", shop.path("rules.toml"), path, status=status).stderr

    ingest(f'[attributes]\nwidth_m = ["breite"]\n{rule}width_range_m = [2, 6]')
    assert (shop.features("road").bridge[0], shop.features("road").width_m[0]) == (True, 4)
    assert "holds no areas" in ingest(rule.replace("line", "area"), status=1)
    assert "must be a table of tags" in ingest(f'[attributes]\nbridge = ["bridge"]\n{rule}', status=1)
    assert "`attributes.brigde` is not" in ingest(f'[attributes]\nbrigde = ["bridge"]\n{rule}', status=1)

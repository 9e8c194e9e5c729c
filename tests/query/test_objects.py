"""Footprints, obstacles and solids, from the quad file."""

import json

import numpy as np
import pytest
import shapely

from scenery_build import open_scenery
from scenery_build.errors import InputError
from scenery_build.geometry.grid import Bucket
from tests.support.cli import run
from tests.support.meshes import hill_mesh, hill_objects, write_scenery


def test_objects_come_back_as_they_were_written(scenery):
    bare, tile = (scenery.tile(bucket) for bucket in scenery.buckets()[::-1])
    written, footprints, solids = hill_objects(tile.bucket), tile.footprints(), tile.solids()
    assert shapely.equals_exact(*shapely.normalize([footprints.outline, written.footprints.outline]), 1e-7).all()
    assert footprints.key.tolist() == ["way/1", "way/2"] and footprints.top_m.tolist() == [330.5, 312]
    for read, column in zip(tile.obstacles(), written.obstacles, strict=True):
        assert read.tolist() == pytest.approx(column.tolist(), abs=1e-7)
    (deck,) = written.solids
    assert tile.origin_m + solids.positions_m @ tile.axes == pytest.approx(deck.positions_m, abs=0.001)
    assert solids.bins["Road"].tolist() == deck.triangles.tolist() and len(solids.lights) == 1
    assert not (len(bare.footprints().key) or len(bare.obstacles().key) or bare.solids().bins)


def test_bounds_find_a_building_that_overhangs_from_the_next_bucket(scenery):
    assert scenery.footprints((-157.8749, 21.5, -157.8, 21.6)).key.tolist() == ["way/2"]
    assert scenery.footprints((-157.95, 21.55, -157.9499, 21.5501)).key.tolist() == [], "that is a courtyard"
    assert scenery.obstacles((-157.91, 21.5, -157.8, 21.6)).kind.tolist() == ["turbine"]


def test_obstacles_within_a_radius_come_nearest_first(tmp_path):
    bucket = Bucket(179.875, -17)
    scenery = open_scenery(write_scenery(tmp_path, [hill_mesh(bucket)], objects={bucket: hill_objects(bucket)}))
    found = scenery.obstacles_near(-179.9, -16.92, 20)
    assert [(near.place.kind, round(near.distance_km), round(near.bearing_deg)) for near in found] == [
        ("turbine", 13, 270),
        ("mast", 19, 260),
    ]
    assert len(scenery.obstacles_near(-179.9, -16.92, 15)) == 1 and len(scenery.obstacles_near(0, 0, np.inf)) == 2
    with pytest.raises(ValueError, match="radius"):
        scenery.obstacles_near(0, 0, -1)


def test_the_command_gives_heights_and_geojson(islands):
    first, _ = json.loads(run("query", islands, "footprints", "--json").stdout)["features"]
    assert (first["properties"]["height_m"], len(first["geometry"]["coordinates"])) == (30.5, 2)
    rows = json.loads(run("query", islands, "obstacles", "--near", -157.9, 21.58, "--radius", 1, "--json").stdout)
    assert [(row["key"], row["height_m"], row["lit"]) for row in rows] == [("node/4", 120, True)]
    assert "--radius needs --near" in run("query", islands, "obstacles", "--radius", 1, status=2).output


def test_damaged_objects_are_refused_and_the_ground_still_reads(islands, tmp_path):
    content = (islands / "Quads/w160n20.quad").read_bytes()
    (tmp_path / "w160n20.quad").write_bytes(content.replace(b"way/1", b"way/9"))
    scenery = open_scenery(tmp_path)
    assert scenery.elevation(-157.95, 21.55) > 0
    with pytest.raises(InputError, match="OBJS chunk fails its checksum"):
        scenery.footprints()

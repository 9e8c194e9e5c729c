"""What goes into either kind of store comes out bit for bit."""

from dataclasses import replace

import numpy as np
import pytest
import shapely

from scenery_build.geometry.grid import WORLD, Box, Cell
from scenery_build.model.features import Features, Layer
from scenery_build.model.layers import EMPTY_VALUES
from scenery_build.model.rasters import NO_CLASS, Lattice
from scenery_build.model.records import AIRPORT, NAVAID
from scenery_build.model.sources import Source, SourceKind
from tests.support.stores import SECONDS_3, airport, block, put, roads

EVERYWHERE = range(-(10**7), 10**7)
HOSTILE = "'); DROP TABLE road; -- \\N\t\n%s :w Ünï 🛫"


def test_features_keep_every_column_and_sort_by_layer_then_key(store):
    ring = shapely.box(0.1234567, 0, 0.9, 0.9).difference(shapely.box(0.3, 0.3, 0.4, 0.4))
    line = shapely.LineString([(0.1, 0.2), (0.3, 0.4)])
    given = Features.of(
        [ring, shapely.MultiPolygon([ring]), line, line, line],
        layer=[Layer.LAKE, Layer.PATCH, Layer.ROAD, Layer.ROAD, Layer.ROAD],
        key=["1", "1", "B", "a", "é"],
        name=HOSTILE,
        material=["Lake", "", "Road", "Road", "Road"],
        rank=[-1, 2**40, 0, 1, 2],
        width_m=[0, 0, 0.1 + 0.2, 6, 1e-9],
        height_m=[np.nan, -310.3, np.nan, np.nan, np.nan],
        off_ground=[False, False, True, False, True],
    )
    put(store, SourceKind.OSM, "a", features=given[np.array([4, 1, 3, 0, 2])])
    found = store.features(Layer, WORLD)
    for name in ("layer", "key", "geometry", *EMPTY_VALUES):
        np.testing.assert_array_equal(getattr(found, name), getattr(given, name), strict=True)
    assert store.features([Layer.PATCH], WORLD).key.tolist() == ["1"]


def test_a_box_meets_exactly_though_the_index_is_float32(store):
    put(store, SourceKind.OSM, "a", features=roads(a=[(170.0000001, 1), (170.5000001, 1)]))
    boxes = {(169, 170.0000001): 1, (169, 170): 0, (170.5000001, 171): 1, (170.5000002, 171): 0}
    assert {sides: len(store.features([Layer.ROAD], Box(sides[0], 0, sides[1], 1))) for sides in boxes} == boxes


def test_text_that_a_database_cannot_hold_is_mended_alike(store):
    features = replace(roads(a=[(0, 0), (1, 1)]), attributes={"name": np.array(["a\0b"], object)})
    for _ in range(2):
        put(store, SourceKind.OSM, "caf\udce9.osm", features=features)
    assert store.features([Layer.ROAD], WORLD).name.tolist() == ["a\ufffdb"]
    assert [source.name for source in store.sources()] == ["caf\\udce9.osm"]


def test_rasters_come_back_bit_for_bit(store):
    random = np.random.default_rng(1)
    void = random.random((256, 256)) < 0.1
    whole = random.integers(-400, 8_800, void.shape)
    heights = [whole, np.where(void, np.nan, whole), np.where(void, np.nan, whole / 7), 0, 0.5, np.nan, -32768, 40_000]
    classes = [whole % 255, np.where(void, NO_CLASS, whole % 255), whole % 256, whole % 600, 11, 255, NO_CLASS]
    for kind, cases, dtype in ((SourceKind.DEM, heights, np.float32), (SourceKind.LANDCOVER, classes, np.uint16)):
        given = [block(values, 256 * index - 512, -256, dtype=dtype) for index, values in enumerate(cases)]
        given[0] = replace(given[0], filled=void)
        put(store, kind, "a", blocks=reversed(given))
        found = [found for _, found in store.blocks(kind, SECONDS_3, EVERYWHERE, EVERYWHERE)]
        assert [(b.column, b.values.dtype, b.values.tobytes()) for b in found] == [
            (b.column, b.values.dtype, b.values.tobytes()) for b in given
        ]
        np.testing.assert_array_equal(found[0].filled, void, strict=True)
        assert found[1].filled is None


def test_blocks_are_chosen_by_lattice_and_first_sample_and_ordered_by_priority(store):
    centred = Lattice(1200, 1200, 0.5)
    put(
        store,
        SourceKind.DEM,
        "b",
        blocks=[block(1, column, row) for column in (-256, 0, 256) for row in (-256, 0, 256)],
    )
    put(store, SourceKind.DEM, "c", blocks=[block(2)], priority=1)
    put(store, SourceKind.DEM, "a", blocks=[block(3), block(4, lattice=centred)])
    found = store.blocks(SourceKind.DEM, SECONDS_3, range(-255, 256), range(-255, 256))
    assert [(source.name, found.values[0, 0]) for source, found in found] == [("c", 2), ("a", 3), ("b", 1)]
    assert store.blocks(SourceKind.DEM, SECONDS_3, EVERYWHERE, range(1, 256)) == []
    lattices = store.lattices(SourceKind.DEM)
    assert list(lattices) == [SECONDS_3, centred]
    assert np.argwhere(lattices[centred]).tolist() == [[90, 180]]
    assert lattices[SECONDS_3].sum() == 4
    assert store.lattices(SourceKind.LANDCOVER) == {}


def test_records_are_found_by_box_on_both_sides_of_the_antimeridian_and_by_name(store):
    dateline, point, wide = airport("D", 179.999, -16, 0.02), airport(HOSTILE, 0.1, 0.3), airport("W", 1.2, 0.5, 0.3)
    put(store, SourceKind.AIRPORTS, "a", records=[wide, point, dateline, point._replace(topic=NAVAID)], priority=2)

    def within(*sides):
        return [record for _, record in store.records(AIRPORT, Box(*sides))]

    assert within(0, 0, 1, 1) == [point, wide]
    assert within(-180, -17, -179, -15) == within(179, -17, 181, -15) == [dateline]
    assert within(0, -17, 1, -15) == within(0, 0, 0.0999999999, 1) == []
    assert store.records_named(AIRPORT, [HOSTILE, "none"]) == [(store.sources()[0], point)]
    assert np.argwhere(store.coverage()[AIRPORT][:80]).tolist() == [[73, 0], [73, 359], [74, 0], [74, 359]]


def test_a_source_keeps_what_is_learnt_while_reading_and_can_be_removed(store):
    with store.replacing(Source(SourceKind.COASTLINE, HOSTILE, "f", "© us")) as writer:
        writer.source = whole = replace(writer.source, legend={11: "Lake"}, extent=Box(0.1, 0.2, 3.0, 4.0))
    assert store.sources() == [whole]
    assert not store.remove(SourceKind.OSM, HOSTILE)
    assert store.remove(SourceKind.COASTLINE, HOSTILE)
    assert store.sources() == []


def test_a_newer_edition_replaces_the_old_with_its_deletions(store):
    put(store, SourceKind.DEM, "a", blocks=[block(1), block(1, 256)])
    put(store, SourceKind.DEM, "a", blocks=[block(2)])
    put(store, SourceKind.AIRPORTS, "a", records=[airport("OLD", 1, 1)])
    put(store, SourceKind.AIRPORTS, "a", records=[airport("NEW", 1, 1)])
    assert [found.values[0, 0] for _, found in store.blocks(SourceKind.DEM, SECONDS_3, EVERYWHERE, EVERYWHERE)] == [2]
    assert [record.ident for _, record in store.records(AIRPORT, WORLD)] == ["NEW"]


def test_stage_results(store):
    assert store.result("flatten", Cell(-158, 21)) is None
    store.put_result("flatten", Cell(-158, 21), b"old", b"x")
    store.put_result("flatten", Cell(-158, 21), b"new", bytes(range(256)) * 999)
    store.put_result("simplify", Cell(0, 0), b"other", b"")
    assert store.result("flatten", Cell(-158, 21)) == (b"new", bytes(range(256)) * 999)
    assert store.result("simplify", Cell(0, 0)) == (b"other", b"")
    assert store.stamps("flatten") == {Cell(-158, 21): b"new"}


def test_the_revision_rises_with_each_change_that_is_committed(store):
    source, seen = Source(SourceKind.OSM, "a", "1"), [store.revision()]
    for _ in range(2):
        with store.replacing(source):
            pass
        seen.append(store.revision())
    with pytest.raises(KeyError), store.replacing(source):
        raise KeyError
    store.remove(SourceKind.OSM, "absent")
    assert store.revision() == seen[-1]
    store.remove(SourceKind.OSM, "a")
    assert [*seen, store.revision()] == [0, 1, 2, 3]

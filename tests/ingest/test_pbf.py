"""Our columns of a PBF, against what osmium writes and reads."""

import random
import zlib
from contextlib import suppress

import numpy as np
import osmium
import pytest
from hypothesis import given
from hypothesis import strategies as st
from osmium.osm import Location, mutable

from scenery_build.ingest.osm import protobuf
from scenery_build.ingest.osm.objects import OsmBlocks
from scenery_build.ingest.osm.pbf import split_pbf
from tests.support.osm_changes import BEFORE, roads_of, write_pbf

ASKED = {"a", "a b"}
IDS = st.integers(-(2**40), 2**40)
TEXTS = st.text(st.characters(min_codepoint=1, codec="utf-8"), max_size=5) | st.just("long" * 50)
COMMON = {
    "id": IDS,
    "version": st.integers(0, 300),
    "tags": st.dictionaries(st.sampled_from(["name", "old_name", "ab", *sorted(ASKED)]), TEXTS),
}
MEMBERS = st.tuples(st.sampled_from("nwr"), IDS, st.sampled_from(["inner", "outer", ""]))
NODES = st.builds(mutable.Node, location=st.builds(Location, st.floats(-180, 180), st.floats(-90, 90)), **COMMON)
WAYS = st.builds(mutable.Way, nodes=st.lists(IDS, max_size=40), **COMMON)
RELATIONS = st.builds(mutable.Relation, members=st.lists(MEMBERS, max_size=4), **COMMON)


def write(path, objects, options=""):
    with osmium.SimpleWriter(osmium.io.File(str(path), f"pbf,{options}"), overwrite=True) as writer:
        for each in objects:
            writer.add(each)
    return path


def varint(number):
    return bytes([number & 127 | 128]) + varint(number >> 7) if number > 127 else bytes([number])


def by_osmium(path):
    found = {"n": [], "w": [], "r": []}
    for each in osmium.FileProcessor(path):
        if each.is_node():
            body = [each.location.x, each.location.y]
        elif each.is_way():
            body = [node.ref for node in each.nodes]
        else:
            body = [(member.ref, member.role == "inner") for member in each.members if member.type == "w"]
        tags = {tag.k: tag.v for tag in each.tags if tag.k in ASKED}
        found[each.type_str()].append((each.id, each.version, each.tags.get("name", ""), tags, body))
    return found


def rows_of(objects, bodies):
    tags = [dict(objects.tags.distinct[row]) for row in objects.tags.row]
    return zip(objects.ids.tolist(), objects.versions.tolist(), objects.tags.name, tags, bodies, strict=True)


def by_us(path):
    found = {"n": [], "w": [], "r": []}
    for chunk in split_pbf(path):
        blocks = OsmBlocks(chunk.blocks(), ASKED, {})
        for nodes in blocks.nodes():
            found["n"] += rows_of(nodes, nodes.positions.tolist())
        ways = blocks.ways()
        offsets, refs, _ = ways.nodes(np.ones(len(ways.ids), bool))
        found["w"] += rows_of(ways, [part.tolist() for part in np.split(refs, offsets[1:])[:-1]])
        if relations := blocks.relations():
            found["r"] += rows_of(relations, map(relations.member_ways, range(len(relations.ids))))
    return found


@given(
    st.lists(NODES | WAYS | RELATIONS, max_size=12),
    st.sampled_from(["", "pbf_dense_nodes=false", "pbf_compression=none", "add_metadata=false"]),
    st.sampled_from([1, 3, 64]),
)
def test_any_objects_read_as_osmium_reads_them(tmp_path, objects, options, together):
    path = write(tmp_path / "a.pbf", objects, options)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(protobuf, "_MIN_TO_STEP_TOGETHER", together)
        assert by_us(path) == by_osmium(path)


def test_a_blocks_own_units_and_an_empty_value_in_string_0(tmp_path):
    def field(number, content):
        return bytes([number << 3 | 2, len(content)]) + content

    strings = field(1, field(1, b"") + field(1, b"a"))
    dense = field(1, b"\2\2") + field(8, b"\4\3") + field(9, b"\6\2") + field(10, b"\1\0\0\1\1\0")
    units = b"\x88\1\xe8\7" + b"\x98\1\xc8\1"  # 1,000 nanodegrees, from a latitude of 200
    blob = field(1, strings + field(2, field(2, dense)) + units)
    header = field(1, b"OSMData") + bytes([3 << 3, len(blob)])
    path = write(tmp_path / "a.pbf", [])
    path.write_bytes(path.read_bytes() + len(header).to_bytes(4) + header + blob)
    assert by_us(path) == by_osmium(path)
    assert by_us(path)["n"] == [(1, 0, "", {"a": ""}, [30, 22]), (2, 0, "", {"a": "a"}, [40, 2])]


def test_a_garbled_block_raises_only_what_ingest_reports(tmp_path):
    tags, chance, read = {"a": "b", "name": "c"}, random.Random(0), 0
    objects = [mutable.Node(id=number, location=(number, 2), tags=tags) for number in range(9)]
    objects += [mutable.Way(id=number, nodes=[1, 2, 300], tags=tags) for number in range(70)]
    objects.append(mutable.Relation(id=1, members=[("w", 1, "inner")], tags=tags))
    whole = (path := write(tmp_path / "a.pbf", objects, "pbf_compression=none")).read_bytes()
    for _ in range(200):
        content = bytearray(whole)
        content[chance.randrange(len(whole))] = chance.choice([0, 255, chance.randrange(256)])
        path.write_bytes(content)
        with suppress(ValueError, IndexError):
            read += bool(by_us(path))
    assert 0 < read < 200


def test_a_small_file_that_unpacks_to_gigabytes_is_refused(shop):
    packed = zlib.compress(bytes(2**25), 1)
    blob = b"\x10\x80\x80\x80\x10\x1a" + varint(len(packed)) + packed
    header = b"\x0a\7OSMData\x18" + varint(len(blob))
    path = write(shop.path("a.osm.pbf"), [])
    path.write_bytes(path.read_bytes() + (len(header).to_bytes(4) + header + blob) * 64)
    assert "unpacks to far more" in shop.refusal("osm", path)


@pytest.mark.parametrize("options", ["pbf_compression=lz4", "pbf_dense_nodes=false"])
def test_other_forms_of_pbf_are_ingested(shop, options):
    write(path := shop.path("a.osm.pbf"), osmium.FileProcessor(write_pbf(shop.path("plain.pbf"), BEFORE)), options)
    shop.ingest("osm", path)
    assert roads_of(shop) == {"way/1": [(7, 46), (7.01, 46)], "way/2": [(7.01, 46), (7.01, 46.01)]}

import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scenery_build import open_quad, open_scenery
from scenery_build.errors import InputError
from scenery_build.formats.quad import encode_bucket, stored_buckets, write_quad
from scenery_build.formats.quad.chunks import chunk
from scenery_build.geometry.bucket_numbers import bucket_boxes, bucket_numbers
from scenery_build.geometry.grid import Bucket, Quad
from scenery_build.model.airport import Airport
from tests.fuzz.quad_file import ask_everything, resealed, sample_file
from tests.support.meshes import hill_mesh

QUAD, WEST, EAST = Quad(-160, 20), Bucket(-158.0, 21.5), Bucket(-157.875, 21.5)


@pytest.fixture(scope="module")
def sound():
    return sample_file(WEST)


def overwritten(content, tag, at, replacement):
    """Bytes replaced in the payload of the first chunk with this tag."""
    start = content.index(tag, 40) + 16 + at
    return content[:start] + replacement + content[start + len(replacement) :]


@given(st.floats(-360, 360), st.floats(-90, 90))
def test_array_numbering_agrees_with_the_grid(lon, lat):
    lon = round(lon, 9)
    numbers = bucket_numbers(np.array([lon]), np.array([lat]))
    assert numbers[0] == Bucket.at(lon, lat).number
    assert tuple(bucket_boxes(numbers)[0]) == Bucket.at(lon, lat).box


def test_carrying_buckets_over_in_place_gives_the_bytes_of_a_clean_build(tmp_path):
    old, new, kept = (encode_bucket(hill_mesh(b, side=side)) for b, side in ((WEST, 8), (WEST, 16), (EAST, 16)))
    airports = [Airport(ident, "", -158.0, 21.5) for ident in "AB"]
    clean, rebuilt = tmp_path / "clean", tmp_path / "rebuilt"
    write_quad(clean, QUAD, [(WEST, new), (EAST, kept)], airports, [], ["a", "b"])
    assert stored_buckets(rebuilt) == {}
    write_quad(rebuilt, QUAD, [(WEST, old), (EAST, kept)], [], [], [])
    stored = stored_buckets(rebuilt)
    assert dict(stored) == {WEST: old, EAST: kept}
    write_quad(rebuilt, QUAD, [(WEST, new), (EAST, stored[EAST])], airports[::-1], [], ["b", "a"])
    assert rebuilt.read_bytes() == clean.read_bytes()


@pytest.mark.parametrize("stray", [WEST, Bucket(0.0, 0.0)])
def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, stray):
    path, encoded = tmp_path / "w160n20.quad", encode_bucket(hill_mesh(WEST))
    path.write_bytes(b"old")
    with pytest.raises(ValueError, match="given twice or lies outside w160n20"):
        write_quad(path, QUAD, [(WEST, encoded), (stray, encoded)], [], [], [])
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


def test_a_file_with_no_buckets_answers_every_question(tmp_path):
    write_quad(tmp_path / "empty.quad", QUAD, [], [], [], [])
    assert ask_everything((tmp_path / "empty.quad").read_bytes()) == []
    assert np.isnan(open_quad(tmp_path / "empty.quad").overview(QUAD).ground.elevation_m).all()


def test_unknown_chunks_are_skipped(tmp_path):
    path, news = tmp_path / "w160n20.quad", chunk("NEWS", b"later")
    write_quad(path, QUAD, [(WEST, news + encode_bucket(hill_mesh(WEST)))], [], [], [])
    assert ask_everything(resealed(path.read_bytes() + news)) == []


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda content: b"", "cut short at 0 bytes"),
        (lambda content: content[:20], "cut short at 20 bytes"),
        (lambda content: content[:1000], "cut short at 1000 bytes, from"),
        (lambda content: content + b"\n", "has grown"),
        (lambda content: b"PK" + content, "is not a quad file"),
        (lambda content: content[:8] + b"\2" + content[9:], "version 2, and this program reads version 1. Upgrade"),
        (lambda content: content[:16] + b"\2" + content[17:], "header fails its checksum"),
    ],
)
def test_a_bad_file_is_refused_by_name_on_opening(tmp_path, sound, spoil, message):
    (tmp_path / "w160n20.quad").write_bytes(spoil(sound))
    for opener in (open_quad, stored_buckets):
        with pytest.raises(InputError, match=f"w160n20.quad .*{message}"):
            opener(tmp_path / "w160n20.quad")


def test_damage_is_found_where_it_is_touched_and_only_there(tmp_path, sound):
    path = tmp_path / "w160n20.quad"
    path.write_bytes(overwritten(sound, b"VERT", 5, b"\xff"))
    scenery = open_quad(path)
    assert scenery.airports() and scenery.lines("road", full=True) and scenery.overview(QUAD)
    with pytest.raises(InputError, match=f"bucket {WEST.number} of .*VERT chunk fails its checksum.*tile"):
        scenery.elevation(*WEST.centre)
    with pytest.raises(InputError, match="fails its checksum"):
        stored_buckets(path)[WEST]


def test_a_renamed_file_is_not_taken_for_another_quad(tmp_path, sound):
    (tmp_path / "e000n00.quad").write_bytes(sound)
    with pytest.raises(InputError, match="holds w160n20"):
        open_scenery(tmp_path).elevation(1, 1)


@pytest.mark.parametrize(
    ("tag", "at", "replacement", "message"),
    [
        (b"LOD0", 100, b"\xff\xff", "uses a vertex that is not there"),
        (b"LOD0", 0, b"\xff" * 8, "wrong length"),
        (b"LOD0", 8, b"\xff", "uses a name that is not there"),
        (b"LOD0", 16, bytes(4), "has a material twice"),
        (b"VERT", 0, struct.pack("<f", np.nan), "far outside"),
        (b"NAME", 0, b"\xff", "not UTF-8"),
        (b"HEAD", 0, b"\1", "not where the index says"),
        (b"INDX", 0, b"\xff" * 8, "not where the index says"),
        (b"TEXC", -8, b"\xff" * 8, "runs past the end"),
        (b"INDX", 8, b"\xff" * 4, "not a sorted list of buckets in w160n20"),
        (b"APTS", 0, b"{", "does not parse"),
    ],
)
def test_nonsense_under_a_right_checksum_is_refused(sound, tag, at, replacement, message):
    assert any(message in refusal for refusal in ask_everything(resealed(overwritten(sound, tag, at, replacement))))


@given(st.data())
def test_any_flipped_bit_is_refused_unless_it_is_padding(sound, data):
    at, content = data.draw(st.integers(0, len(sound) - 1)), bytearray(sound)
    content[at] ^= 1 << data.draw(st.integers(0, 7))
    assert ask_everything(bytes(content)) or (at > sound.index(b"INDX") and not any(sound[at : at // 8 * 8 + 8]))
    assert all("fuzzed.quad" in refusal for refusal in ask_everything(resealed(content)))

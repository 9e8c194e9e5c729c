"""Fuzzes the BTG reader, and the checks that take what it accepts.

python -m tests.fuzz.fuzz_btg CORPUS -max_total_time=300 -rss_limit_mb=1024 -timeout=10
"""

import gzip
import sys
import warnings
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["scenery_build"]):
    from scenery_build.errors import InputError
    from scenery_build.formats.btg.read import decode_btg
    from scenery_build.geometry.grid import Bucket
    from scenery_build.verify.faces import check_faces
    from scenery_build.verify.frontier import Frontier
    from scenery_build.verify.ground import GroundTriangles
    from scenery_build.verify.report import VerifyReport
    from scenery_build.verify.rim import OUR_TILE, TileMap
    from scenery_build.verify.seams import seams_of
    from scenery_build.verify.tile import LoadedTile, TileFile

from tests.support.btg_bytes import FAN, POINTS, STRIP, TRIANGLES, btg_bytes

BUCKET = Bucket.at(-122.4, 37.6)
TILES = TileMap(OUR_TILE)


def seeds():
    for version in 6, 7, 10:
        yield btg_bytes(
            version,
            [
                (TRIANGLES, {0: b"Lake", 1: b"\x0b"}, [[0, 0, 0, 1, 1, 1, corner % 8, 2, 2] for corner in range(10)]),
                (STRIP, {0: b"Ocean", 1: b"\x01"}, [[0, 1, 2, 3, 4], [5, 6, 7]]),
                (FAN, {0: b"Rock", 1: b"\x01", 2: b"\x01\0\0\0"}, [[4, 0, 5, 0, 6, 0, 7, 0]]),
                (POINTS, {0: b"RWY_VASI_LIGHTS"}, [[0, 1, 2, 3]]),
            ],
        )
    yield gzip.compress(btg_bytes(7, []))


def check(content):
    try:
        btg = decode_btg(content, "fuzz")
    except InputError:
        return
    report, ground = VerifyReport(), GroundTriangles.of([LoadedTile(BUCKET, [TileFile("fuzz", True, btg)], True)])
    frontier = Frontier(TILES, report)
    frontier.add(seams_of(ground, check_faces(ground, report)))
    frontier.settle(float("inf"))


if __name__ == "__main__":
    corpus = Path(sys.argv[1])
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds()):
        (corpus / f"seed-{number}").write_bytes(seed)
    warnings.simplefilter("error")
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()

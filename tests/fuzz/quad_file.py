"""Fuzzes the quad file's reader and the queries on it. Checksums are mended first, so that damage gets past them.

NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR=$(mktemp -d) python -m tests.fuzz.quad_file CORPUS -max_total_time=300
"""

import struct
import sys
import tempfile
import warnings
import zlib
from pathlib import Path

import numpy as np

from scenery_build.errors import InputError
from scenery_build.formats.quad.layout import LAYERS, LEVELS
from scenery_build.formats.quad.reader import QuadFile
from scenery_build.geometry.grid import Bucket
from scenery_build.model.airport import Airport, Navaid, NavaidKind, Runway, RunwayEnd
from scenery_build.query import Scenery, answers
from scenery_build.query.files import QuadFiles
from tests.support.meshes import hill_mesh, write_scenery


def sample_file(bucket):
    lon, lat = bucket.centre
    runway = Runway((RunwayEnd("09", lon, lat), RunwayEnd("27", lon + 0.01, lat)), 30.0)
    airports = [Airport("TEST", "Hill Field", lon, lat, runways=(runway,))]
    navaids = [Navaid(NavaidKind.VOR, "HIL", "Hill", lon, lat, khz=114_800)]
    with tempfile.TemporaryDirectory() as folder:
        write_scenery(Path(folder), [hill_mesh(bucket, side=6)], airports, navaids)
        return next(Path(folder).glob("Quads/*")).read_bytes()


def resealed(content):
    """With the file's length and every checksum made right."""
    content = bytearray(content)

    def seal(at, stop, nested):
        while at + 16 <= stop:
            tag, _, length = struct.unpack_from("<4sIQ", content, at)
            if at + 16 + length > stop:
                return
            if tag == b"BUCK" and not nested:
                seal(at + 16, at + 16 + length, True)
            struct.pack_into("<I", content, at + 4, zlib.crc32(content[at + 16 : at + 16 + length]))
            at += 16 + length + -length % 8

    if len(content) >= 40:
        seal(40, len(content), False)
        struct.pack_into("<Q", content, 32, len(content))
        struct.pack_into("<I", content, 12, zlib.crc32(content[16:40]))
    return bytes(content)


def ask_everything(content):
    """Returns the refusals. Any other exception, or a warning, is a fault."""
    refusals = []

    def attempt(question, *arguments, **options):
        try:
            return question(*arguments, **options)
        except InputError as error:
            refusals.append(str(error))

    def read_tile(bucket):
        tile = scenery.tile(bucket)
        for name in ("origin_m", "errors_m", "dem_error_m", "normals", "texture_uv"):
            attempt(getattr, tile, name)
        for level in range(LEVELS):
            attempt(tile.bins, level)
        attempt(tile.paint)
        attempt(lambda: [tile.geodetic(group.positions_m) for group in tile.lights()])
        shares = np.linspace(0, 0.999, 7)
        attempt(scenery.material, bucket.west + shares * bucket.width_deg, bucket.south + shares[:, None] / 8)

    with warnings.catch_warnings(action="error"):
        file = attempt(QuadFile, memoryview(content), "fuzzed.quad")
        if file is None:
            return refusals
        scenery = Scenery(QuadFiles({file.quad: file}))
        attempt(file.check)
        attempt(scenery.overview, file.quad)
        attempt(lambda: answers.info(scenery).json())
        attempt(lambda: answers.airports(scenery, "hill", (0.0, 0.0), 1e5).table())
        attempt(lambda: answers.navaids(scenery, (0.0, 0.0), 114.8).table())
        for bucket in attempt(scenery.buckets) or ():
            attempt(read_tile, bucket)
        for layer in LAYERS[:3]:
            attempt(scenery.lines, layer)
            attempt(scenery.lines, layer, full=True)
        attempt(scenery.outlines, "Grassland")
        attempt(scenery.outlines, "Ocean", (-179.0, 21.55, 179.0, 89.95), level=1)
        attempt(scenery.scatter, "Grassland", 1e-4)
    return refusals


def main():
    import atheris

    for number, bucket in enumerate((Bucket(-158.0, 21.5), Bucket(168.0, 89.875))):
        Path(sys.argv[1], f"seed-{number}").write_bytes(sample_file(bucket))
        ask_everything(sample_file(bucket))
    # Numba compiles from bytecode, so kernels are left as they are: they are no plain functions.
    for module in [module for name, module in sys.modules.items() if name.startswith("scenery_build.")]:
        for owner in (module, *(value for value in vars(module).values() if isinstance(value, type))):
            for member in vars(owner).values():
                function = getattr(member, "fget", None) or getattr(member, "func", member)
                if type(function) is type(main) and function.__module__ == module.__name__:
                    atheris.instrument_func(function)

    def mutate(content, max_size, seed):
        """Mostly in place, since a shift by one byte spoils every chunk after it."""
        if seed % 8 == 0 or len(content) < 64:
            return atheris.Mutate(content, max_size)
        at = seed // 8 % (len(content) - 8)
        return content[:at] + atheris.Mutate(content[at : at + 8], 8).ljust(8, b"\0") + content[at + 8 :]

    test = atheris.instrument_func(lambda content: ask_everything(resealed(content)))
    atheris.Setup(sys.argv, test, custom_mutator=mutate)
    atheris.Fuzz()


if __name__ == "__main__":
    main()

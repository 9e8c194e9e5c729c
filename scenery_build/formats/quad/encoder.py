"""One bucket's mesh as the chunks that a quad file holds for it."""

import numpy as np

from scenery_build.formats.quad import layout
from scenery_build.formats.quad.chunks import NameNumbers, RowRuns, chunk, packed_groups, packed_names, packed_runs
from scenery_build.formats.quad.frame import TileFrame
from scenery_build.formats.quad.layout import NORMAL_SCALE, SAMPLES_A_SIDE
from scenery_build.formats.quad.levels import coarser_levels
from scenery_build.formats.quad.lines import NO_LINES, at_map_scale, join_lines, line_name, select_lines
from scenery_build.formats.quad.parts import light_rows, line_points, merged_bins
from scenery_build.formats.quad.topology import chain_edges, outline_edges, twins, weld_vertices
from scenery_build.geometry.arrays import Array, Floats, Ints
from scenery_build.geometry.grid import BUCKET_HEIGHT_DEG, Bucket
from scenery_build.geometry.locator import TriangleLocator
from scenery_build.model.mesh import PAINT_PREFIX, SEA_MATERIAL, WATER, BucketMesh, Paths
from scenery_build.runtime.kernels import kernel

_SAMPLE_ROWS, _SAMPLE_COLUMNS = (np.indices((SAMPLES_A_SIDE, SAMPLES_A_SIDE)).reshape(2, -1) + 0.5) / SAMPLES_A_SIDE
_HEIGHT_LIMIT_M = 32767


def bucket_chunks(mesh: BucketMesh) -> bytes:
    """Return the chunks of a bucket's ground: its vertices, levels of detail, paint, lights and lines."""
    frame, names = TileFrame.of(mesh.bucket), NameNumbers()
    positions_m, normals = _turned(
        np.concatenate([part.positions_m for part in mesh.parts], dtype=np.float64),
        np.concatenate([part.normals for part in mesh.parts], dtype=np.float32),
        frame.origin_m,
        frame.axes,
    )
    texture_uv = np.concatenate([part.texture_uv for part in mesh.parts], dtype=layout.TEXTURE_UV.base)
    index_type = layout.triangle_type(len(positions_m)).base

    bins = merged_bins(mesh.parts)
    ground = [material for material in bins if not material.startswith(PAINT_PREFIX)]
    paint = [material for material in bins if material.startswith(PAINT_PREFIX)]
    triangles = np.concatenate([bins[material] for material in ground], dtype=np.int32)
    materials = np.array([names[material] for material in ground], np.int32).repeat([len(bins[m]) for m in ground])

    corners = weld_vertices(positions_m).take(triangles.ravel())
    twin = twins(corners, len(positions_m))
    lines = _shore_lines(frame, positions_m, corners, twin, materials, ground, names)
    lines += [_centre_lines(paths, names) for paths in mesh.paths]
    full = join_lines(lines) if lines else NO_LINES
    coarser = coarser_levels(positions_m, triangles, corners, twin, materials, layout.LEVELS - 1)
    levels = [(triangles, materials, 0.0), *coarser]
    summary = mesh.bucket.number, [len(level[0]) for level in levels], [level[2] for level in levels], mesh.error_m

    payloads = {
        "HEAD": np.array(summary, layout.SUMMARY).tobytes(),
        "OVER": _samples(mesh.bucket, positions_m, triangles, materials).tobytes(),
        "MAPL": _packed_lines(at_map_scale(full) if lines else full),
        "ORIG": frame.origin_m.tobytes(),
        "VERT": positions_m.tobytes(),
        "NORM": normals.tobytes(),
        "TEXC": texture_uv.tobytes(),
    }
    for tag, (level_triangles, level_materials, _) in zip(layout.LEVEL_TAGS, levels, strict=True):
        counts = np.bincount(level_materials)
        present = counts.nonzero()[0]
        payloads[tag] = packed_runs(present, counts[present], [level_triangles.astype(index_type)])
    payloads["PANT"] = packed_groups([(material, bins[material].astype(index_type)) for material in paint], names)
    payloads["LITE"] = packed_groups(light_rows(mesh.parts, frame), names)
    payloads["LINE"] = _packed_lines(full)
    return b"".join(chunk(tag, payload) for tag, payload in {"NAME": packed_names(names), **payloads}.items())


@kernel
def _turned(positions_m: Floats, normals: Array, origin_m: Floats, axes: Floats) -> tuple[Array, Array]:
    """Vertices in the bucket's frame, as they are stored. BLAS would round differently from machine to machine."""
    offsets_m, packed = np.empty((len(positions_m), 3), np.float32), np.zeros((len(positions_m), 4), np.int8)
    for vertex in range(len(positions_m)):
        for axis in range(3):
            offset_m = normal = 0.0
            for k in range(3):
                offset_m += (positions_m[vertex, k] - origin_m[k]) * axes[axis, k]
                normal += normals[vertex, k] * axes[axis, k]
            offsets_m[vertex, axis], packed[vertex, axis] = offset_m, np.rint(normal * NORMAL_SCALE)
    return offsets_m, packed


def _samples(bucket: Bucket, positions_m: Array, triangles: Ints, materials: Ints) -> Array:
    lon, lat = bucket.west + _SAMPLE_COLUMNS * bucket.width_deg, bucket.south + _SAMPLE_ROWS * BUCKET_HEIGHT_DEG
    found, heights_m, _ = TriangleLocator(bucket, positions_m, triangles, SAMPLES_A_SIDE).locate(lon, lat)
    samples = np.empty(len(found), layout.SAMPLE)
    samples["material"] = materials[found]
    samples["height_m"] = np.rint(np.maximum(np.minimum(heights_m, _HEIGHT_LIMIT_M), -_HEIGHT_LIMIT_M))
    return samples


def _shore_lines(
    frame: TileFrame,
    positions_m: Array,
    corners: Ints,
    twin: Ints,
    materials: Ints,
    ground: list[str],
    names: NameNumbers,
) -> list[RowRuns]:
    if WATER.isdisjoint(ground):
        return []
    edges = outline_edges(twin, materials)
    edges = edges[twin[edges] >= 0]
    left, right = materials[edges // 3], materials[twin[edges] // 3]
    sea, water = np.array([(name == SEA_MATERIAL, name in WATER) for name in ground]).T
    lines = []
    for layer, wet, ashore in (("coast", sea, ~sea), ("water", water & ~sea, ~water)):
        if len(shore := edges[wet[left] & ashore[right]]):
            vertices, counts, beside = chain_edges(shore, corners, twin, materials)
            numbers = np.array([names[line_name(layer, name)] if wet[i] else 0 for i, name in enumerate(ground)])
            lon, lat, _ = frame.geodetic(positions_m[vertices])
            lines.append(RowRuns(numbers[materials[beside]], counts, line_points(np.column_stack((lon, lat)))))
    return lines


def _centre_lines(paths: Paths, names: NameNumbers) -> RowRuns:
    counts = np.diff(paths.offsets)
    numbers = np.full(len(counts), names[line_name(paths.layer, paths.material)])
    return select_lines(RowRuns(numbers, counts, line_points(paths.lonlat)), counts >= 2)


def _packed_lines(lines: RowRuns) -> bytes:
    return packed_runs(lines.names, lines.counts, [lines.rows])

"""Models that stand at given places, as the store's rows: the placings, the models' files, and what they cover."""

import os
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import numpy as np
import shapely
from xxhash import xxh3_64_hexdigest

from scenery_build.errors import InputError
from scenery_build.formats import stg
from scenery_build.formats.model_files import normal_path, read_model_files
from scenery_build.formats.model_outline import roof_outline, turn_counter_clockwise
from scenery_build.formats.scenery_roots import OBJECTS, TERRAIN
from scenery_build.geometry.grid import METRES_PER_DEGREE, Bucket, lon_scale
from scenery_build.ingest.report import Notes
from scenery_build.model.features import Features, Layer
from scenery_build.model.sources import Repair

# An outline is drawn in by this much, so that the buildings next door are spared.
_SPARED_M = 1.5
# A shared model that covers less is a vehicle or a tree.
_SMALLEST_SHARED_BUILDING_M2 = 150.0
# A model may name files in these folders of a scenery; the rest are the simulator's or ours.
_MODEL_FOLDERS = (OBJECTS, "Models", "Textures", "Effects", "Shaders", "Sounds")


class ModelPlacing(NamedTuple):
    verb: str  # stg.STATIC or stg.SHARED
    name: str  # as an STG line gives it
    lon: float
    lat: float
    height_m: float  # over the ground
    above_sea: bool  # then the height is over the sea instead
    angles: str  # the rest of the line: heading, and perhaps pitch, roll and radius
    bucket: Bucket  # whose STG lists it, which is nearly always where it stands
    folder: Path  # where a static model's name counts from
    roots: tuple[Path, ...]  # where a shared model's does, and any name within a model; the first holds `folder`


class _ReadModel(NamedTuple):
    files: dict[str, bytes]  # by path from our scenery's root
    outline: shapely.Geometry  # metres south and east


def model_features(models: Iterable[ModelPlacing], notes: Notes) -> Iterator[Features]:
    """A model that cannot be read is left out and noted. A shared one that is not found is left to the simulator.

    Each file is stored once for each quad that uses it.
    """
    stored: set[tuple[str, str]] = set()
    placed: dict[str, tuple[ModelPlacing, shapely.Geometry]] = {}
    read = lru_cache(512)(lambda path, roots: _read_model(path, roots, notes))
    for model in models:
        where = f"{model.lon:.6f} {model.lat:.6f}"
        try:
            path = _find(model)
            found = read(path, model.roots) if path else _ReadModel({}, shapely.Polygon())
        except InputError as error:
            notes.repaired(Repair("model-left-out", where, str(error)))
            continue
        # Two lines that are the same in every way are one model.
        placed[xxh3_64_hexdigest(repr(model[:8]).encode())] = model, _covered(model, found.outline)
        quad = model.bucket.cell.quad.name
        if names := [name for name in found.files if (quad, name) not in stored]:
            stored.update((quad, name) for name in names)
            points = [shapely.Point(model.bucket.cell.west + 0.5, model.bucket.cell.south + 0.5)] * len(names)
            keys, contents = [f"{quad}/{name}" for name in names], [found.files[name] for name in names]
            yield Features.of(points, layer=Layer.MODEL_FILE.value, key=keys, name=names, content=contents)
    notes.counts.update({"models": len(placed), "model files": len(stored)})
    if placed:
        kept, outlines = zip(*placed.values(), strict=True)
        verbs, paths, _, _, height_m, above_sea, angles, *_ = zip(*kept, strict=True)
        columns = {"kind": verbs, "name": paths, "height_m": height_m, "above_sea": above_sea, "angles": angles}
        yield Features.of(list(map(_position, kept)), Layer.MODEL.value, list(placed), **columns)
        yield Features.of(outlines, layer=Layer.MODEL_OUTLINE.value, key=list(placed), name=paths)


def _position(model: ModelPlacing) -> shapely.Geometry:
    """One that stands outside its bucket has that bucket's centre as a second point."""
    place = round(model.lon, 7), round(model.lat, 7)
    return (
        shapely.Point(place) if Bucket.at(*place) == model.bucket else shapely.MultiPoint([place, model.bucket.centre])
    )


def _find(model: ModelPlacing) -> Path | None:
    folders = model.roots if model.verb == stg.SHARED else (model.folder,)
    found = next(filter(os.path.isfile, (normal_path(folder / model.name) for folder in folders)), None)
    if model.verb == stg.STATIC and not found:
        # Near the start position, it would keep the simulator from ever starting.
        raise InputError(f"{model.folder / model.name} is missing.")
    if found and not _path_in_ours(found, model.roots):
        raise InputError(f"{found} lies outside its scenery's folders for models.")
    return found


def _read_model(path: Path, roots: tuple[Path, ...], notes: Notes) -> _ReadModel:
    contents, missing = read_model_files(path, roots)
    for naming, name in missing:
        notes.repaired(Repair("model-file-missing", naming.name, f"{naming} names {name}, which is not there"))
    files = {ours: content for file, content in contents.items() if (ours := _path_in_ours(file, roots))}
    return _ReadModel(files, roof_outline(path, contents, roots).buffer(-_SPARED_M, join_style="bevel").simplify(0.5))


def _path_in_ours(path: Path, roots: tuple[Path, ...]) -> str | None:
    """From our scenery's root. What they keep under Terrain/ goes under Objects/, with the line that places it."""
    parts = next((path.relative_to(root).parts for root in roots if path.is_relative_to(root)), ("",))
    top = OBJECTS if parts[0] == TERRAIN else parts[0]
    return str(PurePosixPath(top, *parts[1:])) if top in _MODEL_FOLDERS and path.suffix != ".stg" else None


def _covered(model: ModelPlacing, outline: shapely.Geometry) -> shapely.Geometry:
    """In degrees. A shared model only stands in for a building, so it takes the place of just the one at its middle."""
    if model.verb == stg.SHARED:
        outline = outline.point_on_surface() if outline.area >= _SMALLEST_SHARED_BUILDING_M2 else shapely.Point()
    heading_deg = float((model.angles.split() or ["0"])[0])
    scale = np.array([lon_scale(model.lat), -1]) * METRES_PER_DEGREE
    return shapely.transform(
        outline,
        lambda points: (turn_counter_clockwise(points, heading_deg)[:, ::-1] / scale + (model.lon, model.lat)).round(7),
    )

"""Compiles a fixture table's model to FlightGear's model XML, and its shapes to AC3D."""

import math
import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from msgspec.structs import replace

from scenery_build.errors import InputError, SettingsError
from scenery_build.formats.limited import read_limited
from scenery_build.formats.model_files import MAX_FILE_BYTES, read_model_files
from scenery_build.geometry.arrays import Floats
from scenery_build.settings.fixtures import Animator, Model, Point, Shape

FOLDER = "Models/scenery-build"


def model_path(name: str) -> str:
    """Return the path of a fixture table's model from the scenery's root."""
    return f"{FOLDER}/{name}.xml"


def compile_model(name: str, model: Model) -> dict[str, bytes]:
    """Return a model's XML and the files that it needs, by path from the scenery's root."""
    files = (
        _copied_files(name, model.file, model.textures) if model.file else {f"{name}.ac": _ac3d(model.shapes).encode()}
    )
    geometry_path, geometry = next(iter(files.items()))
    for animator in model.animators:
        if geometry.startswith(b"AC3D") and f'name "{animator.part}"'.encode() not in geometry:
            raise SettingsError(f"{model.file} has no object named {animator.part!r}, which `models.{name}` animates.")
    xml = _xml(geometry_path, model.animators)
    return {model_path(name): xml} | {f"{FOLDER}/{path}": content for path, content in files.items()}


def compile_sized_model(stem: str, model: Model, across: float, up: float) -> dict[str, bytes]:
    """Return the files of a model of shapes, scaled by these factors, by name; first the one to place.

    One that moves keeps its proportions.
    """
    if not model.animators:
        return {f"{stem}.ac": _ac3d(model.shapes, (across, across, up)).encode()}
    animators = [replace(one, centre=tuple(round(up * at_m, 3) for at_m in one.centre)) for one in model.animators]
    return {f"{stem}.xml": _xml(f"{stem}.ac", animators), f"{stem}.ac": _ac3d(model.shapes, (up, up, up)).encode()}


@cache
def model_size_m(model: Model) -> tuple[float, float]:
    """Return a model's width, and its height above its origin; NaN for a model file, or one with no height."""
    corners = np.concatenate([np.zeros((1, 3)), *(face for shape in model.shapes for face in _faces(shape))])
    width_m, height_m = round(float(np.ptp(corners[:, :2], axis=0).max()), 1), round(float(corners[:, 2].max()), 1)
    return (width_m, height_m) if width_m and height_m else (math.nan, math.nan)


def _xml(geometry_path: str, animators: Sequence[Animator]) -> bytes:
    root = ElementTree.Element("PropertyList")
    _add(root, {"path": geometry_path})
    for animator in animators:
        _add(root, {"animation": _animation(animator)})
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True)) + b"\n"


def _copied_files(name: str, file: Path, textures: Sequence[Path]) -> dict[str, bytes]:
    """Return a model file, then all that it names, in a folder of the model's name and laid out as they were."""
    try:
        contents = read_model_files(file).require_whole(supplied={path.name for path in textures})
        folder = Path(os.path.commonpath([path.parent for path in contents]))
        copies = {path.relative_to(folder): content for path, content in contents.items()}
        beside = next(iter(copies)).parent
        copies |= {beside / path.name: read_limited(path, MAX_FILE_BYTES) for path in textures}
    except InputError as error:
        raise SettingsError(f"`models.{name}`: {error}") from None
    return {f"{name}/{path.as_posix()}": content for path, content in copies.items()}


def _add(parent: ElementTree.Element, children: dict[str, object]) -> None:
    for tag, value in children.items():
        if isinstance(value, dict):
            _add(ElementTree.SubElement(parent, tag), value)
        elif value is not None:
            ElementTree.SubElement(parent, tag).text = str(value)


def _animation(animator: Animator) -> dict[str, object]:
    if animator.motion == "show":
        tests = ["greater-than-equals", "less-than-equals"][:: 1 if animator.scale > 0 else -1]
        condition = {
            test: {"property": animator.property, "value": (limit - animator.offset) / animator.scale}
            for test, limit in zip(tests, (animator.min, animator.max), strict=True)
            if limit is not None
        }
        return {"type": "select", "object-name": animator.part, "condition": condition}
    return {
        "type": "rotate" if animator.motion == "turn" else "spin",
        "object-name": animator.part,
        "property": animator.property,
        "factor": animator.scale,
        "offset-deg": animator.offset,
        "min-deg": animator.min,
        "max-deg": animator.max,
        "center": dict(zip(("x-m", "y-m", "z-m"), _aft_right_up(animator.centre), strict=True)),
        # FlightGear turns anticlockwise.
        "axis": {name: 0.0 - value for name, value in zip("xyz", _aft_right_up(animator.axis), strict=True)},
    }


def _aft_right_up(point: Point) -> Point:
    return 0.0 - point[1], point[0], point[2]


def _ac3d(shapes: tuple[Shape, ...], scale: Point = (1.0, 1.0, 1.0)) -> str:
    finishes, parts = _finishes(shapes), list(dict.fromkeys(shape.part for shape in shapes))
    lines = ["AC3Db", *(_material(*finish) for finish in finishes), "OBJECT world", f"kids {len(parts)}"]
    for part in parts:
        vertices, surfaces = _polygons(shapes, part)
        lines += ["OBJECT poly", f'name "{part}"', f"numvert {len(vertices)}"]
        # AC3D's axes are aft, up and left.
        lines += [f"{-forward:z.3f} {up:z.3f} {-right:z.3f}" for right, forward, up in (vertices * scale).tolist()]
        lines += [surfaces, "kids 0"]
    return "\n".join(lines) + "\n"


def _finishes(shapes: Sequence[Shape]) -> list[tuple[str, bool]]:
    return sorted({(shape.colour, shape.glows) for shape in shapes})


@cache
def _polygons(shapes: tuple[Shape, ...], part: str) -> tuple[Floats, str]:
    """A part's vertices, and the text of its surfaces, which is the same at any size."""
    finishes, lines, number = _finishes(shapes), [], dict[tuple[float, ...], int]()
    for shape in shapes:
        for face in _faces(shape) if shape.part == part else ():
            corners = (number.setdefault(tuple(corner), len(number)) for corner in face.round(4).tolist())
            refs = "".join(f"\n{corner} 0 0" for corner in corners)
            lines.append(f"SURF 0x00\nmat {finishes.index((shape.colour, shape.glows))}\nrefs {len(face)}{refs}")
    return np.array(list(number)), "\n".join([f"numsurf {len(lines)}", *lines])


def _material(colour: str, glows: bool) -> str:
    rgb = " ".join(f"{level / 255:.3f}" for level in bytes.fromhex(colour[1:]))
    return f'MATERIAL "{colour[1:]}" rgb {rgb} amb {rgb} emis {rgb if glows else "0 0 0"} spec 0 0 0 shi 0 trans 0'


@cache
def _faces(shape: Shape) -> list[Floats]:
    """Of a shape and its copies."""
    turns = [(math.cos(angle), math.sin(angle)) for angle in np.arange(shape.around) * math.tau / shape.around]
    rotations = np.array([[(cos, sin, 0), (-sin, cos, 0), (0, 0, 1)] for cos, sin in turns])
    steps = np.arange(shape.count)[:, None, None, None] * np.array(shape.step)
    copies = ((faces[:, None, None] + steps) @ rotations for faces in _own_faces(shape))
    return [face for faces in copies for face in faces.reshape(-1, *faces.shape[-2:])]


def _own_faces(shape: Shape) -> tuple[Floats, Floats]:
    """The two ends, and the sides. Each is anticlockwise from outside."""
    start, stop = np.array(shape.start), np.array(shape.stop)
    if shape.radius_m is None:
        (left, back, low), (right, front, high) = np.minimum(start, stop), np.maximum(start, stop)
        plan = [(left, back), (right, back), (right, front), (left, front)]
        bottom, top = (np.array([(*corner, up) for corner in plan]) for up in (low, high))
    else:
        along = (stop - start) / math.dist(start, stop)
        across = np.cross(along, np.eye(3)[np.abs(along).argmin()])
        across /= math.hypot(*across)
        turns = np.arange(shape.sides)[:, None] * math.tau / shape.sides
        ring = np.cos(turns) * across + np.sin(turns) * np.cross(along, across)
        bottom, top = start + ring * shape.radius_m, stop + ring * (shape.end_radius_m or shape.radius_m)
    before = np.arange(len(top)) - 1
    return np.array([bottom[::-1], top]), np.stack([bottom[before], bottom, top, top[before]], axis=1)

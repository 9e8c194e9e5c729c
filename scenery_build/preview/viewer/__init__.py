"""A 3D viewer as one HTML file that needs no network: its scripts and the model are all inside it."""

import base64
import html
import json
from collections import defaultdict
from importlib import resources
from string import Template
from typing import Any

import deflate
import numpy as np

from scenery_build.formats.glb import Primitive
from scenery_build.geometry import geodesy
from scenery_build.model.mesh import SEA_MATERIAL
from scenery_build.preview.labels import material_label
from scenery_build.preview.model import SceneryModel
from scenery_build.preview.selection import Selection
from scenery_build.preview.viewer.places import airport_places, fault_places
from scenery_build.verify.report import VerifyReport

_SCRIPTS = ("earth.js", "model.js", "renderer.js", "camera.js", "input.js", "places.js", "main.js")


def viewer_html(selection: Selection, model: SceneryModel, title: str, report: VerifyReport | None) -> bytes:
    """The whole page, in UTF-8. The faults of a report become markers."""
    layers = {"ground": model.ground, "object": model.objects, "paint": model.paint, "lamp": model.lamps}
    parts = [(layer, primitive) for layer, primitives in layers.items() for primitive in primitives]
    primitives = [primitive for _, primitive in parts]
    faults = fault_places(selection, report) if report else []
    facts = {
        "origin": model.origin,
        "semiMajorM": geodesy.SEMI_MAJOR_M,
        "eccentricitySquared": geodesy.ECCENTRICITY_SQUARED,
        "parts": [_describe(layer, primitive) for layer, primitive in parts],
        "legend": _legend(primitives),
        "places": [place._asdict() for place in (*faults, *airport_places(selection))],
    }
    triangles = sum(len(primitive.elements) for primitive in primitives if primitive.elements.shape[1] == 3)
    folder = resources.files(__package__)
    page = Template((folder / "page.html").read_text("utf-8")).substitute(
        title=html.escape(title),
        detail=html.escape(f"{triangles:,} triangles: {model.detail}. {_verdict(report, len(faults))}"),
        credit=html.escape(selection.credit),
        # Only a "<" can end a script element early.
        facts=json.dumps(facts).replace("<", "\\u003c"),
        model=base64.b64encode(deflate.gzip_compress(b"".join(map(_pack, primitives)), 1)).decode(),
        scripts="\n".join((folder / name).read_text("utf-8") for name in _SCRIPTS),
    )
    return page.encode(errors="replace")


def _describe(layer: str, primitive: Primitive) -> dict[str, Any]:
    return {
        "layer": layer,
        "material": primitive.material,
        "label": material_label(primitive.material),
        "colour": primitive.colour,
        "isSea": primitive.material == SEA_MATERIAL,
        "vertexCount": len(primitive.positions_m),
        "elementCount": len(primitive.elements),
        "corners": primitive.elements.shape[1],
    }


def _pack(primitive: Primitive) -> bytes:
    """Positions, normals and indices, as model.js reads them. A normal of zero asks for flat faces."""
    normals = np.zeros((len(primitive.positions_m), 4), np.int8)
    if primitive.normals is not None:
        normals[:, :3] = np.rint(primitive.normals * 127)
    # Steps from one index to the next are small, and compress to half the size.
    index_steps = np.diff(primitive.elements.ravel(), prepend=0).astype("<i4")
    return np.asarray(primitive.positions_m, "<f4").tobytes() + normals.tobytes() + index_steps.tobytes()


def _legend(primitives: list[Primitive]) -> list[tuple[str, str]]:
    """A label and a CSS colour for each colour that is used."""
    by_colour = defaultdict(list)
    for primitive in primitives:
        by_colour[primitive.colour].append(primitive.material)
    return sorted((material_label(*names), f"#{bytes(colour).hex()}") for colour, names in by_colour.items())


def _verdict(report: VerifyReport | None, marked: int) -> str:
    if report is None:
        return "Not checked for faults."
    found = sum(report.counts.values())
    if not found:
        return "No faults."
    return f"{found:,} {'fault' if found == 1 else 'faults'}{f', {marked:,} of them marked' if marked < found else ''}."

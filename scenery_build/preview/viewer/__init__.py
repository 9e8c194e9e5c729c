"""A 3D viewer as one HTML file that needs no network: three.js, our scripts and the model are all inside it."""

import base64
import html
import json
import re
import zipfile
from importlib import metadata, resources
from string import Template

import deflate

from scenery_build.errors import SceneryError
from scenery_build.geometry import geodesy
from scenery_build.preview.scene import ModelScene
from scenery_build.preview.selection import Selection

_SCRIPTS = ("earth.js", "ground.js", "orbit.js", "main.js")
_MAX_LISTED_AIRPORTS = 500
# trimesh's own viewer page holds three.js, with its licence notice, and then the add-ons that it uses.
_TRIMESH_PAGE = "trimesh/resources/templates/viewer.zip", "viewer.html.template"
_THREE_JS = re.compile(r"<script>(/\*\*\s+\* @license.*?THREE\.GLTFLoader=GLTFLoader;\}\)\(\);)", re.DOTALL)


def viewer_html(selection: Selection, scene: ModelScene, title: str) -> bytes:
    airports = selection.airports()[:_MAX_LISTED_AIRPORTS]
    facts = {
        "origin": scene.origin,
        "semiMajorM": geodesy.SEMI_MAJOR_M,
        "eccentricitySquared": geodesy.ECCENTRICITY_SQUARED,
        "airports": sorted((f"{one.ident} {one.name}", one.lon, one.lat, one.elevation_m or 0) for one in airports),
    }
    triangles = sum(len(primitive.triangles) for primitive in scene.primitives)
    folder = resources.files(__package__)
    page = Template((folder / "page.html").read_text("utf-8")).substitute(
        title=html.escape(title),
        detail=html.escape(f"{triangles:,} triangles: {scene.detail}"),
        credit=html.escape(selection.credit),
        # Only a "<" can end a script element early.
        facts=json.dumps(facts).replace("<", "\\u003c"),
        model=base64.b64encode(deflate.gzip_compress(scene.glb(title, selection.credit), 1)).decode(),
        three_js=_three_js(),
        scripts="\n".join((folder / name).read_text("utf-8") for name in _SCRIPTS),
    )
    return page.encode(errors="replace")


def _three_js() -> str:
    """With its glTF loader. Read from the installed files, since importing trimesh would take longer than the page."""
    trimesh = metadata.distribution("trimesh")
    archive, member = _TRIMESH_PAGE
    try:
        found = _THREE_JS.search(zipfile.Path(str(trimesh.locate_file(archive)), member).read_text("utf-8"))
    except FileNotFoundError:
        found = None
    if not found:
        raise SceneryError(
            f"the viewer takes three.js from trimesh, and trimesh {trimesh.version} does not have it in {archive}."
            " Run `pip install trimesh==5.2.6`."
        )
    return found[1]

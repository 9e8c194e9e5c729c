"""Writes the kind of preview that a file's suffix names."""

import logging
from pathlib import Path

from scenery_build.formats.scenery_roots import TERRAIN
from scenery_build.geometry.grid import Area
from scenery_build.preview.earth.files import write_kml, write_kmz
from scenery_build.preview.map import map_png
from scenery_build.preview.model import build_model
from scenery_build.preview.selection import Selection
from scenery_build.preview.textures import write_textures
from scenery_build.preview.viewer import viewer_html
from scenery_build.runtime.files import write_atomically
from scenery_build.verify.report import VerifyReport
from scenery_build.verify.run import verify_folder

log = logging.getLogger(__name__)

MAP_SIZE_PX = 2000
MODEL_TRIANGLES = 5_000_000
VIEWER_TRIANGLES = 2_000_000


def write_preview(
    folder: Path,
    path: Path,
    area: Area | None = None,
    *,
    title: str | None = None,
    size: int = MAP_SIZE_PX,
    texture: float | None = None,
    max_triangles: int | None = None,
    faults: bool | None = None,
) -> list[Path]:
    """The options are the command's. Returns the files written, less their sidecars."""
    selection = Selection(folder, area)
    title = title or selection.title
    match path.suffix.lower():
        case ".png" if texture:
            return list(write_textures(selection, path, texture))
        case ".png":
            write_atomically(path, map_png(selection, size, title))
        case ".kml":
            write_kml(selection, path, title, _report(selection, faults))
        case ".kmz":
            write_kmz(selection, path, title, _report(selection, faults))
        case ".glb":
            model = build_model(selection, max_triangles or MODEL_TRIANGLES)
            write_atomically(path, model.glb(title, selection.credit))
        case ".html":
            model = build_model(selection, max_triangles or VIEWER_TRIANGLES)
            write_atomically(path, viewer_html(selection, model, title, _report(selection, faults)))
        case suffix:
            raise ValueError(f"no preview ends in {suffix!r}")
    return [path]


def _report(selection: Selection, wanted: bool | None) -> VerifyReport | None:
    if wanted is None and not selection.is_small:
        log.info("The area is large, so it is not checked for faults. --faults checks it.")
        return None
    if wanted is False or (wanted is None and not (selection.folder / TERRAIN).is_dir()):
        return None
    return verify_folder(selection.folder, area=selection.area)

"""Puts the layers into one KML file, or into a KMZ that loads only what is in view."""

import base64
import logging
import zipfile
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from PIL import Image, ImageDraw

from scenery_build.formats import kml
from scenery_build.geometry.grid import Bucket, Quad
from scenery_build.preview.earth import places
from scenery_build.preview.earth.layer import KmlFeature, KmlLayer, placemarks, styles
from scenery_build.preview.earth.objects import object_layers
from scenery_build.preview.earth.overlays import OverlayPyramid
from scenery_build.preview.earth.terrain import TerrainLayers
from scenery_build.preview.legend import legend_picture
from scenery_build.preview.pictures import png_bytes
from scenery_build.preview.selection import Selection
from scenery_build.runtime.files import replacing, write_atomically
from scenery_build.verify.report import VerifyReport

log = logging.getLogger(__name__)

_DOT = "dot.png"
# A layer over more quads than this is split into a file for each, which loads when the quad is this large.
_MAX_QUADS_IN_A_FILE = 4
_QUAD_LOADS_AT_PX = 384


def write_kml(selection: Selection, path: Path, title: str, report: VerifyReport | None) -> None:
    """One document that shows every feature at once. The faults of a report become a layer."""
    layers, description = _layers(selection, report)
    dot = "data:image/png;base64," + base64.b64encode(_dot()).decode()
    shared = styles((feature for layer in layers for feature in layer.features), dot)
    folders = [kml.folder(layer.name, placemarks(layer.features, regions=False)) for layer in layers]
    write_atomically(path, kml.document(title, [*shared, *folders], description=description))


def write_kmz(selection: Selection, path: Path, title: str, report: VerifyReport | None) -> None:
    """The features of `write_kml` and pictures of the ground, each of which loads when it comes into view."""
    layers, description = _layers(selection, report)
    with replacing(path) as partial, zipfile.ZipFile(partial, "w") as archive:

        def add_file(name: str, content: bytes) -> None:
            method = zipfile.ZIP_DEFLATED if name.endswith(".kml") else zipfile.ZIP_STORED
            # A ZipInfo of our own has no time stamp.
            archive.writestr(zipfile.ZipInfo(name), content, method, compresslevel=1)

        links = [kml.network_link(name, _address(name)) for name in ("Ground", *(layer.name for layer in layers))]
        # Google Earth opens the first KML file in the archive.
        add_file("doc.kml", kml.document(title, links, description=description))
        pyramid = OverlayPyramid(selection, add_file)
        add_file("legend.png", png_bytes(legend_picture(pyramid.areas.entries(), 12, 480)))
        add_file(
            _address("Ground"), kml.document("Ground", [kml.screen_overlay("Legend", "legend.png"), *pyramid.links])
        )
        add_file(_DOT, _dot())
        for layer in layers:
            if len(selection.quads) > _MAX_QUADS_IN_A_FILE and any(feature.min_px for feature in layer.features):
                _add_by_quad(layer, add_file)
            else:
                add_file(_address(layer.name), _layer_document(layer))


def _layers(selection: Selection, report: VerifyReport | None) -> tuple[list[KmlLayer], str]:
    """The layers that hold anything, and the document's description."""
    terrain = TerrainLayers(selection)
    objects, objects_left_out = object_layers(selection)
    layers = [*terrain.layers(), *objects, places.runway_layer(selection), places.navaid_layer(selection)]
    notes = [selection.credit]
    if report:
        layers.append(places.fault_layer(selection, report))
        notes.append(f"verify found {sum(report.counts.values()):,} faults.")
    if left_out := terrain.left_out | objects_left_out:
        notes.append(f"The area is large, so these are left out: {'; '.join(sorted(left_out))}.")
        log.info("%s A smaller area has them.", notes[-1])
    return [layer for layer in layers if layer.features], "\n".join(filter(None, notes))


def _add_by_quad(layer: KmlLayer, add_file: Callable[[str, bytes], None]) -> None:
    by_quad: dict[Quad, list[KmlFeature]] = defaultdict(list)
    for feature in layer.features:
        by_quad[Bucket.at(feature.region_box.west, feature.region_box.south).cell.quad].append(feature)
    links = []
    for quad, features in sorted(by_quad.items()):
        address = _address(f"{layer.name} {quad.name}")
        add_file(address, _layer_document(KmlLayer(quad.name, features)))
        links.append(kml.network_link(quad.name, address, kml.Region(quad.box, _QUAD_LOADS_AT_PX)))
    add_file(_address(layer.name), kml.document(layer.name, links))


def _layer_document(layer: KmlLayer) -> bytes:
    return kml.document(layer.name, [*styles(layer.features, _DOT), *placemarks(layer.features, regions=True)])


def _address(name: str) -> str:
    return name.replace(" ", "-") + ".kml"


def _dot() -> bytes:
    """White, to be tinted by each style. Google's own icons would need the network."""
    large = Image.new("RGBA", (128, 128))
    ImageDraw.Draw(large).circle((64, 64), 60, "white", "black", 12)
    return png_bytes(large.reduce(4))

"""Where each node of an OSM file lies."""

import functools
import shutil
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import osmium
from xxhash import xxh3_64_hexdigest

from scenery_build.errors import InputError
from scenery_build.ingest.osm.files import OsmFile
from scenery_build.ingest.osm.listing import WayNodes

MAX_BYTES_FOR_MEMORY = 64 * 2**20
# A file of this size has most of the node ids that exist, so a slot for each is smaller, and needs no search.
MIN_BYTES_FOR_DENSE_INDEX = 50 * 2**30
# At 16 bytes a node, against the 7 or so that each takes in a PBF.
_INDEX_BYTES_PER_BYTE = 2.5


class NodeIndex:
    """`placer` is an osmium handler, which notes the nodes that pass it and then places the ways."""

    def __init__(self, file: OsmFile) -> None:
        self._file, self._locations = file, _new_map(file)
        self.placer = osmium.NodeLocationsForWays(self._locations)
        self.placer.ignore_errors()

    @property
    def is_empty(self) -> bool:
        """Whether no node has passed the placer."""
        return not self._locations.used_memory()

    def sort(self) -> None:
        """osmium would do it at the first way, which is too late once several processes share the index."""
        with osmium.io.Reader(osmium.io.FileBuffer(b"w1\n", "opl")) as reader:
            osmium.apply(reader, self.placer)

    def place_new_nodes(self, nodes: WayNodes) -> None:
        """Fills in the negative ids that an editor gives, which osmium does not index."""
        for row in np.flatnonzero((nodes.ids < 0) & np.isnan(nodes.points[:, 0])).tolist():
            nodes.points[row] = self._new_nodes.get(nodes.ids[row], np.nan)

    def first_off_the_globe(self) -> int:
        """The id of a node with an impossible position, or 0. It reads the file again."""
        return next((node.id for node in self._every_node() if not node.location.valid()), 0)

    @functools.cached_property
    def new_nodes_digest(self) -> str:
        """It tells apart the files that an editor saves, each of which counts its new objects from -1."""
        return xxh3_64_hexdigest(repr(sorted(self._new_nodes.items())).encode())[:8]

    @functools.cached_property
    def _new_nodes(self) -> dict[int, tuple[float, float]]:
        return {node.id: (node.lon, node.lat) for node in self._every_node() if node.id < 0 and node.location.valid()}

    def _every_node(self) -> Any:
        return osmium.FileProcessor(osmium.io.File(str(self._file.pbf), "pbf"), osmium.osm.NODE)


def _new_map(file: OsmFile) -> Any:
    if (file_bytes := file.pbf.stat().st_size) <= MAX_BYTES_FOR_MEMORY:
        return osmium.index.create_map("sparse_mem_array")
    # The open file lives on without its name, so a killed run leaves nothing behind.
    with tempfile.TemporaryDirectory(prefix="scenery-build-", ignore_cleanup_errors=True) as folder:
        # A mapped file that outgrows its disk kills the process, with no message.
        if shutil.disk_usage(folder).free < (needed_bytes := int(file_bytes * _INDEX_BYTES_PER_BYTE)):
            raise InputError(
                f"the nodes of {file.label} need {needed_bytes >> 20:,} MiB in {Path(folder).parent}. "
                "Set TMPDIR to a folder with room."
            )
        layout = "dense" if file_bytes > MIN_BYTES_FOR_DENSE_INDEX else "sparse"
        return osmium.index.create_map(f"{layout}_file_array,{Path(folder, 'nodes')}")

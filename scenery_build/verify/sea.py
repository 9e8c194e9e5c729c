"""The join with the sea that FlightGear generates in a bucket without a tile: flat cells, four to a side."""

from typing import NamedTuple

import numpy as np

from scenery_build.formats.ground_faces import SEA_CELLS_PER_SIDE
from scenery_build.geometry.arrays import Bools, Floats
from scenery_build.geometry.geodesy import to_ecef, to_geodetic
from scenery_build.geometry.grid import BUCKET_HEIGHT_DEG, Bucket
from scenery_build.verify.listing import stg_name
from scenery_build.verify.report import FaultKind, VerifyReport
from scenery_build.verify.seams import Seams

SEA_TOLERANCE_M = 0.02


class SeaBorders(NamedTuple):
    """The border that each edge lies on."""

    is_parallel: Bools
    degrees: Floats  # its latitude if so, else its longitude
    beyond_width_deg: Floats  # of the sea's bucket


def check_sea_edges(edges: Seams, borders: SeaBorders, ours: Bools, report: VerifyReport) -> None:
    """Measures the ends and middle of each edge from the sea's chord, and reports the worst of each tile."""
    points_m = np.stack([edges.ends_m[:, 0], edges.ends_m.mean(axis=1), edges.ends_m[:, 1]])
    lon, lat, _ = to_geodetic(points_m)
    along_deg = np.where(borders.is_parallel, lon, lat)
    cell_deg = np.where(borders.is_parallel, borders.beyond_width_deg, BUCKET_HEIGHT_DEG) / SEA_CELLS_PER_SIDE
    start_deg = np.floor(along_deg / cell_deg) * cell_deg
    start_m = _at_sea_level(borders, start_deg)
    chord_m = _at_sea_level(borders, start_deg + cell_deg) - start_m

    def off_chord_m(positions_m: Floats) -> Floats:
        doubled_m2 = np.linalg.norm(np.cross(positions_m - start_m, chord_m), axis=-1)
        distances_m: Floats = doubled_m2 / np.linalg.norm(chord_m, axis=-1)
        return distances_m

    off_m = off_chord_m(points_m)
    # A tile of ours keeps to the Earth's curve beside a bucket that has land, even if that one was not built.
    allowed_m = SEA_TOLERANCE_M + ours * off_chord_m(_at_sea_level(borders, along_deg))
    off_m[off_m <= allowed_m] = 0
    worst_m = off_m.max(axis=0)
    wrong = np.flatnonzero(worst_m)
    wrong = wrong[np.argsort(-worst_m[wrong], kind="stable")]
    for edge in wrong[np.unique(edges.bucket[wrong], return_index=True)[1]].tolist():
        point = off_m[:, edge].argmax()
        name = stg_name(Bucket.from_index(int(edges.bucket[edge])))
        message = f"the sea's edge is {worst_m[edge]:.2f} m off the sea that FlightGear draws beside this tile"
        report.add(FaultKind.SEA_EDGE, lon[point, edge], lat[point, edge], name, message)


def _at_sea_level(borders: SeaBorders, along_deg: Floats) -> Floats:
    is_parallel, degrees, _ = borders
    return to_ecef(np.where(is_parallel, along_deg, degrees), np.where(is_parallel, degrees, along_deg), 0.0)

"""Where the land around airfields is no town, whatever a raster says."""

import numpy as np

from scenery_build.geometry.arrays import Geometries
from scenery_build.geometry.buffers import buffer_m
from scenery_build.geometry.grid import Box
from scenery_build.geometry.shapes import areas_m2, polygons_in
from scenery_build.model.features import Layer
from scenery_build.model.inputs import Inputs
from scenery_build.settings.landcover import CoverSource

AIRFIELD_MATERIAL = "Airport"
# The surround of an airfield is this share of its size wide, up to a limit.
_SURROUND_SHARE, _SURROUND_M = 0.25, 600.0


def airfield_surrounds(inputs: Inputs, box: Box) -> Geometries:
    """OpenStreetMap's airfields near the box, each grown by as far as its ramps and car parks may spread."""
    if CoverSource.AIRFIELDS not in inputs.settings.landcover.order:
        return np.empty(0, object)
    # A mitred corner reaches twice as far as a side.
    fields = inputs.features([Layer.AERODROME], box.grown_m(3 * _SURROUND_M)).geometry
    reaches_m = np.minimum(_SURROUND_SHARE * np.sqrt(areas_m2(fields)), _SURROUND_M)
    return polygons_in(np.array(list(map(buffer_m, fields, reaches_m)), object))

"""The blocks that go in FlightGear's building list, as boxes with roofs."""

import numpy as np

from scenery_build.geometry.arrays import Bools
from scenery_build.geometry.tables import rows_of
from scenery_build.model.objects import ListedBuildings
from scenery_build.objects.buildings.boxes import BOX_FILL, Boxes, roof_spans_m
from scenery_build.objects.buildings.designs import TALL_M, Designs
from scenery_build.objects.buildings.plans import Plans
from scenery_build.objects.buildings.seating import Seats
from scenery_build.settings.buildings import BuildingTable

# FlightGear's number for each of ROOF_SHAPES, and the most storeys that it paints on each size of building.
_ROOF_NUMBERS = np.array([0, 2, 3, 5])
_MOST_STOREYS = np.array([3, 8, 22])
# Every wall in a list has windows, which only a shed gets away with.
_LARGEST_SHED_M2 = 80.0
_LOWEST_BOX_M = 1.0


def suits_list(plans: Plans, designs: Designs) -> Bools:
    """Return whether each block is low, stands on the ground, and would look right with a list's textures."""
    is_shed = (plans.area_m2 <= _LARGEST_SHED_M2) & (plans.fill >= BOX_FILL)
    return np.asarray(((designs.painted_storeys > 0) | is_shed) & (designs.eave_m < TALL_M) & (designs.base_m == 0))


def listed_buildings(
    boxes: Boxes, plans: Plans, designs: Designs, seats: Seats, table: BuildingTable
) -> ListedBuildings:
    """Return these boxes, each with its front along its ridge. The other tables have a row for each block."""
    spans_m, widest_m = roof_spans_m(boxes)
    block, is_turned = boxes.block, spans_m != 2 * boxes.half_m[:, 1]
    designs, seats, axis = rows_of(designs, block), rows_of(seats, block), plans.axis[block]
    inward = np.where(is_turned[:, None], (1, 0), (0, 1))
    lon, lat = plans.degrees(boxes.centre_m - inward * spans_m[:, None] / 2, block).T
    # The basement is as deep as the walls are high, and has to reach the foot.
    eave_m = seats.floor_m + np.maximum(designs.eave_m, _LOWEST_BOX_M)
    floor_m = np.minimum(seats.floor_m, (eave_m + seats.foot_m) / 2)
    storeys = np.clip(np.rint((eave_m - floor_m) / table.storey_m), 1, _MOST_STOREYS[-1]).astype(np.int64)
    return ListedBuildings(
        lon,
        lat,
        floor_m,
        bearing_deg=(np.degrees(np.arctan2(-axis[:, 1], axis[:, 0])) + 90 * is_turned) % 360,
        size_class=np.searchsorted(_MOST_STOREYS, storeys),
        width_m=2 * np.where(is_turned, boxes.half_m[:, 1], boxes.half_m[:, 0]),
        depth_m=spans_m,
        wall_m=eave_m - floor_m,
        roof_m=designs.roof_m * spans_m / widest_m[block],
        roof_shape=_ROOF_NUMBERS[designs.roof_shape],
        storeys=storeys,
        wall_texture=np.array([strip.listed for strip in table.walls.values()])[designs.wall],
        roof_texture=np.array([strip.listed for strip in table.roofings.values()])[designs.roofing],
    )

"""The blocks that go in FlightGear's building list, as boxes with roofs."""

import numpy as np

from scenery_build.geometry.arrays import Bools
from scenery_build.model.objects import ListedBuildings
from scenery_build.objects.buildings.designs import Designs
from scenery_build.objects.buildings.plans import Plans
from scenery_build.objects.buildings.seating import Seats
from scenery_build.settings.buildings import BuildingTable

# FlightGear's number for each of ROOF_SHAPES, and the most storeys that it paints on each size of building.
_ROOF_NUMBERS = np.array([0, 2, 3, 5])
_MOST_STOREYS = np.array([3, 8, 22])
_TALLEST_WALL_M = 12.5
# Up to each area, an outline that fills this share of its box passes for one.
_SHED_M2, _HOUSE_M2, _BLOCK_M2 = 80.0, 300.0, 700.0
_HOUSE_FILL, _BOX_FILL = 0.76, 0.88
_LOWEST_BOX_M = 1.0


def is_simple(plans: Plans, designs: Designs) -> Bools:
    """Return whether each block is a small, low box on the ground. All of a list's walls have windows."""
    has_windows = designs.painted_storeys > 0
    is_box = (plans.fill >= _BOX_FILL) & (plans.area_m2 <= np.where(has_windows, _BLOCK_M2, _SHED_M2))
    is_house = has_windows & (plans.fill >= _HOUSE_FILL) & (plans.area_m2 <= _HOUSE_M2)
    return np.asarray((is_box | is_house) & (designs.eave_m <= _TALLEST_WALL_M) & (designs.base_m == 0))


def listed_buildings(plans: Plans, designs: Designs, seats: Seats, table: BuildingTable) -> ListedBuildings:
    """Return each block as a box of the same area, whose front runs along its ridge."""
    half_m = plans.half_m * np.sqrt(np.minimum(plans.fill, 1))[:, None]
    lon, lat = plans.degrees(half_m * (0, -1), np.arange(len(half_m))).T
    # The basement is as deep as the walls are high, and has to reach the foot.
    eave_m = seats.floor_m + np.maximum(designs.eave_m, _LOWEST_BOX_M)
    floor_m = np.minimum(seats.floor_m, (eave_m + seats.foot_m) / 2)
    storeys = np.clip(np.rint((eave_m - floor_m) / table.storey_m), 1, _MOST_STOREYS[-1]).astype(np.int64)
    return ListedBuildings(
        lon,
        lat,
        floor_m,
        bearing_deg=np.degrees(np.arctan2(-plans.axis[:, 1], plans.axis[:, 0])) % 360,
        size_class=np.searchsorted(_MOST_STOREYS, storeys),
        width_m=2 * half_m[:, 0],
        depth_m=2 * half_m[:, 1],
        wall_m=eave_m - floor_m,
        roof_m=designs.roof_m,
        roof_shape=_ROOF_NUMBERS[designs.roof_shape],
        storeys=storeys,
        wall_texture=np.array([strip.listed for strip in table.walls.values()])[designs.wall],
        roof_texture=np.array([strip.listed for strip in table.roofings.values()])[designs.roofing],
    )

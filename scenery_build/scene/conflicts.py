"""Finds sea where the DEM plainly shows land, as when a piece of a split coast file is missing."""

import numpy as np

from scenery_build.geometry.arrays import Geometries
from scenery_build.geometry.segments import dilated, enclosed, outlines
from scenery_build.model.inputs import Inputs
from scenery_build.model.rasters import Window
from scenery_build.model.sectors import Sector
from scenery_build.model.sources import Repair, SourceKind

_PLAINLY_LAND_M = 50.0
_MOST_SAMPLES = 48


def sea_on_high_ground(inputs: Inputs, sector: Sector, sea: Geometries) -> list[Repair]:
    """Return one repair, at the highest such place in the sector, or none. `sea` is its whole cell's."""
    cell, (west, south, east, north) = sector.cell, sector.box
    levels = inputs.levels(SourceKind.DEM, cell.box) if len(sea) else []
    for priority, lattice in levels:
        whole = Window.around(lattice, cell.box)
        # At least two posts apart, so that a sample with sea all round it is clear of any blur at the shore.
        columns, rows = (
            np.arange(1, count - 2, max(2, count // _MOST_SAMPLES)) for count in (whole.columns, whole.rows)
        )
        if not (len(columns) and len(rows)):
            continue
        lons, lats = whole.lons[columns], whole.lats[rows]
        ashore = np.pad(~enclosed(outlines(sea)[0], lons, lats), 1, constant_values=True)
        offshore = ~dilated(ashore, 1)[1:-1, 1:-1]
        offshore &= ((lats >= south) & (lats < north))[:, None] & (lons >= west) & (lons < east)
        height_m = np.zeros(offshore.shape)
        for row in np.flatnonzero(offshore.any(axis=1)):
            for sheet in inputs.sheets(
                SourceKind.DEM, priority, whole._replace(row=whole.row + int(rows[row]), rows=1)
            ):
                height_m[row] = np.fmax(height_m[row], sheet.values[0, columns] * offshore[row])
        row, column = np.unravel_index(height_m.argmax(), height_m.shape)
        if (highest_m := height_m[row, column]) >= _PLAINLY_LAND_M:
            detail = (
                f"the coastline has sea where the DEM reads {highest_m:.0f} m; is a piece of the land file missing?"
            )
            high_rows, high_columns = np.nonzero(height_m >= _PLAINLY_LAND_M)
            places = np.column_stack([lons[high_columns], lats[high_rows]])
            extent = *places.min(axis=0).tolist(), *places.max(axis=0).tolist()
            return [Repair.at("sea-on-high-ground", lons[column], lats[row], detail)._replace(place=extent)]
    return []

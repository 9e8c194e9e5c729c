"""What the files under Objects/ draw of a region's buildings, in the region's own metres."""

import numpy as np
import shapely

from scenery_build.formats import stg
from scenery_build.formats.ac3d import decode_ac3d
from scenery_build.formats.building_list import decode_building_list
from scenery_build.formats.model_frame import ModelFrame
from scenery_build.geometry.geodesy import to_geodetic
from scenery_build.verify.standing import listed_soundings


class Drawn:
    """`faces` are those of the meshes, and `boxes` the list's, each as corners of east, north and height."""

    def __init__(self, region):
        self.faces, self.boxes, self.basements_m = [], [], []

        def metres(lon, lat, height_m):
            return np.column_stack(
                [
                    ((lon - region.lon + 180) % 360 - 180) * region.scale[0],
                    (lat - region.lat) * region.scale[1],
                    height_m,
                ]
            )

        for path in sorted(region.out.glob("Objects/*/*/*.stg")):
            for entry in stg.read_stg(path).entries:
                if entry.verb not in (stg.BUILDING_MESH, stg.BUILDING_LIST):
                    continue
                content, frame = (path.parent / entry.name).read_bytes(), ModelFrame(*entry.position, entry.height_m)
                if entry.verb == stg.BUILDING_MESH:
                    points_m, offsets, _ = decode_ac3d(content, entry.name)
                    self.faces += np.split(metres(*to_geodetic(frame.earth_centred_m(points_m))), offsets[1:-1])
                else:
                    lon, lat, foot_m, top_m = listed_soundings(decode_building_list(content, entry.name, frame))
                    self.boxes += list(metres(lon, lat, top_m).reshape(5, -1, 3)[:4].swapaxes(0, 1))
                    self.basements_m += list(foot_m.reshape(5, -1)[0])

    def top_m(self, east, north):
        """The highest surface over a place, which for a box is its ridge; None if there is nothing."""
        heights_m = []
        for corners in (*self.faces, *self.boxes):
            around = corners - (east, north, 0)
            normal = np.cross(around, np.roll(around, -1, axis=0)).sum(axis=0)
            if abs(normal[2]) > 0.1 * np.linalg.norm(normal) and shapely.contains_xy(
                shapely.Polygon(corners), east, north
            ):
                heights_m.append(normal @ around.mean(axis=0) / normal[2])
        return max(heights_m, default=None)

    def lowest_m(self, outline):
        """The lowest vertex of a mesh on or within an outline."""
        points = np.concatenate(self.faces)
        return points[shapely.contains_xy(outline.buffer(0.5), *points.T[:2]), 2].min()

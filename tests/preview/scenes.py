"""What the made-up scenery of these tests holds."""

from dataclasses import replace

import numpy as np

from scenery_build.geometry.geodesy import east_north_up, to_ecef
from scenery_build.geometry.grid import Box, Bucket
from scenery_build.model.airport import Airport, Frequency, Helipad, Navaid, NavaidKind, Runway, RunwayEnd
from scenery_build.model.mesh import LightGroup
from tests.support.cli import run
from tests.support.meshes import hill_mesh, part

MARKUP = '<b>&"x'
CREDIT = "© Made-up </script> data"
ISLANDS = Bucket(-158, 21.25), Bucket(-157.875, 21.25), Bucket(-158, 21.375)
RUNWAY = Runway((RunwayEnd("09", -157.96, 21.275), RunwayEnd("27", -157.92, 21.275)), 60)
AIRPORT = Airport(MARKUP, MARKUP, -157.94, 21.275, 300, runways=(RUNWAY,), frequencies=(Frequency("tower", 118_100),))
NAVAID = Navaid(NavaidKind.VOR, "HNL", MARKUP, -157.8, 21.3, khz=114_800)


def preview(folder, path, *options):
    assert run("preview", folder, "-o", path, *options).stdout == f"{path}\n"
    return path


# One bucket: sea in the south, then a plain with two airports, and a wall of mountain north of them.
VALLEY = Bucket(-158, 21.25)
LARGE_AIRPORT = Airport(
    "BIG",
    "Two runways",
    -157.93,
    21.3,
    runways=(
        Runway((RunwayEnd("09", -157.97, 21.305), RunwayEnd("27", -157.93, 21.305)), 60),
        Runway((RunwayEnd("03", -157.92, 21.285), RunwayEnd("21", -157.9, 21.308)), 45),
    ),
)
HELIPORT = Airport("PAD", "A helipad", -157.98, 21.29, helipads=(Helipad("H1", -157.98, 21.29, 0, 20, 20),))
LETTER_BOX = Box(-157.95, 21.295, -157.9495, 21.2955)
LAMP = -157.9499, 21.2952


def valley_mesh():
    """A section of runway with the letter L lies just over the plain, on LETTER_BOX, with a green lamp on it."""
    mesh = hill_mesh(
        VALLEY,
        side=32,
        height=lambda lon, lat: np.interp(lat, [21.27, 21.275, 21.3125, 21.33], [0, 20, 20, 1500]),
        material=lambda x, y: np.where(y < 0.16, "Ocean", "Grassland"),
        airport=False,
    )
    uv = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32)
    lon, lat = (LETTER_BOX[:2] + uv.astype(float) * np.subtract(LETTER_BOX[2:], LETTER_BOX[:2])).T
    lamp = LightGroup("RWY_GREEN_LIGHTS", to_ecef(*LAMP, 21.0)[None], east_north_up(*LAMP)[2:])
    letter = part(
        "BIG", lon, lat, np.full(4, 20.5), np.array([(0, 1, 2), (0, 2, 3)]), np.full(2, "pa_L"), lights=(lamp,)
    )
    return replace(mesh, parts=(*mesh.parts, replace(letter, texture_uv=uv)))

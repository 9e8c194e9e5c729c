"""What the made-up scenery of these tests holds."""

from scenery_build.geometry.grid import Bucket
from scenery_build.model.airport import Airport, Frequency, Navaid, NavaidKind, Runway, RunwayEnd
from tests.support.cli import run

MARKUP = '<b>&"x'
CREDIT = "© Made-up </script> data"
ISLANDS = Bucket(-158, 21.25), Bucket(-157.875, 21.25), Bucket(-158, 21.375)
RUNWAY = Runway((RunwayEnd("09", -157.96, 21.275), RunwayEnd("27", -157.92, 21.275)), 60)
AIRPORT = Airport(MARKUP, MARKUP, -157.94, 21.275, 300, runways=(RUNWAY,), frequencies=(Frequency("tower", 118_100),))
NAVAID = Navaid(NavaidKind.VOR, "HNL", MARKUP, -157.8, 21.3, khz=114_800)


def preview(folder, path, *options):
    assert run("preview", folder, "-o", path, *options).stdout == f"{path}\n"
    return path

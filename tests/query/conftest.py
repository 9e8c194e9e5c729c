import pytest

from scenery_build import open_scenery
from scenery_build.geometry.grid import Bucket
from scenery_build.model.airport import Airport, Navaid, NavaidKind, Runway, RunwayEnd
from tests.support.meshes import hill_mesh, hill_objects, write_scenery

RUNWAY = Runway((RunwayEnd("09", -157.96, 21.523), RunwayEnd("27", -157.91, 21.523)), 30.0)
AIRPORTS = [
    Airport("TEST", "Hill Field", -157.937, 21.523, 250.0, runways=(RUNWAY,)),
    Airport("ABC", "Test Range at Kāneʻohe", -157.76, 21.6, aliases=("XYZ",)),  # noqa: RUF001
    Airport('<b>&"x', '<b>&"x [bold]\n\x1b[2J', -152.0, 28.0),
]
NAVAIDS = [
    Navaid(NavaidKind.DME, "HIL", "Hill", -157.901, 21.599, khz=114_800),
    Navaid(NavaidKind.VOR, "HIL", "Hill", -157.9, 21.6, khz=114_800),
    Navaid(NavaidKind.VOR, "FAR", "Far", -151.0, 29.0, khz=114_800),
    Navaid(NavaidKind.VOR, "NXT", "Next channel", -158.0, 21.51, khz=114_850),
    Navaid(NavaidKind.NDB, "HF", "Hill Field", -157.9, 21.5, khz=242.5),
    Navaid(NavaidKind.OUTER_MARKER, "", "Marker", -157.99, 21.523),
]


@pytest.fixture(scope="session")
def islands(tmp_path_factory):
    """A folder named "scenery" with two neighbouring buckets, each an island. The first has objects."""
    meshes = [hill_mesh(Bucket(west, 21.5)) for west in (-158.0, -157.875)]
    objects = {meshes[0].bucket: hill_objects(meshes[0].bucket)}
    return write_scenery(tmp_path_factory.mktemp("query") / "scenery", meshes, AIRPORTS, NAVAIDS, objects=objects)


@pytest.fixture
def scenery(islands):
    return open_scenery(islands)

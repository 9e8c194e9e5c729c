import numpy as np
import pytest
from shapely import LineString, Point

from scenery_build.scene import bucket
from tests.support.regions import Region, hills


class Island(Region):
    """Every kind of source, over the corner of four quads, with a way to edit each."""

    def __init__(self, folder, db=None, lon=10, lat=40):
        super().__init__(folder, lon, lat, reach_m=5000)
        self.db = db or self.db
        self.dem_name = "dem.tif"
        self.state = dict.fromkeys(("coast", "dem", "cover", "road", "lake", "stream", "runway", "patch"), 0)

    def ingest_all(self):
        for part in ("coast", "dem", "cover", "road", "runway", "patch"):
            self.edit(part, self.state[part])
        return self

    def rename_dem(self, name):
        self.ingest("remove", "dem", self.path(self.dem_name))
        self.dem_name = name
        self.edit("dem", self.state["dem"])

    def edit(self, part, amount):
        state = self.state
        state[part] = amount
        if part == "coast":
            self.land(Point(0, 0).buffer(4000).difference(Point(-4000, 0).buffer(300 + 100 * amount)))
        elif part == "dem":
            self.dem(
                lambda x, y: hills(x, y) / 4 + 10 * amount * (np.hypot(x - 2000, y - 2000) < 400), name=self.dem_name
            )
        elif part == "cover":
            self.cover(
                lambda x, y: np.where(np.sin(x / 400) + (y > 2500) * amount / 5 > np.cos(y / 300), 41, 82),
                per_degree=1200,
            )
        elif part == "runway":
            self.runway((-600, -2500), (600 + 50 * amount, -2400), 250)
        elif part == "patch":
            self.ingest(
                "patches",
                self.geojson(
                    "patch.geojson", (self.in_degrees(Point(2500, -900).buffer(200)), {"height_m": 60 + amount})
                ),
            )
        else:
            self.draw(
                ({"highway": "primary"}, LineString([(-3000, 900), (1000, 1500), (2500, 1500 + 40 * state["road"])])),
                ({"highway": "residential"}, LineString([(1000, 1500), (900, -1500)])),
                ({"natural": "water"}, Point(0, 0).buffer(400 + 30 * state["lake"])),
                ({"waterway": "stream"}, LineString([(-300, 3000 + 100 * state["stream"]), (0, 0)])),
            )


@pytest.fixture
def during_run(monkeypatch):
    """Sets something to be done once, just before the next bucket is meshed."""

    def arrange(action):
        mesh_bucket = bucket.mesh_bucket

        def interrupted(*arguments):
            monkeypatch.setattr(bucket, "mesh_bucket", mesh_bucket)
            action()
            return mesh_bucket(*arguments)

        monkeypatch.setattr(bucket, "mesh_bucket", interrupted)

    return arrange


@pytest.fixture
def make_island(tmp_path):
    return lambda name="island", db=None, **place: Island(tmp_path / name, db, **place)


@pytest.fixture
def island(make_island):
    return make_island().ingest_all()

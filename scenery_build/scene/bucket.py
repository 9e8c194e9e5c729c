"""The `mesh` stage: one bucket's triangles, from its share of the sector's scene."""

from functools import lru_cache

from scenery_build.flatten.elevation import DemMosaic
from scenery_build.flatten.ground import BucketGround
from scenery_build.geometry.grid import Bucket
from scenery_build.mesh.bucket import mesh_bucket
from scenery_build.model.inputs import Inputs
from scenery_build.model.mesh import BucketMesh
from scenery_build.model.results import BucketSummary
from scenery_build.model.scene import BucketScene, ShapedGround
from scenery_build.scene.rim import Rim, fit_to_rim, gather_rim
from scenery_build.scene.sector import sector_scene
from scenery_build.settings.quality import Quality


class MeshSources:
    """All that one bucket's mesh depends on."""

    def __init__(self, scene: BucketScene, ground: BucketGround, rim: Rim | None, quality: Quality) -> None:
        self._scene, self._ground, self._rim, self.quality = scene, ground, rim, quality
        self.dem, self.rim_profiles = ground.dem, rim.profiles if rim else []

    def fit(self) -> tuple[BucketScene, ShapedGround]:
        """The scene and its ground, fitted to any other scenery beside them."""
        return fit_to_rim(self._scene, self._ground, self._rim) if self._rim else (self._scene, self._ground)

    def defining_values(self) -> object:
        """What is hashed in its place, since the ground holds caches too."""
        return self._scene, self.dem, self._ground.shaping, self._rim, self.quality


def gather(inputs: Inputs, bucket: Bucket) -> MeshSources:
    """All that the bucket's mesh depends on."""
    scene = inputs.result(sector_scene, inputs.sector_of(bucket))
    ground = BucketGround(_mosaic(inputs), scene.shaping, bucket.box)
    rim = gather_rim(inputs, bucket, _mosaic(inputs).heights_m)
    return MeshSources(scene.of_bucket(bucket), ground, rim, inputs.settings.quality)


def build(sources: MeshSources) -> BucketMesh:
    """Raises MissingElevationError where there is land and no DEM."""
    return mesh_bucket(*sources.fit(), sources.quality)


def summarise(mesh: BucketMesh) -> BucketSummary:
    """Return the mesh's triangles, its error in metres and what it gave up, for the run's report."""
    return BucketSummary(
        sum(len(part.triangles) for part in mesh.parts), round(mesh.error_m, 2), omissions=mesh.omissions
    )


@lru_cache(1)
def _mosaic(inputs: Inputs) -> DemMosaic:
    """A sector's buckets come one after another with the same inputs, and share DEM blocks."""
    return DemMosaic(inputs)

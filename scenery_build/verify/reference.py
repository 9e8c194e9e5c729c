"""What `verify` asks of the source data, when that is at hand."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol

from scenery_build.geometry.arrays import Floats
from scenery_build.geometry.grid import Bucket, Cell

if TYPE_CHECKING:
    from scenery_build.flatten.grids import Grids
    from scenery_build.flatten.rim_blend import RimProfile


class ReferencePosts(NamedTuple):
    """DEM posts in one bucket, as flat arrays. Longitudes lie within the bucket's box."""

    lon: Floats
    lat: Floats
    height_m: Floats  # of the shaped ground; NaN is not checked
    allowed_m: float
    dem: "Grids | None" = None  # in and around the bucket, before anything shaped it
    rim: "Sequence[RimProfile]" = ()  # where it is bent to meet other scenery


class Reference(Protocol):
    """Each worker process gets a pickled copy, and asks about the buckets of one cell before those of the next."""

    def cells(self) -> Iterable[Cell]:
        """Those in which the folder should hold tiles. Asked once, in the main process."""

    def buckets(self, cell: Cell) -> Iterable[Bucket]:
        """Those that should have a tile, in one of `cells`."""

    def posts(self, bucket: Bucket) -> ReferencePosts | None:
        """For a tile on disk that is one of `buckets`. None leaves its heights unchecked."""

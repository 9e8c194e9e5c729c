"""What the geometry stages may read. The pipeline provides it, and notes what each stage has read."""

from collections.abc import Callable, Collection, Hashable, Sequence
from typing import TYPE_CHECKING, Protocol, TypeVar

from scenery_build.geometry.grid import Box, Bucket, Cell
from scenery_build.model.air_entries import MergedAirport
from scenery_build.model.airport import Airport, Navaid
from scenery_build.model.features import Features, Layer
from scenery_build.model.rasters import Level, Sheet, Window
from scenery_build.model.sectors import Sector
from scenery_build.model.sources import SourceKind

if TYPE_CHECKING:
    from scenery_build.settings.build import BuildSettings

StageResult = TypeVar("StageResult")
Place = TypeVar("Place", Cell, Sector)


class Inputs(Hashable, Protocol):
    """Any box may reach past 180 degrees; what lies there comes back shifted to match."""

    @property
    def settings(self) -> "BuildSettings":
        """Only the fields that the stage was declared with."""

    def features(self, layers: Sequence[Layer], box: Box) -> Features:
        """Those whose bounding boxes meet the box, by layer and key."""

    def may_have(self, layers: Sequence[Layer], box: Box) -> bool:
        """Whether any has a feature in the whole degrees under the box. It asks nothing of the store."""

    def levels(self, kind: SourceKind, box: Box) -> list[Level]:
        """Those that may reach the box, the winner first."""

    def finest_per_degree(self, kind: SourceKind) -> int:
        """The most rows to a degree in any raster; a guide to the size of windows, on which no result depends."""

    def stored_blocks(self, kind: SourceKind, window: Window) -> list[Window]:
        """Where any source has samples under the window. It reads none of them, so it is quick on a large one."""

    def sheets(self, kind: SourceKind, priority: int, window: Window) -> list[Sheet]:
        """The winner first."""

    def airports(self, box: Box) -> list[Airport]:
        """Those that may reach the box, at their own longitudes."""

    def merged_airports(self, box: Box) -> list[MergedAirport]:
        """The same airports, each with its sources and with what FlightGear itself has of it."""

    def navaids(self, box: Box) -> list[Navaid]:
        """Those in the box, with their sources merged."""

    def airport_positions(self, idents: Collection[str]) -> list[tuple[str, Box]]:
        """Each record with one of these identifiers, anywhere in the world, and its position as a box."""

    def water_squares_across(self, cell: Cell) -> int:
        """Into how many rows and columns the cell is cut for its inland water: more, the more of that it holds."""

    def sector_of(self, bucket: Bucket) -> Sector:
        """The one that holds the bucket."""

    def result(self, make: Callable[["Inputs", Place], StageResult], place: Place) -> StageResult:
        """What `make` gives there: from the store if that is up to date, else made now and stored."""

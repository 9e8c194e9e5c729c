"""The project file: where the store and the scenery lie, what to build, and from which sources."""

from pathlib import Path
from typing import Annotated

import msgspec
from msgspec.structs import replace

from scenery_build.geometry.grid import WORLD, Area, Box, Quad
from scenery_build.model.sources import SourceKind
from scenery_build.runtime.flightgear import AIRPORTS_FILE, NAVAIDS_FILE
from scenery_build.settings.airports import AirportSettings
from scenery_build.settings.landcover import LandCoverSettings
from scenery_build.settings.objects import ObjectSettings
from scenery_build.settings.quality import QualityOverrides
from scenery_build.settings.sources import SourceTable, bounds_around
from scenery_build.settings.toml import path_in, read_table

PROJECT_FILE = Path("scenery.toml")


class AreaTable(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    quads: tuple[str, ...] = ()
    bounds: tuple[float, float, float, float] | None = None
    world: bool = False

    def __post_init__(self) -> None:
        self.resolved()

    def resolved(self) -> Area | None:
        """None if the table is empty. Raises ValueError for a wrong quad or bounds."""
        quads = tuple(map(Quad.named, self.quads))
        boxes = (WORLD,) if self.world else (Box.checked(*self.bounds),) if self.bounds else ()
        return Area(quads, boxes) if quads or boxes else None


class Project(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    db: Annotated[str, msgspec.Meta(min_length=1)] = "scenery.gpkg"
    out: Path = Path("scenery")
    inland: bool = False
    formats: Annotated[tuple[str, ...], msgspec.Meta(min_length=1)] | None = None  # None: the usual ones
    with_objects: bool = msgspec.field(default=True, name="objects")
    match: tuple[Path, ...] = ()  # other scenery that ours is laid over
    area_table: AreaTable = msgspec.field(default=AreaTable(), name="area")
    quality: QualityOverrides = QualityOverrides()
    landcover: LandCoverSettings = LandCoverSettings()
    airports: AirportSettings = AirportSettings()
    object_rules: ObjectSettings = ObjectSettings()
    structure_tables: tuple[Path, ...] = ()
    sources: tuple[SourceTable, ...] = msgspec.field(default=(), name="source")

    @property
    def area(self) -> Area | None:
        """None if the file names none."""
        return self.area_table.resolved()


def load_project(path: Path | None = None) -> Project:
    """With no path, scenery.toml if there is one and else the defaults. Paths come back absolute."""
    if path is None and not PROJECT_FILE.exists():
        return Project()
    path = (path or PROJECT_FILE).absolute()
    project = read_table(path, Project)
    folder = path.parent
    return replace(
        project,
        airports=replace(project.airports, sources=replace(project.airports.sources, flightgear_data=None)),
        db=project.db if "://" in project.db else str(path_in(folder, project.db)),
        out=folder / project.out,
        sources=tuple(_with_legend_beside(folder, source) for source in project.sources) + _flightgear_sources(project),
    )


def _flightgear_sources(project: Project) -> tuple[SourceTable, ...]:
    """`flightgear_data` stands for one more source, whose bounds follow the area."""
    data = project.airports.sources.flightgear_data
    if not (data and project.airports.sources.use_flightgear_data and project.sources):
        return ()
    paths = [data / AIRPORTS_FILE, *filter(Path.exists, [data / NAVAIDS_FILE])] if data.is_dir() else [data]
    return (SourceTable(kind=SourceKind.AIRPORTS, paths=tuple(paths), bounds=bounds_around(project.area)),)


def _with_legend_beside(folder: Path, source: SourceTable) -> SourceTable:
    """A legend with a suffix is a file; the built-in ones have none."""
    if source.legend and Path(source.legend).suffix:
        return replace(source, legend=str(path_in(folder, source.legend)))
    return source

"""The reader for each kind of source. Each is imported when it is needed, since their libraries are slow to load."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from scenery_build.errors import SettingsError
from scenery_build.ingest.paths import InputFile
from scenery_build.ingest.report import Notes
from scenery_build.model.sources import SourceKind
from scenery_build.runtime.code_digest import code_digest
from scenery_build.settings.sources import IngestOptions
from scenery_build.store.rows import SourceContent

Dataset = tuple[InputFile, ...]  # files that are read together as one source, which the first one names


class SourceReader(NamedTuple):
    datasets: Callable[[list[InputFile]], list[Dataset]]
    read: Callable[[Dataset, IngestOptions, Notes], Iterable[SourceContent]]
    wanted: str  # what it looks for in a folder
    table: object = None  # the rules or legend that its result depends on

    @property
    def code_digest(self) -> str:
        """Of the code and the shipped tables that decide what is stored, and not those of the other readers."""
        read = getattr(self.read, "func", self.read)  # within a partial
        modules = {self.datasets.__module__, read.__module__} - {__name__}
        return code_digest(*sorted(modules), "scenery_build.ingest.credits", "scenery_build.store.writer")


def reader_for(kind: SourceKind, options: IngestOptions, jobs: int = 1) -> SourceReader:
    """`jobs` is how many processes it may use on one file."""
    match kind:
        case SourceKind.OSM:
            from scenery_build.ingest.osm import read_osm
            from scenery_build.ingest.osm.datasets import osm_datasets
            from scenery_build.settings.rules import load_rules

            return SourceReader(osm_datasets, partial(read_osm, jobs=jobs), "OSM file", load_rules(options.rules))
        case SourceKind.COASTLINE:
            from scenery_build.ingest.coastline import coastline_datasets, read_coastline

            return SourceReader(coastline_datasets, read_coastline, "shapefile")
        case SourceKind.PATCHES:
            from scenery_build.ingest.patches import patch_datasets, read_patches

            return SourceReader(patch_datasets, read_patches, "GeoJSON or shapefile")
        case SourceKind.DEM:
            from scenery_build.ingest.raster.datasets import raster_datasets
            from scenery_build.ingest.raster.dem import read_dem

            return SourceReader(raster_datasets, read_dem, "raster")
        case SourceKind.LANDCOVER:
            from scenery_build.ingest.landcover import landcover_datasets, possible_legends, read_landcover

            return SourceReader(landcover_datasets, read_landcover, "raster or polygons", possible_legends(options))
        case SourceKind.AIRPORTS:
            from scenery_build.ingest.airports import airport_datasets, read_airports

            return SourceReader(airport_datasets, read_airports, "airport data")
        case SourceKind.MODELS:
            from scenery_build.ingest.models import model_datasets, read_models

            return SourceReader(model_datasets, read_models, "STG or CSV file")
        case SourceKind.MATCH:
            raise SettingsError("other scenery is read by `tile` and `build`. Give them --match.")

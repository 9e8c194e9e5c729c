"""Land cover files of either kind, rasters and polygons, and the legend that each is read with."""

from collections.abc import Iterable

from scenery_build.ingest.paths import InputFile
from scenery_build.ingest.raster.datasets import raster_datasets
from scenery_build.ingest.report import Notes
from scenery_build.model.features import Features
from scenery_build.model.rasters import Block
from scenery_build.settings.legends import BUILT_IN, Legend, load_legend
from scenery_build.settings.sources import IngestOptions

_POLYGON_SUFFIXES = (".shp", ".geojson", ".gpkg", ".fgb")


def landcover_datasets(files: list[InputFile]) -> list[tuple[InputFile, ...]]:
    """In a folder of rasters, a file of polygons is their index, and counts only if it is named."""
    rasters = raster_datasets(files)
    folders = {dataset[0].folder for dataset in rasters}
    return rasters + [
        (file,) for file in files if not file.named and file.suffix in _POLYGON_SUFFIXES and file.folder not in folders
    ]


def possible_legends(options: IngestOptions) -> list[Legend]:
    """Those on which a source's result can depend."""
    return [load_legend(name) for name in ((options.legend,) if options.legend else BUILT_IN)]


def read_landcover(files: tuple[InputFile, ...], options: IngestOptions, notes: Notes) -> Iterable[Block | Features]:
    """Blocks of a raster, or the polygons of a vector file."""
    # fiona and rasterio are slow to load, and an unchanged file needs neither.
    if files[0].suffix in (*_POLYGON_SUFFIXES, ".json"):
        from scenery_build.ingest.cover_polygons import read_cover_polygons
        from scenery_build.ingest.vector_files import vector_layers

        if layers := vector_layers(files[0]):
            return read_cover_polygons(files[0], layers, options, notes)
    from scenery_build.ingest.raster.landcover import read_class_raster

    return read_class_raster(files, options, notes)

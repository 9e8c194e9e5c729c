"""OpenStreetMap's roads, water, land use, buildings and whatever else the rules ask for."""

from collections.abc import Iterator

from scenery_build.errors import InputError
from scenery_build.ingest.credits import credit_for
from scenery_build.ingest.osm import geofabrik
from scenery_build.ingest.osm.extract import FORMATS, read_extract
from scenery_build.ingest.osm.tags import Classifier
from scenery_build.ingest.paths import InputFile
from scenery_build.ingest.report import Notes
from scenery_build.model.features import Features
from scenery_build.settings.rules import load_rules
from scenery_build.settings.sources import IngestOptions

_NOUNS = {"landuse": "land use areas", "river": "river areas"}


def osm_datasets(files: list[InputFile]) -> list[tuple[InputFile, ...]]:
    return [(file,) for file in files if file.named or file.suffix in FORMATS or geofabrik.is_theme(file)]


def read_osm(files: tuple[InputFile, ...], options: IngestOptions, notes: Notes) -> Iterator[Features]:
    file, classifier = files[0], Classifier(load_rules(options.rules))
    notes.credit = credit_for("osm")
    if file.suffix == ".shp":
        batches = geofabrik.read_shapefile(file, classifier, options, notes)
    elif options.crs or options.swap_axes:
        raise InputError(f"{file}: an OSM file is always in WGS 84 degrees. Leave out --crs and --swap-axes.")
    else:
        batches = read_extract(file, classifier, notes)
    for features in batches:
        if len(features):
            layer = features.layer[0]
            notes.counts[_NOUNS.get(layer, f"{layer.replace('_', ' ')}s")] += len(features)
            yield features

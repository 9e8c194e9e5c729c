"""OpenStreetMap's roads, water, land use, buildings and whatever else the rules ask for."""

from collections.abc import Iterator

from scenery_build.errors import InputError
from scenery_build.ingest.credits import credit_for
from scenery_build.ingest.osm import geofabrik
from scenery_build.ingest.osm.tags import TagClassifier
from scenery_build.ingest.paths import InputFile
from scenery_build.ingest.report import Notes
from scenery_build.model.features import Features
from scenery_build.settings.rules import load_rules
from scenery_build.settings.sources import IngestOptions
from scenery_build.store.rows import SourceContent, SpatialRows

_NOUNS = {"landuse": "land use areas", "river": "river areas"}


def read_osm(
    files: tuple[InputFile, ...], options: IngestOptions, notes: Notes, jobs: int = 1
) -> Iterator[SourceContent]:
    """Of an extract and its changes, or of a shapefile."""
    file, classifier = files[0], TagClassifier(load_rules(options.rules))
    notes.credit = credit_for("osm")
    batches: Iterator[SourceContent]
    if file.suffix == ".shp":
        if len(files) > 1:
            raise InputError(f"{files[1]} cannot be applied to a shapefile. Give the extract as a .osm.pbf.")
        batches = geofabrik.read_shapefile(file, classifier, options, notes)
    elif options.crs or options.swap_axes:
        raise InputError(f"{file}: an OSM file is always in WGS 84 degrees. Leave out --crs and --swap-axes.")
    else:
        from scenery_build.ingest.osm.extract import read_extract  # An unchanged file need not wait for osmium.

        batches = read_extract(files, classifier, notes, jobs)
    for batch in batches:
        if isinstance(batch, SpatialRows):
            notes.counts[_noun(batch.topic)] += len(batch.wkb)
        elif isinstance(batch, Features) and len(batch):
            notes.counts[_noun(batch.layer[0])] += len(batch)
        yield batch


def _noun(layer: str) -> str:
    return _NOUNS.get(layer, f"{layer.replace('_', ' ')}s")

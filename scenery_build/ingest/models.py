"""A maker's own models, and FlightGear's shared ones, placed in bulk from STG files and tables."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from xxhash import xxh3_64

from scenery_build.errors import InputError
from scenery_build.formats import stg
from scenery_build.formats.model_files import SIMULATOR_FOLDERS, normal_path, read_model_files
from scenery_build.formats.model_lists import ListedModel, stg_models, table_models
from scenery_build.formats.scenery_roots import OBJECTS, TERRAIN
from scenery_build.geometry.grid import Bucket, wrapped_lon
from scenery_build.ingest.paths import InputFile
from scenery_build.ingest.placed_models import ModelPlacing, model_features
from scenery_build.ingest.report import Notes
from scenery_build.model.features import Features
from scenery_build.runtime.files import write_atomically
from scenery_build.settings.sources import IngestOptions

_LIST_SUFFIXES = (".stg", ".csv", ".tsv")


def model_datasets(files: list[InputFile]) -> list[tuple[InputFile, ...]]:
    """Return each list with the files of its models, so that a changed texture counts as a changed source."""
    datasets = []
    for file in files:
        if file.named or file.suffix in _LIST_SUFFIXES:
            needed: set[Path] = set()
            with suppress(InputError):  # reading it will tell
                for path in filter(None, {_own_file(model, file) for model in _listed_models(file)}):
                    needed.update(read_model_files(path, [_root_of(file)]).contents)
            datasets.append((file, *map(InputFile, sorted(needed))))
    return datasets


def read_models(files: tuple[InputFile, ...], options: IngestOptions, notes: Notes) -> Iterator[Features]:
    """Yield the placings and the models' files. Raises InputError for a wrong line, or for a file that is missing."""
    with TemporaryDirectory(prefix="scenery-build-") as temporary:
        # The models are laid out as in a scenery, and then stored as any other scenery's are.
        root, placed = Path(temporary), []
        copy = cache(lambda path, folder: _copy_model(path, _root_of(files[0]), root, folder))
        for model in _listed_models(files[0]):
            bucket, verb, name = Bucket.at(model.lon, model.lat), model.verb or stg.SHARED, model.name
            if path := _own_file(model, files[0]):
                verb, name = stg.STATIC, copy(path, bucket.objects_folder)
            height = (0.0, False) if options.on_ground and model.above_sea else (model.height_m, model.above_sea)
            where = wrapped_lon(model.lon), model.lat, *height, model.angles
            placed.append(ModelPlacing(verb, name, *where, bucket, root / bucket.objects_folder, (root,)))
        yield from model_features(placed, notes)


def _listed_models(file: InputFile) -> list[ListedModel]:
    if file.members:
        raise InputError(f"{file} lies in an archive. Unpack that, so that its models' files can be found.")
    with file.open() as stream:
        if file.suffix == ".stg":
            return list(stg_models(stream.read(stg.MAX_STG_BYTES + 1), str(file)))
        return list(table_models(stream, str(file)))


def _root_of(file: InputFile) -> Path:
    """Return the scenery folder that a list lies in, or else its own folder."""
    folders = normal_path(file.path).parents
    return folders[3] if len(folders) > 3 and folders[2].name in (OBJECTS, TERRAIN) else folders[0]


def _own_file(model: ListedModel, listing: InputFile) -> Path | None:
    """Return the maker's file; None for a sign, or for one of FlightGear's shared models."""
    if model.verb == stg.SIGN:
        return None
    paths = (normal_path(folder / model.name) for folder in (listing.path.parent, _root_of(listing)))
    if found := next(filter(os.path.isfile, paths), None):
        return found
    is_shared = model.verb != stg.STATIC and model.name.startswith(SIMULATOR_FOLDERS)
    if not is_shared or stg.BREAKS_A_FIELD.search(model.name) or ".." in model.name.split("/"):
        raise InputError(
            f"{model.where}: {model.name} is missing. A model's path counts from the list's folder, "
            "and that of one of FlightGear's shared models begins with Models/."
        )
    return None


def _copy_model(model: Path, source_root: Path, root: Path, folder: str) -> str:
    """Copy a model with its files to a folder named for their content, and return its path from `root / folder`."""
    contents = read_model_files(model, [source_root]).require_whole()
    common, digest = Path(os.path.commonpath([path.parent for path in contents])), xxh3_64()
    copies = {path.relative_to(common): content for path, content in contents.items()}
    # No other file names the first, so that one can be renamed.
    first = model.relative_to(common)
    first = first.with_name(stg.BREAKS_A_FIELD.sub("_", first.name))
    if stg.BREAKS_A_FIELD.search(first.as_posix()):
        raise InputError(f"FlightGear cannot load {model}, as {first.parent} has a space or '#'. Rename that folder.")
    copies[first] = contents[model]
    for path, content in sorted(copies.items()):
        digest.update(os.fsencode(path) + content)
    own_folder = Path(f"{first.stem}-{digest.hexdigest()[:8]}")
    for path, content in copies.items():
        write_atomically(root / folder / own_folder / path, content)
    for path, content in contents.items():
        # A file may also be named from the scenery's root.
        if path.is_relative_to(source_root) and path.relative_to(source_root).as_posix().startswith(SIMULATOR_FOLDERS):
            write_atomically(root / path.relative_to(source_root), content)
    return (own_folder / first).as_posix()

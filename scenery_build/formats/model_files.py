"""The files that make up one of FlightGear's models: an XML file names geometry, which names textures."""

import os
import re
from collections.abc import Container, Iterator, Sequence
from pathlib import Path, PureWindowsPath
from typing import NamedTuple
from xml.etree import ElementTree

from scenery_build.errors import InputError
from scenery_build.formats.limited import read_limited

MAX_FILE_BYTES = 256 << 20
MAX_FILES = 2_000  # of one model

_AC_TEXTURE = re.compile(rb'^[ \t]*texture[ \t]+(?:"([^"\r\n]*)"|(\S+))', re.MULTILINE)
_GLTF_URI = re.compile(rb'"uri"\s*:\s*"(?!data:)([^"]+)"')
_OBJ_MATERIALS = re.compile(rb"^[ \t]*(?:mtllib|map_\w+)[ \t]+(?:.*[ \t])?(\S+)[ \t\r]*$", re.MULTILINE)
_XML_FILE_TAGS = frozenset({"path", "texture", "image"})
# A name in one of these may be FlightGear's own file, which every pilot has.
SIMULATOR_FOLDERS = ("Models/", "Textures/", "Effects/", "Aircraft/", "AI/", "Sounds/", "Fonts/", "Shaders/")


class ModelFiles(NamedTuple):
    """A model's files, and those that it names in vain."""

    contents: dict[Path, bytes]  # by absolute path; the model itself comes first
    missing: list[tuple[Path, str]]  # the file that names what is not there, and the name

    def require_whole(self, supplied: Container[str] = ()) -> dict[Path, bytes]:
        """Return the contents. Raises InputError for a missing file, unless the caller supplies one of its name."""
        for path, name in self.missing:
            if name not in supplied:
                raise InputError(f"{path} names {name}, which is missing. Put it there, or take the name out.")
        return self.contents


def read_model_files(model: Path, roots: Sequence[Path] = ()) -> ModelFiles:
    """Return a model and every file that it names, directly or through others.

    A name counts from the file that gives it, or else from one of the scenery `roots`. One in FlightGear's own folders
    that is found in neither way is left to the simulator. Raises InputError for a file that cannot be read.
    """
    files, waiting = ModelFiles({}, []), [normal_path(model)]
    while waiting:
        if (path := waiting.pop()) in files.contents:
            continue
        if len(files.contents) >= MAX_FILES:
            raise InputError(f"{model} is over the limit of {MAX_FILES:,} files for one model. Split it.")
        files.contents[path] = read_limited(path, MAX_FILE_BYTES)
        for name, is_needed in dict.fromkeys(_named_files(path, files.contents[path])):
            places = (normal_path(folder / name) for folder in (path.parent, *roots))
            if found := next(filter(Path.is_file, places), None):
                waiting.append(found)
            elif is_needed and not name.lstrip("/").startswith(SIMULATOR_FOLDERS):
                files.missing.append((path, name))
    return files


def normal_path(path: Path) -> Path:
    """Return it without `..`. Links are kept, since the simulator goes by names."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def _named_files(path: Path, content: bytes) -> Iterator[tuple[str, bool]]:
    """Yield each name, and whether it must be a file."""
    match path.suffix.lower():
        case ".xml" | ".eff":
            yield from _named_in_xml(path, content)
        case ".ac":
            for name in (os.fsdecode(quoted or bare) for quoted, bare in _AC_TEXTURE.findall(content)):
                # Modelling programs leave their own folders in the name, and the loader then looks beside the model.
                is_as_named = not PureWindowsPath(name).anchor and (path.parent / name).is_file()
                if name:
                    yield (
                        name if is_as_named or name.startswith("Textures/osm2city/") else PureWindowsPath(name).name,
                        True,
                    )
        case ".gltf":
            yield from ((os.fsdecode(uri).replace("%20", " "), True) for uri in _GLTF_URI.findall(content))
        case ".obj" | ".mtl":
            yield from ((os.fsdecode(name), True) for name in _OBJ_MATERIALS.findall(content))


def _named_in_xml(path: Path, content: bytes) -> Iterator[tuple[str, bool]]:
    try:
        root = ElementTree.fromstring(content)
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(f"{path} is not valid XML: {error}. Mend it; FlightGear cannot load it either.") from None
    textures = (root.findtext("texture-path") or "").strip()
    for element in root.iter():
        name = (element.text or "").strip().replace("\\", "/")
        if included := element.get("include"):
            yield included, True
        if element.tag == "inherits-from":
            yield f"{name}.eff", False
        elif element.tag in _XML_FILE_TAGS and Path(name).suffix:
            in_textures = f"{textures}/{name}"
            yield in_textures if textures and (path.parent / in_textures).is_file() else name, True

"""Reads TOML into typed structs, and says exactly which setting is wrong."""

import difflib
import os
import tomllib
from collections.abc import Callable, Iterator
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin

import msgspec

from scenery_build.errors import SettingsError

MAX_FILE_BYTES = 16 * 2**20

Table = TypeVar("Table")
_Convert = Callable[[Any, Any], Any]


def read_table(path: Path, shape: type[Table]) -> Table:
    """`shape` is any type that msgspec converts to. Each `Path` in it is taken relative to the file."""

    def path_beside(_kind: type, value: object) -> Path:
        if not isinstance(value, str) or not value or "\0" in value:
            raise TypeError("Expected a path in quotes")
        return path_in(path.parent, value)

    def convert(value: Any, kind: Any) -> Any:
        return msgspec.convert(value, kind, str_keys=True, dec_hook=path_beside)

    content = _parsed(path)
    try:
        table: Table = convert(content, shape)
    except msgspec.ValidationError as error:
        raise SettingsError(f"{path}: {_fault(content, shape, '', error, convert)}") from None
    return table


def path_in(folder: Path, name: str) -> Path:
    """A user's path, counted from the folder unless it is absolute or starts at a home folder with ~."""
    return folder / os.path.expanduser(name)  # noqa: PTH111 - pathlib's raises for a name such as ~old.tif


def _parsed(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
        if len(content) > MAX_FILE_BYTES:
            raise SettingsError(f"{path} is over {MAX_FILE_BYTES >> 20} MiB, too large for a settings file.")
        return tomllib.loads(content.decode("utf-8-sig"))
    except OSError as error:
        raise SettingsError(f"cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise SettingsError(f"{path}, line {line}: this is not UTF-8 text. Save the file as UTF-8.") from None
    except RecursionError:
        raise SettingsError(f"{path} is nested too deeply to be a settings file.") from None
    except ValueError as error:
        hint = " Write a Windows path with / or in 'single quotes'." if b"\\" in content else ""
        raise SettingsError(f"{path} is not valid TOML: {error}.{hint}") from None


def _fault(value: Any, kind: Any, place: str, error: msgspec.ValidationError, convert: _Convert) -> str:
    """Descends to the innermost wrong value, since msgspec's own message leaves out the keys of a mapping."""
    kind = _bare(kind)
    if _is_struct(kind) and isinstance(value, dict):
        known = [field.encode_name for field in msgspec.structs.fields(kind)]
        for key in value:
            if key not in known and kind.__struct_config__.forbid_unknown_fields:
                return f"unknown setting `{_dotted(place, key)}`. {_suggestion(key, known)}"
    for inner_place, inner, inner_kind in _members(value, kind, place):
        try:
            convert(inner, inner_kind)
        except msgspec.ValidationError as inner_error:
            return _fault(inner, inner_kind, inner_place, inner_error, convert)
    if choices := _choices(kind):
        return f"`{place}` cannot be {value!r}. {_suggestion(str(value), choices)}"
    problem = str(error).replace("Object missing required field", "Add the setting").replace("`object`", "`table`")
    return f"`{place}`: {problem}" if place else problem


def _members(value: Any, kind: Any, place: str) -> Iterator[tuple[str, Any, Any]]:
    origin, arguments = get_origin(kind), get_args(kind)
    if _is_struct(kind) and isinstance(value, dict):
        for field in msgspec.structs.fields(kind):
            if field.encode_name in value:
                yield _dotted(place, field.encode_name), value[field.encode_name], field.type
    elif origin is dict and isinstance(value, dict):
        for key, member in value.items():
            yield _dotted(place, key), member, arguments[1]
    elif isinstance(value, list) and (origin is list or (origin is tuple and arguments[-1] is ...)):
        for number, member in enumerate(value, 1):
            yield f"{place}[{number}]", member, arguments[0]


def _bare(kind: Any) -> Any:
    """The type without its constraints, and without None, which TOML cannot spell."""
    if get_origin(kind) is Annotated:
        return _bare(get_args(kind)[0])
    if get_origin(kind) in (Union, UnionType):
        options = [option for option in get_args(kind) if option is not NoneType]
        return _bare(options[0]) if len(options) == 1 else kind
    return kind


def _is_struct(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, msgspec.Struct)


def _choices(kind: Any) -> list[str]:
    if get_origin(kind) is Literal:
        return [str(choice) for choice in get_args(kind)]
    return [str(member.value) for member in getattr(kind, "__members__", {}).values()]


def _dotted(place: str, key: str) -> str:
    return f"{place}.{key}" if place else key


def _suggestion(given: str, known: list[str]) -> str:
    nearest = difflib.get_close_matches(given.lower(), known, 1)
    return f"Did you mean `{nearest[0]}`?" if nearest else f"The choices are {', '.join(known)}."

"""Keeps a password that is given in the wrong place out of every message, by never letting it in."""

import re
from collections.abc import Collection

# Users paste passwords unescaped, so one runs to the last @, or to the end.
_IN_LOGIN = re.compile(r"((?:^[\w+=-]+://|\bpostgres[\w+]*:/*)[^:/\s]*:).*@", re.IGNORECASE | re.DOTALL)
_IN_PARAMETER = re.compile(r"(password\s*=).*", re.IGNORECASE | re.DOTALL)


def without_stray_passwords(arguments: list[str], commands: Collection[str]) -> list[str]:
    """The same arguments with stars for each password, except in the `--db` that comes before the command."""
    kept, is_global = [], True
    for before, argument in zip(["", *arguments], arguments, strict=False):
        if is_global and (before == "--db" or argument.startswith("--db=")):
            kept.append(argument)
            continue
        is_global &= argument not in commands or before == "--config"
        kept.append(_IN_PARAMETER.sub(r"\1***", _IN_LOGIN.sub(r"\1***@", argument)))
    return kept

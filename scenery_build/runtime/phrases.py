"""Wording that several messages share."""

from collections.abc import Sequence


def first_few(names: Sequence[str], most: int, separator: str = ", ") -> str:
    """Return up to `most` of the names, and a count of the rest: "a, b and 3 more"."""
    return separator.join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")

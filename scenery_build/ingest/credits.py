"""The credit that a download's licence asks for, where its name tells what it is."""

import functools
import re

from scenery_build.runtime.files import shipped
from scenery_build.settings.toml import read_table


def credit_for(name: str) -> str:
    """Of a file name; "" if it is not a known one."""
    return next((credit for pattern, credit in _credits().items() if re.search(pattern, name, re.IGNORECASE)), "")


@functools.cache
def _credits() -> dict[str, str]:
    return read_table(shipped("configs/credits.toml"), dict[str, str])

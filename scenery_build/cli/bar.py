"""Progress on stderr, for work that reports how many of its tasks are done."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import click

from scenery_build.runtime.progress import Advance

_STEPS = 1000
_LINE_EVERY_S = 30


@contextmanager
def progress_bar(label: str, *, quiet: bool) -> Iterator[Advance]:
    """A terminal gets a bar, and a log a line now and then."""
    in_log = not (quiet or sys.stderr.isatty())
    last_line = time.monotonic()
    with click.progressbar(length=_STEPS, label=label, file=sys.stderr, hidden=quiet or in_log) as bar:

        def show(done: int, total: int) -> None:
            nonlocal last_line
            bar.update(_STEPS * done // total - bar.pos)
            if in_log and time.monotonic() - last_line > _LINE_EVERY_S:
                click.echo(f"{label}: {done / total:.0%}", err=True)
                last_line = time.monotonic()

        yield show

"""How long work reports its progress."""

from collections.abc import Callable
from contextlib import AbstractContextManager

# Is told how much is done, and of how much.
Advance = Callable[[int, int], None]
# Opens a report under a label.
Progress = Callable[[str], AbstractContextManager[Advance]]

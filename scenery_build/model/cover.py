"""Land cover as outlines, before its sources are laid over one another."""

from dataclasses import dataclass

from scenery_build.geometry.arrays import Floats, Ints


@dataclass(frozen=True)
class Cover:
    """The outlines of one source. Where its own regions overlap, the later material shows."""

    source: str  # its entry in the settings' order
    segments: Floats  # (n, 4) degrees
    sides: Ints  # (n, 2): the materials on the left and right, by number; -1 for none
    materials: list[str]
    points_before: int = 0  # that it had in the sector before it was simplified

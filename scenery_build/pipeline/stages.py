"""Every stage, declared once. Code is named and not imported, since a run with nothing to do needs none of it."""

import importlib
from collections.abc import Callable
from functools import cache
from types import ModuleType
from typing import Any, NamedTuple

_imported = cache(importlib.import_module)


class StoredStage(NamedTuple):
    """Works on a cell or a sector, and its result, of the type that the function declares, is stored."""

    name: str
    function_path: str  # module:function
    settings: tuple[str, ...]  # the fields of BuildSettings that it may read
    kept_at_hand: int = 1  # results in a worker's memory

    @property
    def module_name(self) -> str:
        """In full."""
        return f"scenery_build.{self.function_path.partition(':')[0]}"

    @property
    def function(self) -> Callable[..., Any]:
        """Imports it at the first call."""
        found: Callable[..., Any] = getattr(_imported(self.module_name), self.function_path.partition(":")[2])
        return found


class BucketStage(NamedTuple):
    """Works on one bucket, and its result goes to the writers.

    Its module has `gather(inputs, bucket)`, which returns all that the result depends on, or None if there is nothing
    to make; `build(gathered, *needed results)`; and perhaps `summarise(result)`, which returns a BucketSummary.
    """

    name: str
    module_path: str
    settings: tuple[str, ...]
    needs: tuple[str, ...] = ()  # earlier bucket stages

    @property
    def module_name(self) -> str:
        """In full."""
        return f"scenery_build.{self.module_path}"

    @property
    def module(self) -> ModuleType:
        """Imports it at the first call."""
        return _imported(self.module_name)


STORED_STAGES = {
    stage.name: stage
    for stage in (
        # Neighbours read one another's shores and water. The other results are large, and serve one sector.
        StoredStage("shores", "simplify.shores:shores", ("quality", "inland"), kept_at_hand=128),
        StoredStage("outlines", "simplify.outlines:outlines", ("quality", "inland", "landcover")),
        StoredStage("seas", "flatten.seas:sea_levels", ("quality", "inland"), kept_at_hand=128),
        StoredStage("water", "flatten.inland_water:inland_water", ("quality", "inland"), kept_at_hand=64),
        StoredStage("lakes", "flatten.lakes:border_bodies", ("quality", "inland"), kept_at_hand=512),
        StoredStage(
            "scene", "scene.sector:sector_scene", ("quality", "inland", "landcover", "airports", "structure_tables")
        ),
    )
}
BUCKET_STAGES = {
    stage.name: stage
    for stage in (
        BucketStage("mesh", "scene.bucket", ("quality", "inland")),
        BucketStage("paths", "scene.map_lines", ()),
        BucketStage("line_lists", "scene.line_lists", ()),
        BucketStage(
            "objects",
            "objects.stage",
            ("with_objects", "object_rules", "airports", "structure_tables", "inland"),
            needs=("mesh",),
        ),
    )
}


def stage_of(function: Callable[..., Any]) -> StoredStage:
    """The stored stage that was declared with this function."""
    path = f"{function.__module__.partition('.')[2]}:{function.__name__}"
    for stage in STORED_STAGES.values():
        if stage.function_path == path:
            return stage
    raise LookupError(f"{path} is not declared in {__name__}")

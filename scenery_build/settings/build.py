"""The settings on which scenery depends."""

from pathlib import Path
from typing import Any

import msgspec

from scenery_build.settings.airports import AirportSettings
from scenery_build.settings.landcover import LandCoverSettings
from scenery_build.settings.objects import ObjectSettings
from scenery_build.settings.project import Project
from scenery_build.settings.quality import Quality


class BuildSettings(msgspec.Struct, frozen=True):
    """Each field is the project file's of the same name, unless the command line says otherwise."""

    quality: Quality
    inland: bool
    with_objects: bool
    landcover: LandCoverSettings
    airports: AirportSettings
    object_rules: ObjectSettings
    structure_tables: tuple[Path, ...]

    @classmethod
    def of(cls, project: Project, **given: Any) -> "BuildSettings":
        """The project's settings, with those that are given in their place."""
        values: dict[str, Any] = {name: getattr(project, name) for name in cls.__struct_fields__}
        values["quality"] = project.quality.resolved()
        return cls(**values | given)

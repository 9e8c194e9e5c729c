"""What the global options mean to a command."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from scenery_build.settings import Project
    from scenery_build.store import Store


@dataclass
class Context:
    db: str | None
    config: Path | None
    quiet: bool

    @cached_property
    def project(self) -> "Project":
        """The project file, or the defaults if there is none. Raises SettingsError."""
        from scenery_build.settings import load_project

        return load_project(self.config)

    def has_store(self) -> bool:
        """Whether the user named one, or the default one exists."""
        return bool(self.db) or "://" in self.project.db or Path(self.project.db).exists()

    def open_store(self, *, create: bool = False, read_only: bool = False) -> "Store":
        """The store, open until the command ends."""
        from scenery_build.store import open_store

        store = open_store(self.db or self.project.db, create=create, read_only=read_only)
        return click.get_current_context().with_resource(store)


pass_context = click.make_pass_decorator(Context)

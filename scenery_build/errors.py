"""Errors by where the fault lies. Each message names the file, the place and the remedy."""


class SceneryError(Exception):
    """A fault that the user can mend. The command line prints it and exits 1."""


class InputError(SceneryError):
    """A source file or a compiled file is missing, damaged or of the wrong kind."""


class SettingsError(SceneryError):
    """The project file or a table in it holds an unknown or impossible setting."""


class StoreError(SceneryError):
    """The store cannot be opened or written, or lacks what a stage needs."""


class StoreChangedError(StoreError):
    """A source was ingested or removed while a run was reading the store."""


class OutputError(SceneryError):
    """The output folder cannot be written."""


class MissingElevationError(StoreError):
    """There is land here and no DEM."""

    def __init__(self, lon: float, lat: float) -> None:
        super().__init__(lon, lat)
        self.lon, self.lat = lon, lat

    def __str__(self) -> str:
        return f"there is land but no DEM at {self.lon:.4f} {self.lat:.4f}. Ingest a DEM that covers it."


class WorkerError(SceneryError):
    """A worker process died."""


def raise_any_interrupt(error: BaseException | None) -> None:
    """Ctrl-C within a kernel or an import comes out as the cause of another error."""
    while error:
        if isinstance(error, KeyboardInterrupt):
            raise KeyboardInterrupt
        error = error.__cause__ or error.__context__

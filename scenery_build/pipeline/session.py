"""A worker's connection to the store for one run, and what it keeps at hand between tasks."""

import os
import threading
from collections import OrderedDict, defaultdict
from typing import Any

from scenery_build.errors import SceneryError
from scenery_build.geometry.grid import Cell
from scenery_build.model.sectors import Sector
from scenery_build.model.sources import SourceKind
from scenery_build.pipeline.blocks import BlockCache
from scenery_build.pipeline.job import Job, program_fingerprint
from scenery_build.pipeline.stamps import Coverage, Stamp
from scenery_build.store import open_store

_current = threading.local()


class Session:
    def __init__(self, job: Job) -> None:
        if job.program != program_fingerprint():
            raise SceneryError("a worker runs another version of scenery-build. Install the same one everywhere.")
        self.job, self.pid, self.store = job, os.getpid(), open_store(job.address)
        self.coverage = Coverage(self.store.coverage())
        kinds, sources = (SourceKind.DEM, SourceKind.LANDCOVER), self.store.sources()
        self.lattices = {kind: self.store.lattices(kind) for kind in kinds}
        self.priorities = {kind: {source.priority for source in sources if source.kind == kind} for kind in kinds}
        self.pieces: dict[str, OrderedDict[Cell | Sector, tuple[Any, Stamp]]] = defaultdict(OrderedDict)
        self.builder: object = None
        self.blocks = BlockCache(self.store)


def session_of(job: Job) -> Session:
    session: Session | None = getattr(_current, "session", None)
    if session is None or session.job.run != job.run or session.pid != os.getpid():
        end_session()
        session = _current.session = Session(job)
    return session


def end_session() -> None:
    """A connection inherited through a fork is the parent's to close."""
    session: Session | None = getattr(_current, "session", None)
    if session and session.pid == os.getpid():
        session.store.close()
    _current.session = None

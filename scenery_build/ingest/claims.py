"""Who asked for each source, so that a project can drop its own and leave those of others."""

import logging
from collections.abc import Iterable
from pathlib import Path

from scenery_build.ingest.names import place_tag
from scenery_build.ingest.report import IngestReport
from scenery_build.model.sources import SourceKind
from scenery_build.store import Store

_BY_HAND = "ingest"

_log = logging.getLogger(__name__)


def claim_by_hand(store: Store, report: IngestReport) -> None:
    """What a user ingests stays until that user removes it."""
    held = {source for source, claimants in store.claims().items() if _BY_HAND in claimants}
    if added := {(outcome.kind, outcome.name) for outcome in report.outcomes} - held:
        store.set_claims(_BY_HAND, held | added)


def settle_project(store: Store, project_file: Path, reports: Iterable[IngestReport]) -> None:
    """Removes the sources that only this project asked for, and that it no longer names."""
    project, claims = place_tag(project_file, store.address), store.claims()
    held = {source for source, claimants in claims.items() if project in claimants}
    named = set()
    for report in reports:
        named |= {(outcome.kind, outcome.name) for outcome in report.outcomes}
        if report.failures:  # a file that is missing or damaged is still wanted, and its last good edition stays
            named |= {(kind, name) for kind, name in held if kind == report.kind}
    for kind, name in sorted(held - named):
        if claims[kind, name] == {project}:
            store.remove(kind, name)
            _log.info("Removed the %s source %s, which the project no longer names.", kind, name)
    if named != held:
        store.set_claims(project, named)
    for source in store.sources():
        if (source.kind, source.name) not in named and source.kind != SourceKind.MATCH:
            _log.warning("The %s source %s is in the store from elsewhere, and is used too.", source.kind, source.name)

"""The `status` command."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import click

from scenery_build.cli.context import Context, pass_context
from scenery_build.cli.options import json_option
from scenery_build.geometry.grid import Cell
from scenery_build.runtime.phrases import first_few

if TYPE_CHECKING:
    from scenery_build.store.summary import StoreSummary

_MAX_LISTED = 12
_RASTER_NAMES = {"dem": "elevation", "landcover": "land cover"}


@click.command()
@json_option
@pass_context
def status(context: Context, as_json: bool) -> None:
    """Show what the store holds and covers, and the objects in the scenery folder.

    Long lists are cut short, except in JSON.

    \b
    Example:
      scenery-build --db oahu.gpkg status
    """
    from scenery_build.store.summary import summarise_store

    store = context.open_store(read_only=True)
    summary = summarise_store(store)
    objects, repairs = _objects_in(context.project.out)
    if as_json:
        click.echo(
            json.dumps(
                {"store": str(store), **_as_json(summary), "objects": objects, "object_repairs": repairs}, indent=2
            )
        )
    else:
        lines = (
            *_source_lines(summary),
            *_cover_lines(summary),
            *_object_lines(objects, repairs),
            *_upgrade_lines(summary),
        )
        click.echo("\n".join([f"Store: {click.format_filename(str(store))}", *lines]))


def _objects_in(out: Path) -> tuple[dict[str, int], dict[str, int]]:
    """The folder's objects by kind, and their repairs by code."""
    from scenery_build.outputs.object_counts import recorded_objects
    from scenery_build.outputs.record import recorded_quads

    objects: Counter[str] = Counter()
    repairs: Counter[str] = Counter()
    for summary in recorded_objects(out, recorded_quads(out)).values():
        objects.update(summary.counts)
        repairs.update(repair.code for repair in summary.repairs)
    return dict(sorted(objects.items())), dict(sorted(repairs.items()))


def _object_lines(objects: dict[str, int], repairs: dict[str, int]) -> Iterator[str]:
    if objects or repairs:
        yield "\nObjects in the scenery folder"
    yield from (f"  {count:11,} {name}" for name, count in objects.items())
    if repairs:
        yield f"  Mended or left out: {', '.join(f'{count:,} {code}' for code, count in repairs.items())}"


def _source_lines(summary: "StoreSummary") -> Iterator[str]:
    yield "\nSources" if summary.sources else "It is empty. Add data with `scenery-build ingest`."
    for kind, group in groupby(summary.sources, lambda pair: pair[0].kind):
        sources = list(group)
        for source, rows in sources[:_MAX_LISTED]:
            facts = [f"{count:,} {'blocks' if topic in _RASTER_NAMES else topic}" for topic, count in rows.items()]
            facts += [f"priority {source.priority}"] if source.priority else []
            yield f"  {kind:10} {source.name}: {', '.join(facts) or 'nothing'}"
        if len(sources) > _MAX_LISTED:
            yield f"  {kind:10} and {len(sources) - _MAX_LISTED:,} more"


def _cover_lines(summary: "StoreSummary") -> Iterator[str]:
    if summary.covered:
        yield "\nCoverage, in one-degree cells and their quads"
    for topic, cells in summary.covered.items():
        yield f"  {topic:13} {len(cells):6,} in {_listed(_quad_names(cells))}"
    for topic, cells in summary.land_without.items():
        if cells:
            yield f"\nLand with no {_RASTER_NAMES[topic]}: {_listed(_names(cells))}"


def _upgrade_lines(summary: "StoreSummary") -> Iterator[str]:
    from scenery_build.store.summary import GAINS

    if summary.to_ingest_again:
        yield "\nStored by 0.1.0. These still build; ingest them again, as `build` does by itself, to gain:"
    for kind, sources in groupby(summary.to_ingest_again, lambda source: source.kind):
        yield f"  {kind:10} {GAINS[kind]}: {_listed([source.name for source in sources])}"


def _listed(names: Sequence[str]) -> str:
    return first_few(names, _MAX_LISTED, " ")


def _names(cells: list[Cell]) -> list[str]:
    return [cell.name for cell in cells]


def _quad_names(cells: list[Cell]) -> list[str]:
    return [quad.name for quad in sorted({cell.quad for cell in cells})]


def _as_json(summary: "StoreSummary") -> dict[str, object]:
    return {
        "sources": [
            {
                "kind": source.kind,
                "name": source.name,
                "priority": source.priority,
                "credit": source.credit,
                "rows": rows,
            }
            for source, rows in summary.sources
        ],
        "ingest_again": [{"kind": source.kind, "name": source.name} for source in summary.to_ingest_again],
        "coverage": {
            topic: {"quads": _quad_names(cells), "cells": _names(cells)} for topic, cells in summary.covered.items()
        },
        "land_without": {topic: _names(cells) for topic, cells in summary.land_without.items()},
    }

"""The `fetch` command."""

import re
import shlex
from functools import partial
from pathlib import Path

import click

from scenery_build.cli.bar import progress_bar
from scenery_build.cli.context import Context, pass_context
from scenery_build.cli.options import area_options
from scenery_build.errors import InputError
from scenery_build.geometry.grid import Area

_MAX_FAILURES_SHOWN = 10


def _extracts(_context: click.Context, _option: click.Parameter, names: tuple[str, ...]) -> tuple[str, ...]:
    for name in names:
        if not re.fullmatch(r"[a-z0-9_-]+(/[a-z0-9_-]+)*", name.lower()):
            raise click.BadParameter(f"{name!r} is not an extract's name, such as north-america/us/hawaii")
    return tuple(name.lower() for name in names)


@click.command()
@area_options
@click.option(
    "--extract",
    "extracts",
    multiple=True,
    metavar="NAME",
    callback=_extracts,
    help="A Geofabrik extract for roads and water, such as europe/andorra. Repeatable.",
)
@click.option(
    "--cache",
    type=click.Path(file_okay=False, path_type=Path),
    envvar="SCENERY_CACHE",
    help="Where the files go. [default: $SCENERY_CACHE, or downloads beside the project file]",
)
@click.option("--providers", "table", type=click.Path(path_type=Path), help="Your own table of address patterns.")
@click.option("--skip", multiple=True, metavar="NAME", help="Leave out a provider or a kind of data. Repeatable.")
@click.option("--refresh", is_flag=True, help="Ask the servers for newer editions of what is cached.")
@click.option("--retries", type=click.IntRange(min=0), default=4, show_default=True, help="For each file.")
@click.option("--dry-run", is_flag=True, help="List the addresses, and download nothing.")
@pass_context
def fetch(
    context: Context,
    area: Area | None,
    extracts: tuple[str, ...],
    cache: Path | None,
    table: Path | None,
    skip: tuple[str, ...],
    refresh: bool,
    retries: int,
    dry_run: bool,
) -> None:
    """Download public data for an area, and write its project file.

    Run it again to resume. An existing project file is never replaced.

    \b
    Example:
      scenery-build fetch --bounds -158.3 21.2 -157.6 21.75 --extract north-america/us/hawaii
    """
    import requests

    from scenery_build.fetch.cache import shown_url
    from scenery_build.fetch.download import Downloader
    from scenery_build.fetch.providers import load_providers
    from scenery_build.fetch.run import fetch_all, names_all, write_project
    from scenery_build.settings.project import PROJECT_FILE

    project = context.config or PROJECT_FILE
    area = area or (context.project.area if project.exists() else None)
    if area is None:
        raise click.UsageError("Give an area: --quad, --bounds or --world.")
    known = load_providers(table)
    if unknown := set(skip) - {*known, *(provider.kind for provider in known.values())}:
        raise click.BadParameter(f"{min(unknown)!r} is none of {', '.join(known)} or their kinds", param_hint="--skip")
    providers = {name: provider for name, provider in known.items() if not {name, provider.kind} & set(skip)}
    if dry_run:
        wanted = (urls[0] for provider in providers.values() for urls in provider.wanted(area, extracts))
        click.echo("\n".join(map(shown_url, wanted)))
        return

    with requests.Session() as session:
        progress = partial(progress_bar, quiet=context.quiet)
        downloader = Downloader(session, retries=retries, refresh=refresh, progress=progress)
        fetched = fetch_all(providers, area, extracts, cache or project.parent / "downloads", downloader)
    for item in fetched:
        counts = {"ready": len(item.paths), "absent (sea)": item.absent_tiles, "failed": len(item.failures)}
        told = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
        click.echo(f"{item.name}: {told or 'left out; name what you need with --extract'}")
    if failures := [failure for item in fetched for failure in item.failures]:
        raise InputError("\n".join([*failures[:_MAX_FAILURES_SHOWN], "Run the same command again to resume."]))
    is_current = project.exists() and names_all(context.project, area, fetched)
    written = project if is_current else write_project(project, area, fetched)
    command = shlex.join(["scenery-build", *([] if written == PROJECT_FILE else ["--config", str(written)]), "build"])
    kept = "" if written == project else f", leaving {project} as it was"
    outcome = f"for {project}" if is_current else f"and wrote {written}{kept}"
    click.echo(f"Downloaded {downloader.received_bytes / 1e6:,.1f} MB {outcome}. Next: {command}")

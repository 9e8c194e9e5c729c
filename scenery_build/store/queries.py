"""The statements that read a store. Each is built on first use and kept, so that it is compiled once."""

from functools import cache, cached_property

from sqlalchemy import ColumnElement, Executable, Table, bindparam, func, literal_column, select

from scenery_build.model.layers import Layer
from scenery_build.store.columns import RECORD_COLUMNS, SOURCE_COLUMNS
from scenery_build.store.database import Database

_RECORD_COLUMNS = ("fid", *RECORD_COLUMNS)


class StoreQueries:
    def __init__(self, database: Database) -> None:
        self._near_box = database.near_box
        self._schema = database.schema
        self.features = cache(self._features)
        self.blocks = cache(self._blocks)
        self.block_places = cache(self._block_places)
        self.records_near = cache(self._records_near)
        self.records_named = cache(self._records_named)

    @cached_property
    def sources(self) -> Executable:
        """Each source's id and columns."""
        return select(literal_column("*")).select_from(self._schema.source)  # an unmigrated store has fewer columns

    @cached_property
    def revision(self) -> Executable:
        """The counter of changes to the sources."""
        return select(self._schema.version.c.revision)

    @cached_property
    def footprints(self) -> Executable:
        """The topic, packed degrees and source's id of each."""
        return select(*self._schema.footprint.c["topic", "degrees", "source_id"])

    @cached_property
    def claims(self) -> Executable:
        """The source's kind and name, and the claimant, of each."""
        return select(self._schema.claim)

    @cached_property
    def footprints_of_topic(self) -> Executable:
        """The lattice and packed degrees of each footprint of the parameter `topic`."""
        return select(*self._schema.footprint.c["lattice", "degrees"]).filter_by(topic=bindparam("topic"))

    @cached_property
    def holdings(self) -> Executable:
        """Each source's kind and name, with a topic and its number of rows."""
        source, footprint = self._schema.source, self._schema.footprint
        group = (source.c.kind, source.c.name, footprint.c.topic)
        counted = select(*group, func.sum(footprint.c.row_count)).group_by(*group)
        return counted.where(source.c.id == footprint.c.source_id)

    @cached_property
    def result(self) -> Executable:
        """The stamp and payload of one stored result, by the parameters `stage`, `west` and `south`."""
        key: dict[str, object] = {name: bindparam(name) for name in ("stage", "west", "south")}
        return select(*self._schema.result.c["stamp", "payload"]).filter_by(**key)

    @cached_property
    def stamps(self) -> Executable:
        """The west, south and stamp of each stored result of the parameter `stage`."""
        return select(*self._schema.result.c["west", "south", "stamp"]).filter_by(stage=bindparam("stage"))

    def _features(self, layer: str) -> Executable:
        table = self._schema.spatial(layer)
        columns = table.c[("key", "geom", *Layer(layer).attributes)]
        return select(*columns).where(self._near_box(table), ~table.c.duplicate)

    def _blocks(self, kind: str) -> Executable:
        table = self._schema.rasters[kind]
        return self._with_source(table, ("first_column", "first_row", "filled", "rast"), *self._in_ranges(table))

    def _block_places(self, kind: str) -> Executable:
        table = self._schema.rasters[kind]
        return select(table.c.first_column, table.c.first_row).where(*self._in_ranges(table))

    def _in_ranges(self, table: Table) -> tuple[ColumnElement[bool], ...]:
        return (
            table.c.lattice == bindparam("lattice"),
            # Naming each row lets the index skip to the columns, where a range would scan a band around the globe.
            table.c.first_row.in_(bindparam("rows", expanding=True)),
            table.c.first_column >= bindparam("start"),
            table.c.first_column < bindparam("stop"),
        )

    def _records_near(self, topic: str) -> Executable:
        table = self._schema.spatial(topic)
        return self._with_source(table, _RECORD_COLUMNS, self._near_box(table))

    def _records_named(self, topic: str) -> Executable:
        table = self._schema.spatial(topic)
        return self._with_source(table, _RECORD_COLUMNS, table.c.ident.in_(bindparam("idents", expanding=True)))

    def _with_source(self, table: Table, columns: tuple[str, ...], *conditions: ColumnElement[bool]) -> Executable:
        source = self._schema.source
        joined = table.outerjoin(source, source.c.id == table.c.source_id)  # outer, so that it is looked up last
        return select(*table.c[columns], *source.c[SOURCE_COLUMNS]).select_from(joined).where(*conditions)

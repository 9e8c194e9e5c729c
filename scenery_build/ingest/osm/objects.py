"""The nodes, ways and relations of a PBF's blocks as columns, with no Python object for each.

pyosmium hands over one object at a time, which takes many times as long. The fields are those of osmformat.proto.
"""

from collections.abc import Collection, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from scenery_build.geometry.arrays import Array, Bools, Ints, offsets_of, row_of_each
from scenery_build.ingest.osm.protobuf import Messages, PackedNumbers, signed
from scenery_build.ingest.osm.tags import Tags, TagTable

UNITS_PER_DEGREE = 10**7
NOWHERE = 2**31 - 1  # osmium's longitude and latitude for what has no position

_STRING_TABLE, _GROUP, _GRANULARITY, _LAT_OFFSET, _LON_OFFSET = 1, 2, 17, 19, 20  # in a block
_NODE, _DENSE_NODES, _WAY, _RELATION = 1, 2, 3, 4  # in a group
_ID, _KEYS, _VALUES, _INFO = 1, 2, 3, 4  # in any object
_DENSE_INFO, _NODE_LAT, _NODE_LON, _DENSE_TAGS = 5, 8, 9, 10
_REFS, _WAY_LAT, _WAY_LON = 8, 9, 10
_ROLES, _MEMBER_IDS, _MEMBER_TYPES = 8, 9, 10
_STRING = _VERSION = _WAY_MEMBER = 1
_NANODEGREES_PER_UNIT = 100


class OsmNodes(NamedTuple):
    ids: Ints
    versions: Ints  # 0 if the file has none
    tags: TagTable
    positions: Ints  # (n, 2), in UNITS_PER_DEGREE


class OsmRelations(NamedTuple):
    ids: Ints
    versions: Ints
    tags: TagTable
    offsets: Ints  # of each one's ways
    way_ids: Ints
    is_inner: Bools

    def member_ways(self, row: int) -> list[tuple[int, bool]]:
        """Of one relation: each way's id, and whether its role is inner."""
        own = slice(self.offsets[row], self.offsets[row + 1])
        return list(zip(self.way_ids[own].tolist(), self.is_inner[own].tolist(), strict=True))


class _TagPairs(NamedTuple):
    """Keys and values are places in their block's strings."""

    owner: Ints  # rising
    block: Ints
    key: Ints
    value: Ints


class OsmBlocks:
    """Their objects come with the name and the tags of these `keys`; but none whose id is in `deleted`, by its type.

    Reading a damaged block raises ValueError or IndexError.
    """

    def __init__(self, blocks: Messages, keys: Collection[str], deleted: Mapping[str, list[int]]) -> None:
        self._blocks, self._keys, self._deleted = blocks, keys, deleted
        self._groups, self._block_of_group = blocks.repeated(_GROUP)
        self._kind_of_group = self._groups.first_field()

    @property
    def have_ways(self) -> bool:
        """Without reading any."""
        return _WAY in self._kind_of_group

    def nodes(self) -> list[OsmNodes]:
        """Of each of the two forms in which they are stored, if there are any."""
        forms = ((_DENSE_NODES, self._dense_nodes), (_NODE, self._plain_nodes))
        found = [read(*self._objects(kind)) for kind, read in forms if kind in self._kind_of_group]
        for nodes in found:
            nodes.positions[np.isin(nodes.ids, self._deleted.get("node", []))] = NOWHERE
        return found

    def ways(self) -> "OsmWays":
        """Their nodes are read later."""
        ways, block = self._living(_WAY, "way")
        return OsmWays(ways.scalar(_ID), _versions(ways), self._tags(ways, block), ways, block, self)

    def relations(self) -> OsmRelations | None:
        """None if there are none."""
        if _RELATION not in self._kind_of_group:
            return None
        relations, block = self._living(_RELATION, "relation")
        ids, roles, types = _parallel(relations, _MEMBER_IDS, _ROLES, _MEMBER_TYPES)
        is_way = types.values == _WAY_MEMBER
        role = self._string_places(block[row_of_each(ids.offsets)], roles.values)[is_way]
        members = offsets_of(is_way.astype(np.int64))[ids.offsets], ids.summed()[is_way], self._are(role, ["inner"])
        return OsmRelations(relations.scalar(_ID), _versions(relations), self._tags(relations, block), *members)

    def positions(self, block: Ints, counts: Ints, lon: Ints, lat: Ints) -> Ints:
        """In UNITS_PER_DEGREE, from a block's own units. Each `block` holds for so many of them."""
        step = self._blocks.scalar(_GRANULARITY, _NANODEGREES_PER_UNIT)[block]
        positions = np.empty((len(lon), 2), np.int32)
        for axis, (values, field) in enumerate(((lon, _LON_OFFSET), (lat, _LAT_OFFSET))):
            offset = self._blocks.scalar(field)[block]
            if offset.any() or (step != _NANODEGREES_PER_UNIT).any():
                nanodegrees = offset.repeat(counts) + step.repeat(counts) * values
                values = np.sign(nanodegrees) * (abs(nanodegrees) // _NANODEGREES_PER_UNIT)  # toward 0, as osmium does
            positions[:, axis] = values.clip(-NOWHERE, NOWHERE)
        return positions

    def _objects(self, kind: int) -> tuple[Messages, Ints]:
        """With the block of each."""
        is_chosen = self._kind_of_group == kind
        objects, group = self._groups.take(is_chosen).repeated(kind)
        return objects, self._block_of_group[is_chosen][group]

    def _living(self, kind: int, name: str) -> tuple[Messages, Ints]:
        objects, block = self._objects(kind)
        if name not in self._deleted:
            return objects, block
        is_kept = ~np.isin(objects.scalar(_ID), self._deleted[name])
        return objects.take(is_kept), block[is_kept]

    def _plain_nodes(self, nodes: Messages, block: Ints) -> OsmNodes:
        ids, lon, lat = (signed(nodes.scalar(field)) for field in (_ID, _NODE_LON, _NODE_LAT))
        positions = self.positions(block, np.ones_like(block), lon, lat)
        return OsmNodes(ids, _versions(nodes), self._tags(nodes, block), positions)

    def _dense_nodes(self, runs: Messages, block: Ints) -> OsmNodes:
        ids, lon, lat = _parallel(runs, _ID, _NODE_LON, _NODE_LAT)
        counts, given = np.diff(ids.offsets), runs.part(_DENSE_INFO).part(_VERSION).numbers()
        versions = np.zeros(len(ids.values), np.int64)
        versions[(np.diff(given.offsets) > 0).repeat(counts)] = given.values.clip(0)
        pairs = _dense_pairs(runs.part(_DENSE_TAGS).numbers(), ids.offsets, block)
        positions = self.positions(block, counts, lon.summed(), lat.summed())
        return OsmNodes(ids.summed(), versions, self._table(pairs, len(versions)), positions)

    def _tags(self, objects: Messages, block: Ints) -> TagTable:
        keys, values = _parallel(objects, _KEYS, _VALUES)
        owner = row_of_each(keys.offsets)
        return self._table(_TagPairs(owner, block[owner], keys.values, values.values), len(objects))

    def _table(self, pairs: _TagPairs, count: int) -> TagTable:
        key, value = (self._string_places(pairs.block, places) for places in (pairs.key, pairs.value))
        names, is_name, is_asked = np.full(count, "", object), self._are(key, ["name"]), self._are(key, self._keys)
        names[pairs.owner[is_name]] = self._texts(value[is_name])
        # Each tag becomes one number, and an object's tags a string of bytes, by which those alike are found.
        distinct, numbers = np.unique(key[is_asked] << 32 | value[is_asked], return_inverse=True)
        tags = list(zip(self._texts(distinct >> 32), self._texts(distinct & 2**32 - 1), strict=True))
        owner = pairs.owner[is_asked]
        starts = np.flatnonzero(np.diff(owner, prepend=-1))
        ends = np.append(starts, len(owner)) * 4
        own = Messages(numbers.astype(np.int32).tobytes(), ends[:-1], ends[1:]).contents()

        def parse(text: bytes) -> Tags:
            return tuple(map(tags.__getitem__, memoryview(text).cast("i")))

        tagged, rows = TagTable.of([b"", *own], [], parse), np.zeros(count, np.int64)
        rows[owner[starts]] = tagged.row[1:]
        return TagTable(tagged.distinct, rows, names)

    @cached_property
    def _strings(self) -> tuple[Messages, Ints]:
        """Those of all the blocks, and where each block's start."""
        strings, block = self._blocks.part(_STRING_TABLE).repeated(_STRING)
        return strings, np.searchsorted(block, np.arange(len(self._blocks) + 1))

    def _string_places(self, block: Ints, places: Ints) -> Ints:
        offsets = self._strings[1]
        if not ((places >= 0) & (places < np.diff(offsets)[block])).all():
            raise ValueError("a block of it names a text that it lacks")
        return np.asarray(offsets[block] + places)

    def _texts(self, places: Ints) -> Array:
        return np.array([text.decode(errors="replace") for text in self._strings[0].take(places).contents()], object)

    def _are(self, places: Ints, texts: Collection[str]) -> Bools:
        """Whether each string is among these."""
        is_wanted = np.zeros(len(self._strings[0]), bool)
        is_wanted[places] = True
        used = np.flatnonzero(is_wanted)
        is_wanted[used] = [text in texts for text in self._texts(used)]
        return is_wanted[places]


class OsmWays(NamedTuple):
    ids: Ints
    versions: Ints
    tags: TagTable
    messages: Messages
    block: Ints
    blocks: OsmBlocks

    def nodes(self, wanted: Bools) -> tuple[Ints, Ints, Ints]:
        """The offsets, ids and positions of their nodes; NOWHERE unless the way has it. Those not wanted get none."""
        refs, lon, lat = (self.messages.part(field).only(wanted).numbers() for field in (_REFS, _WAY_LON, _WAY_LAT))
        positions = np.full((len(refs.values), 2), NOWHERE, np.int32)
        if len(lon.values):
            counts = np.diff(lon.offsets)
            own = self.blocks.positions(self.block, counts, lon.summed(), lat.summed())
            positions[(counts > 0).repeat(np.diff(refs.offsets))] = own
        return refs.offsets, refs.summed(), positions


def _versions(objects: Messages) -> Ints:
    return objects.part(_INFO).scalar(_VERSION).clip(0)


def _parallel(objects: Messages, *fields: int) -> list[PackedNumbers]:
    """Packed fields that must be of one length in each object."""
    columns = [objects.part(field).numbers() for field in fields]
    if not all(np.array_equal(column.offsets, columns[0].offsets) for column in columns):
        raise ValueError("an object in it is incomplete")
    return columns


def _dense_pairs(stream: PackedNumbers, node_offsets: Ints, block: Ints) -> _TagPairs:
    """The stream has each node's keys and values in turn, and then a 0. A run of nodes with no tags may have none."""
    zeros = np.flatnonzero(stream.values == 0)
    ends = zeros[np.diff(zeros, prepend=-1) % 2 == 1]  # any other follows a key, and is an empty value
    is_tag = np.ones(len(stream.values), bool)
    is_tag[ends] = False
    keys = np.flatnonzero(is_tag)[::2]
    run = np.searchsorted(stream.offsets, keys, "right") - 1
    owner = np.searchsorted(ends, keys) + (node_offsets - np.searchsorted(ends, stream.offsets))[run]
    return _TagPairs(owner, block[run], stream.values[keys], stream.values[keys + 1])

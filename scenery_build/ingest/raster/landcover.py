"""Land cover files: their classes, checked against a legend."""

import itertools
import re
from collections.abc import Iterator

import numpy as np

from scenery_build.errors import InputError
from scenery_build.geometry.arrays import Array
from scenery_build.ingest.credits import credit_for
from scenery_build.ingest.paths import InputFile
from scenery_build.ingest.raster.blocks import block_origins, sampler_of
from scenery_build.ingest.raster.class_names import class_names
from scenery_build.ingest.raster.files import open_raster
from scenery_build.ingest.raster.pixels import Pixels, Quantity, projection_of
from scenery_build.ingest.report import Notes
from scenery_build.model.mesh import WATER
from scenery_build.model.rasters import NO_CLASS, Block
from scenery_build.settings.legends import BUILT_IN, DEFAULT, MAX_CLASS, Legend, legend_implied_by, load_legend
from scenery_build.settings.sources import IngestOptions

# WorldCover's own spacing.
FINEST_PER_DEGREE = 12_000
_UNKNOWN = NO_CLASS - 1
_BLOCKS_SURVEYED = 256
_VALUES_NAMED, _NAMES_LISTED = 12, 60
_NAMES_WATER = re.compile(r"\b(water|lakes?|wasser|eaux?|agua)\b", re.IGNORECASE)


def read_class_raster(files: tuple[InputFile, ...], options: IngestOptions, notes: Notes) -> Iterator[Block]:
    """Blocks of the file's own classes. The legend goes in the notes."""
    label, stated = str(files[0]), options.legend or legend_implied_by(files[0].name)
    name = stated or DEFAULT
    legend = load_legend(name)
    notes.legend = {value: material for value, material in legend.items() if material}
    notes.credit = credit_for(files[0].name) or (credit_for(name) if name.lower() in BUILT_IN else "")
    with open_raster(files[0]) as dataset:
        names = class_names(dataset)
        # The default must not pass for the file's own legend just because their numbers happen to be the same.
        if not stated and _disagree_on_water(legend, names):
            raise InputError(f"{label} has other classes than the legend {name}. {_legend_advice(names)}")
        classes = _PixelClassifier(legend, dataset.nodata)
        quantity = Quantity(classes.converted, np.uint16(NO_CLASS), np.uint16(NO_CLASS), False, FINEST_PER_DEGREE)
        pixels = Pixels(dataset, projection_of(dataset, options, label), quantity, swap_axes=options.swap_axes)
        sampler = sampler_of(pixels)
        origins = block_origins(pixels, sampler, options.kept)
        for column, row in origins:
            values = sampler.sample(column, row)
            if classes.unknown:
                # A little more of the file tells better which legend it has.
                for origin in itertools.islice(origins, _BLOCKS_SURVEYED):
                    sampler.sample(*origin)
                raise _misfit(label, name, classes, names)
            if values is not None and (count := np.count_nonzero(values != NO_CLASS)):
                notes.counts["pixels"] += int(count)
                yield Block(sampler.lattice, column, row, values)


class _PixelClassifier:
    def __init__(self, legend: Legend, no_data: float | None) -> None:
        self.unknown: set[float] = set()
        self.seen: set[float] = set()  # since the first unknown value
        self._no_data = no_data
        self._table = np.full(2**16, _UNKNOWN, np.uint16)
        for value, material in legend.items():
            self._table[value] = value if material else NO_CLASS
        if no_data is not None and 0 <= no_data <= MAX_CLASS and no_data.is_integer():
            self._table[int(no_data)] = NO_CLASS

    def converted(self, raw: Array) -> Array:
        # The sea is most of many files.
        if raw.size > 1 and raw.flat[0] == raw.flat[-1] and raw.min() == raw.max():
            return np.broadcast_to(self.converted(raw.flat[:1]), raw.shape)
        with np.errstate(invalid="ignore", over="ignore"):
            index = raw if raw.dtype == np.uint8 else raw.astype(np.uint16)
            values: Array = self._table.take(index)
            if index is not raw:
                values[index != raw] = _UNKNOWN
                values[np.isnan(raw) | (raw == self._no_data if self._no_data is not None else False)] = NO_CLASS
        is_unknown = values == _UNKNOWN
        if is_unknown.any() and len(self.unknown) < 1000:
            self.unknown.update(np.unique(raw[is_unknown]).tolist())
            self.seen.update(np.unique(raw[values != NO_CLASS]).tolist())
        return values


def _misfit(label: str, name: str, classes: _PixelClassifier, names: dict[int, str]) -> InputError:
    unknown = sorted(classes.unknown)
    values = ", ".join(f"{value:g}" for value in unknown[:_VALUES_NAMED])
    legends = {other: load_legend(other) for other in BUILT_IN}
    fitting = [other for other in BUILT_IN if classes.seen <= legends[other].keys()]
    if names:
        # Numbers alone fit many legends, so the names must bear one out.
        has_water = any(map(_NAMES_WATER.search, names.values()))
        fitting = [other for other in fitting if has_water and not _disagree_on_water(legends[other], names)]
        fitting = [other for other in fitting if len(names) > len(set(legends[other].values())) / 2]
    fitting.sort(key=lambda other: len(legends[other]))
    remedy = (
        f"Its values fit --legend {fitting[0]}"
        + (f", and less closely {' and '.join(fitting[1:])}." if fitting[1:] else ".")
        if fitting
        else _legend_advice(names)
        if names
        else "No built-in legend fits. If it is land cover, list its classes in a file and give --legend FILE."
    )
    more = " and more" if len(unknown) > _VALUES_NAMED else ""
    return InputError(f"{label} has values that are not in the legend {name}: {values}{more}. {remedy}")


def _disagree_on_water(legend: Legend, names: dict[int, str]) -> bool:
    """Whether the file calls a class water that is land in the legend, or calls only others water."""
    water = [value for value, name in names.items() if _NAMES_WATER.search(name)]
    if any(legend.get(value) and legend[value] not in WATER for value in water):
        return True
    return bool(water) and not any(value in legend for value in water)


def _legend_advice(names: dict[int, str]) -> str:
    listed = ", ".join(f"{value} {name[:40]}" for value, name in sorted(names.items())[:_NAMES_LISTED])
    return (
        f"It names its classes: {listed}{' and more' if len(names) > _NAMES_LISTED else ''}. "
        "Write a legend with a row for each, such as `5 MixedForest` or `6 Lake`, and give --legend FILE."
    )

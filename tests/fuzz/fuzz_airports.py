"""Fuzzes one reader of airport data, then merges what it accepts and reads back what is written of it.

python -m tests.fuzz.fuzz_airports FORMAT CORPUS -max_total_time=300 -rss_limit_mb=1024 -timeout=10

FORMAT is apt.dat, nav.dat, dafif or ourairports.
"""

import io
import logging
import sys
from dataclasses import dataclass
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["scenery_build.formats", "scenery_build.ingest", "scenery_build.airports"]):
    from scenery_build.errors import InputError
    from scenery_build.ingest.paths import InputFile
    from scenery_build.settings.airport_sources import SourceChoice
from tests.support import air_samples as samples

NEXT_FILE = "\f"
SEEDS = {
    "apt.dat": [samples.APT_DAT, f"1 0 0 0 X\n{samples.RUNWAY_ROW}\n1054 118305 TWR\n99"],
    "nav.dat": [samples.NAV_DAT, "1150 V\n4 40.5 -119.9 3 11030 18 27450.0 ITRN XTRN K2 09 ILS-cat-I\n99"],
    "dafif": [
        samples.FIXED_AIRPORTS,
        samples.FIXED_HELIPORTS,
        samples.fixed_navaid() + samples.fixed_navaid("D"),
        NEXT_FILE.join([samples.FIXED_AIRPORTS, samples.fixed_airport("M") + samples.fixed_runway("D")]),
        NEXT_FILE.join(samples.DAFIF_TABLES.values()),
    ],
    "ourairports": [NEXT_FILE.join(samples.OURAIRPORTS.values())],
}


@dataclass(frozen=True)
class InMemory(InputFile):
    content: bytes = b""

    def open(self):
        return io.BytesIO(self.content)


def rows_of(contents):
    return samples.rows_of([InMemory(Path(str(at)), content=content) for at, content in enumerate(contents)])


def check(content):
    try:
        rows = rows_of(content.split(NEXT_FILE.encode()))
    except InputError:
        return
    for _, record in rows:
        assert -180 <= record.lon <= 180 and -90 <= record.box.south <= record.box.north <= 90
    files = samples.navdata_of(
        rows, of={ident: SourceChoice(simulator_record=True) for ident in samples.airports_in(rows)}
    )
    for path, written in files.items():
        assert ".." not in path
        if path.endswith(".dat"):
            assert all(line.split()[0].isdigit() for line in written.splitlines()[1:] if line)


if __name__ == "__main__":
    seeds, corpus = SEEDS[sys.argv.pop(1)], Path(sys.argv[1])
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (corpus / f"seed-{number}").write_bytes(seed.encode())
    logging.disable()
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()

"""`python -m benchmarks.osm_copies OAHU OUT COPIES`: a large OSM file, of shifted and renumbered copies of Oahu."""

import re
import subprocess
import sys
from pathlib import Path

# In OPL text, where an id of seven digits starts: an object's own, a way's node or a relation's member.
_BEFORE_ID = re.compile(rb"(?:^| N| M|,)[nwr](?=\d{7}[ ,@\n])", re.MULTILINE)
_COPY_NUMBER = b"\0"
_OAHU_DEGREES_WEST = (157, 158)


def write_copies(oahu, out, copies):
    renumber = ["osmium", "renumber", "--start-id=1000000", "--output-format=opl", oahu]
    text = subprocess.run(renumber, stdout=subprocess.PIPE, check=True).stdout
    text = _BEFORE_ID.sub(lambda match: match[0] + _COPY_NUMBER, text)
    ways, relations = (text.index(b"\n" + kind + _COPY_NUMBER) + 1 for kind in (b"w", b"r"))
    partial = out.with_suffix(".partial")
    encode = ["osmium", "cat", "--input-format=opl", "--output-format=pbf", "--overwrite", "--output", partial]
    encode.append("--output-header=sorting=Type_then_ID")
    with subprocess.Popen(encode, stdin=subprocess.PIPE) as encoder:
        # Sorted as extracts are: all nodes, then ways, then relations.
        for objects in (text[:ways], text[ways:relations], text[relations:]):
            for number in range(1, copies + 1):
                copy = objects.replace(_COPY_NUMBER, b"%d" % number)
                for west in _OAHU_DEGREES_WEST:
                    copy = copy.replace(b" x-%d." % west, b" x-%d." % (west - 2 * number))
                encoder.stdin.write(copy)
    if encoder.returncode:
        raise subprocess.CalledProcessError(encoder.returncode, encode)
    partial.replace(out)


if __name__ == "__main__":
    write_copies(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))

"""Writes the scenery folder: one writer for each kind of output, and the record of what they wrote."""

# The writers that each `--format` stands for. Each is `WRITER` in the module of that name.
FORMATS = {
    "btg": ("ground", "terrain", "objects", "navdata"),
    "quad": ("quad",),
    "ws3": ("ws3", "terrain", "objects", "navdata"),
}
DEFAULT_FORMATS = ("btg", "quad")

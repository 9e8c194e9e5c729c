"""The Khronos group's own glTF validator."""

import json
import os
import shutil
import subprocess
from functools import cache
from pathlib import Path

import pytest

_VALIDATE = """
const bytes = new Uint8Array(require("fs").readFileSync(process.argv[1]));
require("gltf-validator").validateBytes(bytes).then((report) => console.log(JSON.stringify(report)));
"""


@cache
def _node_modules():
    return subprocess.check_output(["npm", "root", "-g"], text=True).strip() if shutil.which("npm") else ""


def validated(path):
    """Asserts that the file has no error or warning, and returns the validator's counts."""
    if not Path(_node_modules(), "gltf-validator").is_dir():
        pytest.skip("the Khronos validator needs `npm install -g gltf-validator`")
    command = ["node", "-e", _VALIDATE, path]
    report = json.loads(subprocess.check_output(command, env=os.environ | {"NODE_PATH": _node_modules()}))
    assert (report["issues"]["numErrors"], report["issues"]["numWarnings"]) == (0, 0), report["issues"]
    return report["info"]

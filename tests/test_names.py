"""One name stands for one thing."""

import ast
from collections import defaultdict
from pathlib import Path

import scenery_build


def test_no_two_classes_share_a_name():
    package, modules = Path(scenery_build.__file__).parent, defaultdict(list)
    for path in package.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ClassDef):
                modules[node.name].append(path.relative_to(package).as_posix())
    assert modules["Bucket"] == ["geometry/grid.py"]
    assert {name: paths for name, paths in modules.items() if len(paths) > 1} == {}

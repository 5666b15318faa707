"""Imports between subpackages point one way."""

import ast
from pathlib import Path

import push_recovery

LAYERS = [
    "robot", "policy", "simulation", "training", "importing", "nodes", "evaluation", "analysis",
    "report", "commands",
]  # fmt: skip


def test_each_subpackage_imports_only_from_those_before_it():
    root = Path(push_recovery.__file__).parent
    assert {path.parent.name for path in root.glob("*/__init__.py")} == set(LAYERS)
    for path in root.glob("*/*.py"):
        imports = (
            n for n in ast.walk(ast.parse(path.read_text())) if isinstance(n, ast.ImportFrom)
        )
        used = {
            node.module.split(".")[1]
            for node in imports
            if node.module.startswith("push_recovery.")
        }
        assert not used & set(LAYERS[LAYERS.index(path.parent.name) + 1 :]), path

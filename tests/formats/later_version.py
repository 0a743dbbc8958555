"""Cutline as a later version might be: every sentence reworded, and other defaults and constants.

`python -m tests.formats.later_version FOLDER` checks the kept projects with it, and prints what it
changed. Only the code that is loaded is altered, never a file.
"""

import ast
import json
import re
import sys
from collections import Counter
from importlib.machinery import SourceFileLoader
from pathlib import Path

import numpy as np

WORDED = re.compile(
    r"cutline\.(governance(?!\.identity)|register|releases|runs|review\.events|quality\.events"
    r"|thresholds|engine\.estimation|engine\.model)"
)
VALUES = {
    ("Grouping", "cohesion"): 0.16,
    ("Grouping", "faint"): 5.0,
    ("Grouping", "passes"): 1,
    ("Grouping", "hashes"): 4,
    ("Spec", "floor"): -9.0,
    ("Spec", "clustering"): "components",
    ("Limits", "values"): 0.001,
    ("Right", "approvals"): 2,
    ("Approved", "acknowledged"): ("something",),
    ("", "JOIN_SIDE"): 4_100,
}
changed = Counter()


class Rewriter(ast.NodeTransformer):
    def __init__(self, reword):
        self.reword, self.owner = reword, ""

    def visit_ClassDef(self, node):
        self.owner = node.name
        self.generic_visit(node)
        self.owner = ""
        return node

    def visit_Assign(self, node):
        target = node.target if isinstance(node, ast.AnnAssign) else node.targets[0]
        if (key := (self.owner, getattr(target, "id", None))) not in VALUES:
            return self.generic_visit(node)
        node.value = ast.copy_location(ast.Constant(VALUES[key]), node.value)
        changed[".".join(key)] += 1
        return node

    visit_AnnAssign = visit_Assign

    def visit_Expr(self, node):
        is_docstring = isinstance(node.value, ast.Constant)
        return node if is_docstring else self.generic_visit(node)

    def visit_Constant(self, node):
        if self.reword and isinstance(node.value, str):
            node.value, count = re.subn(r"(?<=[a-z]) (?=[a-z])", " er ", node.value)
            changed["sentences"] += bool(count)
        return node


def become_later():
    usual = SourceFileLoader.get_code

    def get_code(self, name):
        if not name.startswith("cutline."):
            return usual(self, name)
        tree = Rewriter(WORDED.match(name)).visit(ast.parse(self.get_source(name)))
        return compile(tree, self.path, "exec", dont_inherit=True)

    SourceFileLoader.get_code = get_code
    np.random.default_rng = lambda seed=None: np.random.Generator(np.random.PCG64DXSM(seed))


def check(archive, folder):
    from cutline.governance.verification import verify
    from tests.formats.support import unpack

    old = unpack(archive, folder)
    for target in (old.project, folder / "audit.jsonl", folder / "backup.zip"):
        verify(target)
    with old.open() as project:
        assert project.governance.status().state == "approved"
        changed["weighed differently"] += "differently" in project.exports.releases.rederive()
        project.exports.write("entities", folder / "again.csv")
    last = folder / old.facts["releases"][-1]["file"]
    assert (folder / "again.csv").read_bytes() == last.read_bytes()
    verify(old.project, folder / "audit.jsonl")


if __name__ == "__main__":
    become_later()
    from tests.formats.support import ARCHIVES

    for place, kept in enumerate(ARCHIVES):
        check(kept, Path(sys.argv[1]) / str(place))
    print(json.dumps(changed))

"""One meaning for each name."""

import ast
from collections import Counter
from pathlib import Path

import cutline
import cutline_app


def test_no_two_classes_share_a_name():
    files = (f for each in (cutline, cutline_app) for f in Path(each.__file__).parent.rglob("*.py"))
    trees = (ast.parse(file.read_text(encoding="utf-8")) for file in files)
    names = Counter(n.name for tree in trees for n in tree.body if isinstance(n, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []

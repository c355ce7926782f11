"""Imports run one way, in the order of the table in docs/architecture.md."""

import ast
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SOURCE = ROOT / "src" / "mtsim"
PAGE = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
FIRST_CELLS = re.findall(r"^\| (`.*?) \|", PAGE, re.MULTILINE)
ORDER = [name for cell in FIRST_CELLS for name in re.findall(r"`(\w+)/`", cell)]


def packages_imported_by(package):
    found = set()
    for path in (SOURCE / package).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom):
                found |= {f"{node.module}.{alias.name}" for alias in node.names}
    return {name.split(".")[1] for name in found if name.startswith("mtsim.")} & set(ORDER)


def test_the_table_lists_every_package():
    assert sorted(ORDER) == sorted(path.parent.name for path in SOURCE.glob("*/__init__.py"))


@pytest.mark.parametrize("package", ORDER)
def test_a_package_imports_only_those_above_it(package):
    assert packages_imported_by(package) <= set(ORDER[: ORDER.index(package) + 1])


@pytest.mark.parametrize("package", ["analysis", "report"])
def test_reading_a_run_needs_no_engine(package):
    assert packages_imported_by(package) <= {"rules", "store", "analysis", "report"}

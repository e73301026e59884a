"""This package's row of the import table."""

import ast
import sys
import unittest
from pathlib import Path

PACKAGE = Path(__file__).parent.parent
NETWORK = {"http", "socket", "ssl", "urllib"}
PROCESSES = {"multiprocessing", "subprocess"}


def forbidden_imports(path: str, source: str) -> set[str]:
    names = set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.level == 0 and node.module:
            names.add(node.module)
    allowed = sys.stdlib_module_names - PROCESSES - (set() if path.startswith("src/poly/client/") else NETWORK)
    return {name.split(".")[0] for name in names} - allowed


class Imports(unittest.TestCase):
    def test_only_the_standard_library_and_only_the_client_reaches_the_network(self) -> None:
        paths = [*PACKAGE.glob("src/**/*.py"), *PACKAGE.glob("backend/*.py")]
        self.assertGreater(len(paths), 5)
        for path in paths:
            name = path.relative_to(PACKAGE).as_posix()
            self.assertEqual(forbidden_imports(name, path.read_text("utf-8")), set(), name)

    def test_a_forbidden_import_is_found(self) -> None:
        source = "import json, requests.auth\ndef later():\n    from http import client\n    import subprocess"
        self.assertEqual(forbidden_imports("src/poly/wave/x.py", source), {"requests", "http", "subprocess"})

"""Runs a folder, and words the result."""

import os
import re
from collections import Counter
from pathlib import Path

from .read import read_scenario
from .read_json import read_json
from .run import run_scenario
from .shapes import Fields, ScenarioError
from .spelling import by_utf16, printable


class UsageError(Exception):
    pass


def _run_file(folder: Path, file: str) -> Fields:
    try:
        scenario = read_scenario(read_json(folder / os.fsdecode(file.encode())))
    except ScenarioError as error:
        return {"file": file, "status": "refused", "error": str(error)}
    run = run_scenario(scenario)
    return {
        "file": file,
        "status": "failed" if run.failures else "passed",
        "scenario": scenario.name,
        "expectations": run.expectations,
        "failures": run.failures,
        "messages": run.messages,
    }


def run_folder(path: str) -> list[Fields]:
    folder = Path(os.path.normpath(Path.cwd() / path))
    if not folder.is_dir():
        raise UsageError(f"{path} is not a folder. Name a folder of scenarios.")
    names = (os.fsencode(entry.name).decode(errors="replace") for entry in folder.iterdir())
    files = [name for name in names if re.fullmatch(r"[^.].*\.json", name, re.ASCII | re.IGNORECASE | re.DOTALL)]
    if not files:
        raise UsageError(f"{path} has no .json file. Name a folder of scenarios.")
    return [_run_file(folder, file) for file in sorted(files, key=by_utf16)]


def exit_code_of(reports: list[Fields]) -> int:
    return max(("passed", "failed", "refused").index(report["status"]) for report in reports)


def _count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def render(reports: list[Fields], color: bool) -> str:
    def red(text: str) -> str:
        return f"\x1b[1;31m{printable(text)}\x1b[0m" if color else printable(text)

    lines = []
    for report in reports:
        if report["status"] == "refused":
            lines.append(red(f"refused {report['file']}: {report['error']}."))
        for failure in report.get("failures", []):
            lines += [
                red('failed {file} ({scenario}), step {step}: "{key}" of {subject}'.format(**report, **failure)),
                printable(f"  expected {failure['expected']}"),
                printable(f"  seen     {failure['seen']}"),
            ]
    counts = Counter(report["status"] for report in reports)
    tallies = ", ".join(f"{counts[status]} {status}" for status in ("passed", "failed", "refused") if counts[status])
    judged = sum(report.get("expectations", 0) for report in reports)
    return "\n".join([*lines, f"{_count(len(reports), 'scenario')}, {_count(judged, 'expectation')}: {tallies}"])

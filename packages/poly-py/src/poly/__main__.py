"""`python3 -m poly contract DIR`, with the output and exit codes of `poly contract DIR`."""

import json
import os
import sys
from argparse import ArgumentParser
from contextlib import suppress
from typing import NoReturn

from .contract.report import UsageError, exit_code_of, render, run_folder
from .contract.spelling import printable

EXIT_FAILURE, EXIT_USAGE = 4, 64


class Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        # argparse would exit with 2, which means a refused file.
        raise UsageError(f"{message}. Usage: python3 -m poly contract DIR [--json]")


def _parser() -> Parser:
    parser = Parser(prog="python3 -m poly", allow_abbrev=False)
    summary = "Run a folder of JSON scenarios on the reactive graph"
    exits = "Exit codes: 0 passed, 1 an expectation is not met, 2 a file is refused, 4 could not run, 64 wrong usage."
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    contract = commands.add_parser("contract", help=summary, description=summary, epilog=exits, allow_abbrev=False)
    contract.add_argument("folder", metavar="DIR")
    contract.add_argument("--json", action="store_true", help="print one JSON object, with every message")
    return parser


def _wants_color() -> bool:
    forced = os.environ.get("FORCE_COLOR")
    return not os.environ.get("NO_COLOR") and (forced != "0" if forced else sys.stdout.isatty())


def _json_text(data: object) -> str:
    return "\n".join(map(printable, json.dumps(data, indent=2, ensure_ascii=False).split("\n")))


def _print(text: str) -> None:
    # UTF-8 in any locale. A reader such as `head` may leave early, and the result still decides the exit code.
    with suppress(BrokenPipeError), open(sys.stdout.fileno(), "wb", closefd=False) as stdout:
        stdout.write(f"{text}\n".encode())


def main(words: list[str]) -> int:
    try:
        given = _parser().parse_args(words)
        reports = run_folder(given.folder)
        _print(_json_text({"scenarios": reports}) if given.json else render(reports, _wants_color()))
    except (UsageError, OSError) as error:
        print(f"poly: {printable(str(error))}", file=sys.stderr)
        if "--json" in words:
            with suppress(OSError):
                _print(_json_text({"error": str(error)}))
        return EXIT_USAGE if isinstance(error, UsageError) else EXIT_FAILURE
    return exit_code_of(reports)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

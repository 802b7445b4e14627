"""Runs benchmark suites, and prints a Markdown table for each."""

import argparse
import importlib
import pkgutil
import sys
import time
from pathlib import Path

from bench import report, suites
from bench.processes import LOAD_CORE, SERVER_CORE, BenchError, pinned
from bench.results import Row
from bench.run import Run

SUITES = sorted(module.name for module in pkgutil.iter_modules(suites.__path__))


def absolute(path: str) -> Path:
    return Path(path).resolve()


def size(setting: str) -> tuple[str, int]:
    name, _, number = setting.partition("=")
    return name, int(number)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    add = parser.add_argument
    add("suites", nargs="*", metavar="SUITE", help=f"{', '.join(SUITES)}, or all (default: core)")
    add("--remark42", type=absolute, metavar="PATH", help="Remark42's binary; without it, no Remark42")
    add("--database", choices=["sqlite", "postgresql"], default="sqlite")
    add("--quick", action="store_true", help="small and short: proves that a suite works, and no more")
    add("--set", type=size, action="append", default=[], metavar="NAME=N", help="a suite's size or duration")
    add(
        "--work",
        type=absolute,
        default=Path(__file__).with_name(".work"),
        metavar="FOLDER",
        help="for peers, data and results",
    )
    arguments = parser.parse_intermixed_args()
    arguments.suites = SUITES if arguments.suites == ["all"] else arguments.suites or ["core"]
    if unknown := set(arguments.suites) - set(SUITES):
        parser.error(f"no suite named {', '.join(sorted(unknown))}; choose from {', '.join(SUITES)}")
    if arguments.remark42 and not arguments.remark42.is_file():
        parser.error(f"no such file: {arguments.remark42}")
    if SERVER_CORE == LOAD_CORE:
        parser.error("two cores are needed: one for the server and one for the load")
    return arguments


def run_suite(name: str, run: Run) -> bool:
    """Reports what the suite measured, even if it broke off. False if it did, or if any answer failed."""
    suite = importlib.import_module(f"{suites.__name__}.{name}")
    rows: list[Row] = []
    error = None
    started = time.monotonic()
    try:
        with run.cleanup, pinned(LOAD_CORE):
            for row in suite.measure(run):
                rows.append(row)
                print(f"{name}: {row.work}: {report.figure(row.value)} {row.unit}", file=sys.stderr)
    except BenchError as problem:
        error = str(problem)
        print(f"{name} broke off: {error}", file=sys.stderr)
    seconds = round(time.monotonic() - started)
    label = f"{name}-{run.database}{'-quick' if run.quick else ''}"
    conditions = {"machine": report.machine(), "sizes": run.sizes, "seconds": seconds, "error": error}
    report.save(run.work / "results" / label, rows, conditions)
    print(f"## {label}\n\n{report.machine()}; {seconds} s.\n\n{report.table(rows)}\n", flush=True)
    return error is None and not any(row.failed for row in rows)


def main() -> int:
    arguments = parse_arguments()
    options = arguments.work, arguments.database, arguments.quick, arguments.remark42, dict(arguments.set)
    sound = [run_suite(name, Run(*options)) for name in arguments.suites]
    print(f"Tables, JSON and charts are in {arguments.work / 'results'}", file=sys.stderr)
    return 0 if all(sound) else 1


if __name__ == "__main__":
    sys.exit(main())

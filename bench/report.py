"""A suite's rows as a Markdown table, as JSON and as a chart."""

import dataclasses
import json
import os
import platform
from collections.abc import Mapping, Sequence
from pathlib import Path

from bench.chart import chart
from bench.results import Row


def figure(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def machine() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    models = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return f"{next(models, platform.machine())}, {os.cpu_count()} cores, Python {platform.python_version()}"


def table_line(row: Row) -> str:
    target = row.target
    ratio = wanted = ""
    if target and target.of:
        ratio = "" if row.score is None else f"{figure(row.score)}×"
        bound = f"{target.bound:g}×"
        wanted = f"{bound} faster than" if target.kind == "faster" else f"{target.kind} {bound}"
        wanted += f" {target.of}"
    elif target:
        wanted = f"{target.kind} {target.bound:,g}"
    verdict = {True: "yes", False: "**no**", None: ""}[row.met]
    if row.failed:
        verdict += f", {row.failed:,} failed answers"
    beside = "; ".join(f"{name}: {figure(value)}" for name, value in row.beside.items())
    return f"| {row.work}, {row.unit} | {figure(row.value)} | {beside} | {ratio} | {wanted} | {verdict} |"


def table(rows: Sequence[Row]) -> str:
    head = ["| Work | Vetka | Beside | Ratio | Target | Met |", "|---|--:|---|--:|---|---|"]
    return "\n".join([*head, *map(table_line, rows)])


def save(stem: Path, rows: Sequence[Row], conditions: Mapping[str, object]) -> None:
    """Writes `stem`.md, .json and, if any row compares figures, .svg."""
    stem.parent.mkdir(parents=True, exist_ok=True)
    records = [dataclasses.asdict(row) | {"score": row.score, "met": row.met} for row in rows]
    stem.with_suffix(".json").write_text(json.dumps({**conditions, "rows": records}, indent=2) + "\n")
    stem.with_suffix(".md").write_text(table(rows) + "\n", encoding="utf-8")
    panels = {
        f"{row.work}, {row.unit}": [(n, v, figure(v)) for n, v in {"Vetka": row.value, **row.beside}.items()]
        for row in rows
        if row.beside
    }
    if panels:
        stem.with_suffix(".svg").write_text(chart(panels), encoding="utf-8")

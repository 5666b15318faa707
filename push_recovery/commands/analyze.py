"""`push-recovery analyze`."""

from pathlib import Path
from typing import Any

from push_recovery.analysis.analyze import analyze
from push_recovery.commands.report import write_report
from push_recovery.evaluation.summary import analysis_lines
from push_recovery.outputs import Kind, Output
from push_recovery.policy.model_file import Model


def run(model: str, impulse: list[float], report: Path | None, **options: Any) -> None:
    """Analyse, print the findings, and write what was asked for."""
    loaded = Model(model)
    page = Output(report, Kind.REPORT, others=[loaded.path, options["json"]]) if report else None
    results = analyze(loaded, impulse, **options)
    print("", *analysis_lines(results), sep="\n")
    if page:
        write_report([results], page)

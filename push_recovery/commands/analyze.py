"""`push-recovery analyze`."""

from pathlib import Path
from typing import Any

from push_recovery.analysis.analyze import analyze
from push_recovery.evaluation.summary import analysis_lines
from push_recovery.files import check_writable
from push_recovery.policy.model_file import Model
from push_recovery.report.page import write_report


def run(model: str, impulse: list[float], report: Path | None, **options: Any) -> None:
    """Analyse, print the findings, and write what was asked for."""
    loaded = Model(model)
    if report:
        check_writable(report, keep=[loaded.path, options["json"] or loaded.path])
    results = analyze(loaded, impulse, **options)
    print("", *analysis_lines(results), sep="\n")
    if report:
        write_report([results], report)
        print(f"Wrote {report}")

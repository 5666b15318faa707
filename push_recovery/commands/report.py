"""`push-recovery report`."""

from pathlib import Path

from push_recovery.evaluation.results import read_results
from push_recovery.files import check_writable
from push_recovery.report.page import write_report


def run(results: list[Path], out: Path) -> None:
    """Write one page on all these results."""
    evaluations = [read_results(path) for path in results]
    check_writable(out, keep=results)
    write_report(evaluations, out)
    print(f"Wrote {out}")

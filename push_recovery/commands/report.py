"""`push-recovery report`."""

from collections.abc import Sequence
from pathlib import Path

from push_recovery.evaluation.results import Results, read_results
from push_recovery.outputs import Kind, Output
from push_recovery.report.examples import replay_examples
from push_recovery.report.page import charted, render_page


def run(results: list[Path], out: Path) -> None:
    """Write one page on all these results."""
    evaluations = [read_results(path) for path in results]
    write_report(evaluations, Output(out, Kind.REPORT, others=results))


def write_report(evaluations: Sequence[Results], output: Output) -> None:
    """Replay the trials worth watching, and write the page."""
    examples = {label: replay_examples(each) for label, each in charted(evaluations).items()}
    output.write(render_page(evaluations, examples))
    print(f"Wrote {output.path}")

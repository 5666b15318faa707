"""`push-recovery report`."""

from collections.abc import Sequence
from pathlib import Path

from push_recovery.evaluation.results import Results, Trial, read_results
from push_recovery.outputs import Kind, Output
from push_recovery.report.examples import replay_examples
from push_recovery.report.page import charted, render_page


def run(results: list[Path], out: Path, trial: int | None) -> None:
    """Write one page on all these results."""
    evaluations = [read_results(path) for path in results]
    asked = None if trial is None else evaluations[0].trial(trial)
    write_report(evaluations, Output(out, Kind.REPORT, others=results), asked)


def write_report(
    evaluations: Sequence[Results], output: Output, asked: Trial | None = None
) -> None:
    """Replay the trials worth watching, and any `asked` of the first, and write the page."""
    examples = {
        label: replay_examples(each, asked if each is evaluations[0] else None)
        for label, each in charted(evaluations).items()
    }
    output.write(render_page(evaluations, examples))
    print(f"Wrote {output.path}")

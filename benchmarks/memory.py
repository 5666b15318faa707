"""Memory over a long evaluation: of this process, its workers and their nodes, as it goes on.

Usage: memory.py [TRIALS [SIMULATOR]]
"""

import math
import sys

import psutil

from push_recovery.evaluation import rating
from push_recovery.evaluation.subject import Subject
from push_recovery.evaluation.workers import Workers
from push_recovery.policy.model_file import Model

RUNGS, READINGS = 14, 8


def main(trials: str = "2000", simulator: str = "gazebo") -> None:
    """Print each process's resident memory, against its first reading."""
    subject = Subject.of(Model("valkyrie"))
    conditions, each = subject.conditions(simulator), math.ceil(int(trials) / RUNGS / 8)
    impulses = [rating.rung(conditions.mass_kg, number + 1) for number in range(RUNGS)]
    specs = [spec for impulse in impulses for spec in rating.rung_specs(impulse, each)]
    first: dict[int, int] = {}
    with Workers(subject, conditions) as pool:
        for done, _ in enumerate(pool.run(specs), 1):
            if done % (len(specs) // READINGS) == 0:
                family = [psutil.Process(), *psutil.Process().children(recursive=True)]
                sizes = {process.pid: process.memory_info().rss for process in family}
                first = first or sizes
                growth = " ".join(f"{size / first[pid]:.3f}" for pid, size in sizes.items())
                print(
                    f"{done:5} trials: {sum(sizes.values()) / 1e6:.0f} MB; each process × {growth}",
                    flush=True,
                )


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Train with one more reward term, which asks for an upright torso even while stepping."""

import argparse

import numpy as np

import push_recovery


def upright_torso(step: push_recovery.Step) -> np.ndarray:
    """Return up to 0.1 for each simulation. The built-in reward is 1 at best."""
    cosine_of_tilt = step.state.torso.rotation[:, 2, 2]
    return 0.1 * np.exp(10 * (cosine_of_tilt - 1)) * ~step.fell


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", help="a new folder for the run")
    parser.add_argument("--samples", type=float, default=3e6)
    options = parser.parse_args()
    model = push_recovery.train(
        options.out, samples=options.samples, extra_rewards={"upright_torso": upright_torso}
    )
    print(f"Wrote {model}. The new term is the column reward_upright_torso of progress.csv")

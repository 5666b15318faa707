"""Each command's wall time at a usual size and at ten times that, against a bare interpreter."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from xml.etree import ElementTree

from push_recovery.files import shipped_folder
from push_recovery.processes import python_command
from push_recovery.xml_tools import add_element


def seconds_for(command: list[str], folder: str) -> float:
    """Run a command to its end."""
    began = time.perf_counter()
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - began


def write_urdf(path: Path, copies: int) -> None:
    """Write the G1 with `copies` times as many links. The new ones are light brackets."""
    tree = ElementTree.parse(shipped_folder("urdf") / "g1.urdf")
    root, names = tree.getroot(), [link.get("name", "") for link in tree.findall("link")]
    for number, parent in enumerate(names * (copies - 1)):
        inertial = add_element(add_element(root, "link", name=f"bracket{number}"), "inertial")
        add_element(inertial, "mass", value=1e-4)
        joint = add_element(root, "joint", name=f"bolt{number}", type="fixed")
        add_element(joint, "parent", link=parent)
        add_element(joint, "child", link=f"bracket{number}")
    tree.write(path)


def main() -> None:
    """Print one line a command."""
    commands = [
        "--help",
        "inspect",
        "demo",
        "import {n}.urdf --out {n}.yaml",
        "train --config {n}.config --samples 1 --out run{n}",
        "evaluate --impulse 40 --trials {n} --simulator mujoco --json {n}.json",
        "analyze --impulse 40 --trials {n} --simulator mujoco",
        "report {n}.json --out {n}.html",
        "replay 1.json --trial 0 --gif trial.gif",
    ]
    with tempfile.TemporaryDirectory() as folder:
        for n in (1, 10):
            write_urdf(Path(folder, f"{n}.urdf"), n)
            Path(folder, f"{n}.config").write_text(f"learning: {{environments: {512 * n}}}")
        baseline = min(seconds_for([sys.executable, "-c", "import numpy"], folder) for _ in "abc")
        print(f"Python with numpy starts in {baseline:.2f} s")
        for command in commands:
            lines = dict.fromkeys(command.format(n=n) for n in (1, 10))
            usual, *large = (
                seconds_for(python_command("push_recovery.cli", *line.split()), folder)
                for line in lines
            )
            scaled = "".join(f"; ten times as much takes {each / usual:.1f} ×" for each in large)
            print(f"{command.split()[0]:9}{usual:5.2f} s, {usual / baseline:.1f} × that{scaled}")


if __name__ == "__main__":
    main()

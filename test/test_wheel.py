"""A wheel holds all that the product needs, outside the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from PIL import Image

ROOT = Path(__file__).parents[1]
SOURCES = "push_recovery config launch models resource urdf"


def test_the_demo_runs_from_an_installed_wheel(tmp_path):
    source, prefix = tmp_path / "source", tmp_path / "préfixe 1"
    for folder in SOURCES.split():
        shutil.copytree(ROOT / folder, source / folder)
    for file in ("package.xml", "setup.cfg", "setup.py", "README.md"):
        shutil.copy(ROOT / file, source)
    offline = ["--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir", "--quiet"]
    pip = [sys.executable, "-m", "pip"]
    subprocess.run([*pip, "wheel", *offline, source], cwd=tmp_path, check=True)
    shutil.rmtree(source)
    install = ["install", *offline, "--ignore-installed", "--prefix", prefix]
    subprocess.run([*pip, *install, *tmp_path.glob("*.whl")], check=True)

    (packages,) = prefix.glob("lib/*/site-packages")
    assert (packages / "push_recovery" / "report" / "page.html.jinja").exists()
    (tmp_path / "mujoco.py").write_text("raise SystemExit('a file in the working folder was run')")
    environment = os.environ | {"PYTHONPATH": f"{packages}:{os.environ.get('PYTHONPATH', '')}"}

    def run(*arguments):
        command = [prefix / "bin" / "push-recovery", *arguments]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    assert str(prefix) in run("inspect", "g1")
    assert run("demo").count(": recovered") == 4
    assert Image.open(tmp_path / "demo.png").width > 500

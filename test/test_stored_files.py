"""What users stored with earlier releases opens whole, and damaged copies of it never crash.

The files in `stored/` were written by release 0.1.0, and those in a subfolder by the release that
names it. Add to them, and never write them again.
"""

import contextlib
import copy
import functools
import json
import operator
import shutil
from pathlib import Path

import numpy as np
import onnx
import pytest
import torch
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from push_recovery import ClosedLoop, Model, UserError, load_settings, read_results, train
from push_recovery.evaluation import summary
from push_recovery.policy.model_file import METADATA_KEY
from push_recovery.records import to_plain
from push_recovery.robot.robot_file import load_robot
from push_recovery.training.run_folder import RunFolder

from support import assert_refused, cli

STORED = Path(__file__).parent / "stored"
MODEL = onnx.load(STORED / "policy.onnx")
(METADATA,) = (each for each in MODEL.metadata_props if each.key == METADATA_KEY)
DOCUMENTS = {
    "policy.onnx": json.loads(METADATA.value),
    "results.json": json.loads((STORED / "results.json").read_text()),
    "robot.yaml": yaml.safe_load((STORED / "robot.yaml").read_text()),
    "settings.yaml": yaml.safe_load((STORED / "settings.yaml").read_text()),
}
READERS = {
    "policy.onnx": Model,
    "results.json": lambda path: summary.verdict(read_results(path)),
    "robot.yaml": load_robot,
    "robot.reduced.urdf": lambda path: load_robot(path.with_name("robot.yaml")),
    "settings.yaml": load_settings,
    "checkpoint.pt": lambda path: RunFolder(path.parent).load(),
}


def contains(whole, part):
    if isinstance(part, dict):
        return all(contains(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(contains, whole, part))
    return whole == part


RELEASES = pytest.mark.parametrize(
    "stored", [STORED, *sorted(STORED.glob("*.*.*/"))], ids=lambda path: path.name
)


def flat(robot):
    """Return a robot with each joint's hardware where format 1 has it."""
    for link in robot["links"][1:]:
        link["joint"] |= link["joint"]["actuator"]
    return robot


@RELEASES
def test_a_stored_model_opens_whole_and_drives_its_robot(stored):
    model = Model(stored / "policy.onnx")
    written = json.loads(model.session.get_modelmeta().custom_metadata_map[METADATA_KEY])
    opened = to_plain(model.info)
    assert contains(opened | {"robot": flat(opened["robot"]), "format": 1}, written)
    assert ClosedLoop(model).cycle().com_position[2] > 0.3


@RELEASES
def test_stored_results_and_settings_open_whole(stored):
    results = to_plain(read_results(stored / "results.json"))
    assert contains(results | {"format": 1}, json.loads((stored / "results.json").read_text()))
    assert results["provenance"]["protocol"] == 1
    settings = yaml.safe_load((stored / "settings.yaml").read_text())
    assert contains(to_plain(load_settings(stored / "settings.yaml")), settings)


def test_settings_that_format_1_cut_or_reordered_open_as_they_were_used(tmp_path):
    saved = torch.load(STORED / "0.2.0" / "checkpoint.pt")
    settings = saved["run"]["stages"][0]["settings"]
    settings["pushes"] |= {"impulses": [500, 100], "top_level": 0.1}
    settings["randomisation"]["delay"] = 30
    torch.save(saved, tmp_path / "checkpoint.pt")
    opened = RunFolder(tmp_path).load().run.settings
    assert (opened.pushes.impulses, opened.pushes.first_level) == ((100, 500), 0.1)
    assert opened.randomisation.delay == 0.02


def test_a_checkpoint_from_a_newer_release_asks_for_an_upgrade(tmp_path):
    torch.save({"format": 99}, tmp_path / "checkpoint.pt")
    with pytest.raises(UserError, match="Upgrade"):
        RunFolder(tmp_path).load()


def test_a_stored_robot_file_is_the_robot_that_was_trained_from_it():
    now, then = (
        to_plain(each)
        for each in (load_robot(STORED / "robot.yaml"), Model(STORED / "policy.onnx").robot)
    )
    # The links of the locked joints, and the gains that hold them, were not yet kept.
    for lock in then["locked"].values():
        del lock["kp"], lock["kd"]
    assert then.pop("unwelded") is None
    assert contains(now, then)


def test_a_stored_model_is_told_how_to_run_without_welds():
    assert_refused(
        cli("evaluate", STORED / "policy.onnx", "--scenario", "hardware"), "--from MODEL"
    )


@RELEASES
def test_a_stored_checkpoint_resumes(tmp_path, stored):
    for name in ("checkpoint.pt", "settings.yaml", "policy.onnx"):
        shutil.copy(stored / name, tmp_path)
    before, after = Model(stored / "policy.onnx"), Model(train(tmp_path, samples=65, resume=True))
    assert after.info.training["samples"] == before.info.training["samples"] + 32
    observations = np.array([probe.observation for probe in before.info.probes])
    change = np.abs(after.act(observations) - before.act(observations)).max()
    # A run from another model has not yet begun to change its actor.
    assert change == 0 if before.info.training.get("parent") else 0 < change < 1


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return shutil.copytree(STORED, tmp_path_factory.mktemp("damaged") / "é è")


def read_or_refuse(path, content):
    """Anything but a result or a `UserError` that names a file fails the test."""
    path.write_bytes(content)
    try:
        READERS[path.name](path)
    except UserError as error:
        assert str(path.parent) in str(error)
        assert "\n" not in str(error)
    finally:
        shutil.copy(STORED / path.name, path)


def places(document, path=()):
    yield path
    with contextlib.suppress(TypeError):
        for key in document if isinstance(document, dict) else range(min(2, len(document))):
            if not isinstance(document, str):
                yield from places(document[key], (*path, key))


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=2)
    ),
    max_leaves=3,
)
seeded = settings(max_examples=60, derandomize=True, database=None, deadline=None)


@pytest.mark.parametrize("name", DOCUMENTS)
@seeded
@given(data=st.data())
def test_any_value_in_any_place_is_read_or_refused(folder, name, data):
    document = {"root": copy.deepcopy(DOCUMENTS[name])}
    *parents, key = data.draw(st.sampled_from([*places(document)][1:]))
    functools.reduce(operator.getitem, parents, document)[key] = data.draw(VALUES)
    content = (yaml.safe_dump if name.endswith(".yaml") else json.dumps)(document["root"]).encode()
    if name == "policy.onnx":
        METADATA.value = content
        content = MODEL.SerializeToString()
    read_or_refuse(folder / name, content)


@pytest.mark.parametrize("name", READERS)
@seeded
@given(start=st.floats(0, 1), cut=st.sampled_from([0, 1, 20, 10**6]), junk=st.binary(max_size=4))
def test_any_damage_to_the_bytes_is_read_or_refused(folder, name, start, cut, junk):
    content = (STORED / name).read_bytes()
    first = int(start * len(content))
    read_or_refuse(folder / name, content[:first] + junk + content[first + cut :])


@pytest.mark.parametrize("name", READERS)
def test_a_file_of_another_kind_a_huge_one_and_a_folder_are_refused(folder, name):
    path = folder / name
    makers = [functools.partial(shutil.copy, STORED / other) for other in READERS if other != name]
    for make in (*makers, huge, Path.mkdir):
        path.unlink()
        make(path)
        with pytest.raises(UserError):
            READERS[name](path)
    path.rmdir()
    shutil.copy(STORED / name, path)


def huge(path):
    with path.open("wb") as file:
        file.truncate(10**10)  # sparse, so it takes no room


def test_commands_refuse_a_missing_file_in_one_line(tmp_path):
    for command in ("inspect", "sim", "analyze", "replay --trial 0"):
        result = cli(*command.split(), "pas là", cwd=tmp_path)
        assert_refused(result, "pas là")
        assert len(result.stderr.splitlines()) == 1
    assert not list(tmp_path.iterdir())

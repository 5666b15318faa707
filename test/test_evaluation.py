"""`evaluate`, `replay`, `report` and `demo`, through real processes and the real nodes."""

import dataclasses
import json
import os
import shutil
import signal
from pathlib import Path
from xml.etree import ElementTree

import psutil
import pytest
from PIL import Image

import push_recovery
from push_recovery.commands.report import write_report
from push_recovery.errors import UserError
from push_recovery.evaluation import journal, rating, workers
from push_recovery.evaluation.evaluate import evaluate
from push_recovery.evaluation.journal import Journal
from push_recovery.evaluation.replay import replay
from push_recovery.evaluation.results import SECTORS, TrialSpec, read_results
from push_recovery.evaluation.subject import Subject
from push_recovery.files import shipped_folder
from push_recovery.outputs import Kind, Output
from push_recovery.policy.editing import store_rating
from push_recovery.policy.model_file import Model, StoredRating
from push_recovery.records import digest
from push_recovery.report.page import render_page
from push_recovery.robot.robot_file import load_robot

from support import assert_refused, cli, descendants, ended, start_cli, wait_until, workers_for

QUICK = ("--impulse", 200, "--trials", 1, "--simulator", "mujoco")


@pytest.fixture(scope="module")
def results_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("results") / "results.json"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(path.parent))
        assert cli("evaluate", "--impulse", 360, "--trials", 1, "--json", path).returncode == 0
    return path


def test_the_shipped_model_recovers_in_gazebo(results_file):
    results = json.loads(results_file.read_text())
    assert (results["simulator"], results["robot"], results["rating"]) == (
        "gazebo",
        "valkyrie",
        None,
    )
    assert [trial["outcome"] for trial in results["trials"]].count("recovered") >= 7
    for sector, trial in enumerate(results["trials"]):
        assert abs((trial["direction_deg"] - 45 * sector + 180) % 360 - 180) <= 22.5
        assert trial["steps"] > 0
        assert 0.5 < trial["peak_torque_ratio"] <= 1


def test_one_worker_gives_the_same_trials_as_two(results_file):
    results = read_results(results_file)
    with workers_for(Model("valkyrie"), 1) as pool:
        again = [recording.trial for recording in pool.run(results.trials[:3:-1])]
    assert again == list(results.trials[:3:-1])


def test_workers_side_by_side_open_no_more_sockets_as_they_go():
    with workers_for(Model("valkyrie"), 2) as pool:
        counts = []
        for _ in range(2):
            list(pool.run(rating.rung_specs(40, 1, range(4))))
            counts.append([child.num_fds() for child in psutil.Process().children()])
    assert counts[0] == counts[1]


def test_a_statue_falls_also_after_a_reset(statue):
    with workers_for(Model(statue), 1) as pool:
        assert [each.trial.outcome for each in pool.run(rating.rung_specs(360, 1, (0, 2, 4)))] == [
            "fell"
        ] * 3


@pytest.mark.parametrize(
    "scenario",
    [
        "estimated",
        "hardware",
        "estimated-no-foot-sensors",
        pytest.param("realtime", marks=pytest.mark.wall_clock),
    ],
)
def test_scenarios_that_change_the_graph_change_the_trial(results_file, scenario):
    nominal = read_results(results_file).trials[4]
    with workers_for(Model("valkyrie"), 1, scenario=scenario) as pool:
        (recording,) = pool.run([nominal])
    assert recording.trial.outcome == "recovered"
    assert (recording.trial.direction_deg == nominal.direction_deg) == (scenario != "hardware")
    assert recording.trial.travel_m != nominal.travel_m


def started_evaluation(tmp_path):
    process = start_cli("evaluate", *QUICK, "--json", tmp_path / "r.json")
    wait_until(lambda: any(path.stat().st_size for path in tmp_path.glob("cache/*/*/*.jsonl")))
    return process, descendants(process)


def test_an_interrupted_run_leaves_no_process_and_goes_on(tmp_path):
    process, children = started_evaluation(tmp_path)
    os.killpg(process.pid, signal.SIGINT)
    assert "Traceback" not in process.communicate()[0]
    wait_until(lambda: ended(children), seconds=10)
    assert "Going on from" in cli("evaluate", *QUICK, "--json", tmp_path / "r.json").stderr
    assert len(read_results(tmp_path / "r.json").trials) == 8
    assert not list(tmp_path.glob("cache/push_recovery/*"))


@pytest.mark.parametrize("victim", ["policy_node", "evaluation.workers", "push_recovery.cli"])
def test_a_killed_process_is_an_error_and_takes_the_rest_with_it(tmp_path, victim):
    process, children = started_evaluation(tmp_path)
    next((each for each in children if victim in " ".join(each.cmdline())), process).kill()
    output = process.communicate()[0]
    assert process.returncode != 0
    assert ("error:" in output) == (victim != "push_recovery.cli")
    assert not (tmp_path / "r.json").exists()
    wait_until(lambda: ended(children), seconds=10)


def kept_trials(conditions, request=None):
    with Journal(conditions, request) as opened:
        return list(opened.trials.values())


def test_kept_trials_serve_only_the_same_request_conditions_and_code(results_file, monkeypatch):
    results = read_results(results_file)
    conditions, trial = results.conditions, results.trials[0]
    with Journal(conditions, None) as first:
        first.add(trial)
        with pytest.raises(UserError, match="already running"):
            kept_trials(conditions)
    with Journal(conditions, [40.0]) as other:
        assert not other.trials
        other.discard()
    assert kept_trials(conditions) == [trial]
    for change in ({"protocol": 9}, {"release": "9"}, {"engine": "9"}, {"robot_digest": "0"}):
        provenance = dataclasses.replace(conditions.provenance, **change)
        assert not kept_trials(dataclasses.replace(conditions, provenance=provenance))
    monkeypatch.setattr(journal, "source_digest", lambda: "other code")
    assert not kept_trials(conditions)


def test_any_change_to_the_code_changes_its_digest(tmp_path, monkeypatch):
    copy = shutil.copytree(Path(push_recovery.__file__).parent, tmp_path / "push_recovery")
    before = journal.source_digest()
    monkeypatch.setattr(push_recovery, "__file__", str(copy / "__init__.py"))
    assert journal.source_digest() == before
    (copy / "evaluation" / "scenarios.py").write_text("")
    assert journal.source_digest() != before


def test_the_shipped_g1_recovers_in_gazebo():
    with workers_for(Model("g1")) as pool:
        trials = [each.trial for each in pool.run(rating.rung_specs(100, 1, (0, 2, 4, 6)))]
    assert [(trial.outcome, trial.steps > 0) for trial in trials] == [("recovered", True)] * 4


def test_a_hung_worker_is_an_error(monkeypatch):
    monkeypatch.setattr(workers, "TRIAL_SECONDS", 0.05)
    with (
        pytest.raises(UserError, match="hung"),
        workers_for(Model("valkyrie")) as pool,
    ):
        list(pool.run([TrialSpec(40, 0, 0)]))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--scenario", "icy"], "Valid scenarios: nominal, hardware, unitree, slippery"),
        (["--impulse", "-40"], "must be from 0"),
        (["--impulse", "nan"], "must be from 0"),
        (["--impulse", "inf"], "must be from 0"),
        (["--trials", "1000000"], "from 1 to 1000"),
        (["--trials", "0"], "from 1 to 1000"),
        (["--json", "missing/r.json"], "cannot write"),
        (["--report", "."], "it is a folder"),
        (["--json", os.devnull], "or a device"),
        (["--json", "same", "--report", "same"], "also uses"),
        (["--require", "40", "--trials", "2"], "every rung"),
        (["--height", "1"], "only for the scenario `drop`"),
    ],
)
def test_bad_arguments_are_refused_before_any_simulation(tmp_path, arguments, words):
    assert_refused(cli("evaluate", *arguments, cwd=tmp_path), words)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("required", "status"), [(80, 0), (81, 3)])
def test_the_gate_passes_only_a_model_that_holds(monkeypatch, results_file, required, status):
    from push_recovery.cli import main

    sample = read_results(results_file).trials[0]

    def run(_, specs, record):  # a policy that holds 80 N·s and no more
        for spec in specs:
            outcome = "recovered" if spec.impulse <= 80 else "fell"
            yield workers.Recording(dataclasses.replace(sample, **vars(spec), outcome=outcome))

    monkeypatch.setattr(workers.Workers, "run", run)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    monkeypatch.setattr("sys.argv", ["push-recovery", "evaluate", "--require", str(required)])
    with pytest.raises(SystemExit, match=str(status)):
        main()
    assert evaluate().rating == 80


def rated(results, value, **changes):
    return dataclasses.replace(
        results, rating=value, sector_limits=dict.fromkeys(SECTORS, value), **changes
    )


def stored_rating(results, value, **changes):
    provenance = dataclasses.replace(results.provenance, **changes)
    return StoredRating("gazebo", "nominal", value, results.seed, provenance)


def test_a_rating_is_stored_only_for_its_own_robot_and_beside_other_protocols(
    results_file, model, tmp_path
):
    path, results = shutil.copy(model.path, tmp_path), read_results(results_file)
    with pytest.raises(UserError, match="not a rating of"):
        store_rating(Model(path), stored_rating(results, 40, robot_digest="0"), results.weights)
    for value, protocol in [(40, 8), (80, 9)]:
        store_rating(Model(path), stored_rating(results, value, protocol=protocol), results.weights)
    assert [each.impulse for each in Model(path).info.ratings][-2:] == [40, 80]


def test_results_say_what_they_were_measured_with(results_file):
    provenance = json.loads(results_file.read_text())["provenance"]
    assert provenance["release"] == ElementTree.parse(shipped_folder("package.xml")).findtext(
        "version"
    )
    assert provenance["engine"].split(".")[0] in ("8", "9", "10")
    assert provenance["robot_digest"] == digest(load_robot("valkyrie"))


@pytest.mark.parametrize("change", [{"protocol": 9}, {"release": "9"}, {"robot_digest": "0"}])
def test_figures_of_different_origin_are_not_compared(results_file, change):
    results = read_results(results_file)
    provenance = dataclasses.replace(results.provenance, **change)
    pair = [rated(results, 400), rated(results, 40, simulator="mujoco", provenance=provenance)]
    page = render_page(pair, {})
    assert "not comparable" in page
    assert "a gap of" not in page


@pytest.mark.parametrize("change", ["weights", "robot"])
def test_results_of_a_replaced_shipped_model_say_how_to_replay_them(results_file, model, change):
    results = read_results(results_file)
    other_robot = dataclasses.replace(results.provenance, robot_digest="0")
    changes = {"weights": "0"} if change == "weights" else {"provenance": other_robot}
    with pytest.raises(UserError, match=r"models/valkyrie.onnx from release \d.*--model"):
        replay(dataclasses.replace(results, **changes), results.trials, model)


def test_a_stored_rating_shows_in_inspect_and_keeps_the_seed(results_file, model, tmp_path):
    path, results = shutil.copy(model.path, tmp_path), read_results(results_file)
    for value in (80, 120):
        store_rating(Model(path), stored_rating(results, value), results.weights)
    assert "120 N·s in gazebo" in cli("inspect", path).stdout
    assert 80 not in [each.impulse for each in Model(path).info.ratings]
    assert Subject.of(Model(path)).conditions().seed == results.seed


def test_a_trial_replays_exactly_into_a_gif(results_file, tmp_path, statue):
    result = cli("replay", results_file, "--trial", 2, "--gif", tmp_path / "t.gif")
    assert "360 N·s left" in result.stdout
    assert "not exactly" not in result.stdout
    assert Image.open(tmp_path / "t.gif").n_frames > 20
    assert_refused(cli("replay", results_file, "--trial", 8), "trials 0 to 7")
    assert_refused(cli("replay", results_file, "--trial", 0, "--model", statue), "not the model")


def test_a_report_opens_with_pelvis_and_torso_and_shows_directions_and_loads(results_file):
    pelvis = read_results(results_file)
    torso, other = (dataclasses.replace(pelvis, scenario=name) for name in ("torso", "delay,torso"))
    page = render_page([torso, other, pelvis], {})
    opening = page[: page.index("<h2>")]
    assert opening.count("On the pelvis") == opening.count("On the torso") == 1
    assert page.count('alt="Each trial by its push"') == 2
    assert 'alt="peak force on a foot (weights)"' in page
    assert f">{pelvis.trials[0].at_torque_limit[0]}</td>" in page


def test_a_report_stands_alone(results_file, tmp_path):
    assert cli("report", results_file, "--trial", 5, "--out", tmp_path / "r.html").returncode == 0
    page = (tmp_path / "r.html").read_text()
    assert "data:image/gif" in page
    assert "Trial 5: 360 N·s back-right" in page
    assert page.count("src=") == page.count('src="data:')


@pytest.mark.parametrize(("mujoco", "flagged"), [(440, False), (480, True)])
def test_a_report_flags_a_gap_and_keeps_names_as_text(results_file, tmp_path, mujoco, flagged):
    results = dataclasses.replace(read_results(results_file), model="<script>$^$", robot="<script>")
    slippery = dataclasses.replace(results, scenario="<script>")
    write_report(
        [rated(results, 400), rated(results, mujoco, simulator="mujoco"), slippery],
        Output(tmp_path / "r.html", Kind.REPORT),
    )
    page = (tmp_path / "r.html").read_text()
    assert "<script" not in page
    assert "&lt;script&gt;" in page
    assert ("more than 15%" in page) == flagged


@pytest.mark.parametrize(
    "content", [b"", b"[]", b"{}", b'{"format": 9}', b"\xff\x00\x01", b"[" * 10**5]
)
def test_what_is_not_a_results_file_is_refused(tmp_path, content):
    (tmp_path / "r.json").write_bytes(content)
    with pytest.raises(UserError, match=r"r\.json"):
        read_results(tmp_path / "r.json")

"""`evaluate`, `replay`, `report` and `demo`, through real processes and the real nodes."""

import dataclasses
import json
import os
import shutil
import signal

import psutil
import pytest
from PIL import Image

from push_recovery.errors import UserError
from push_recovery.evaluation import rating, workers
from push_recovery.evaluation.evaluate import conditions_for, evaluate, store_rating
from push_recovery.evaluation.journal import Journal
from push_recovery.evaluation.results import SECTORS, Ticket, read_results
from push_recovery.policy.model_file import Model
from push_recovery.report.page import write_report

from support import assert_refused, cli, descendants, ended, start_cli, wait_until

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
    with workers.Workers(conditions_for(Model("valkyrie")), 1) as pool:
        again = [recording.trial for recording in pool.run(results.trials[:3:-1])]
    assert again == list(results.trials[:3:-1])


def test_workers_side_by_side_open_no_more_sockets_as_they_go():
    with workers.Workers(conditions_for(Model("valkyrie")), 2) as pool:
        counts = []
        for _ in range(2):
            list(pool.run(rating.tickets(40, 1, range(4))))
            counts.append([child.num_fds() for child in psutil.Process().children()])
    assert counts[0] == counts[1]


def test_a_statue_falls_also_after_a_reset(statue):
    with workers.Workers(conditions_for(Model(statue)), 1) as pool:
        assert [each.trial.outcome for each in pool.run(rating.tickets(360, 1, (0, 2, 4)))] == [
            "fell"
        ] * 3


@pytest.mark.parametrize(
    "scenario",
    [
        "estimated",
        "estimated-no-foot-sensors",
        pytest.param("realtime", marks=pytest.mark.wall_clock),
    ],
)
def test_scenarios_that_change_the_graph_change_the_trial(results_file, scenario):
    nominal = read_results(results_file).trials[4]
    with workers.Workers(conditions_for(Model("valkyrie"), scenario=scenario), 1) as pool:
        (recording,) = pool.run([nominal])
    assert recording.trial.outcome == "recovered"
    assert recording.trial.direction_deg == nominal.direction_deg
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


def test_finishing_one_evaluation_keeps_anothers_trials(model, results_file):
    conditions, trial = conditions_for(Model("valkyrie")), read_results(results_file).trials[0]
    Journal(model.content, conditions, []).add(trial)
    Journal(model.content, conditions, [40.0]).discard()
    assert list(Journal(model.content, conditions, []).trials.values()) == [trial]


def test_a_hung_worker_is_an_error(monkeypatch):
    monkeypatch.setattr(workers, "TRIAL_SECONDS", 0.05)
    with (
        pytest.raises(UserError, match="hung"),
        workers.Workers(conditions_for(Model("valkyrie"))) as pool,
    ):
        list(pool.run([Ticket(40, 0, 0)]))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--scenario", "icy"], "Valid scenarios: nominal, slippery"),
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


@pytest.mark.parametrize(("required", "status"), [(80, 0), (81, 1)])
def test_the_gate_passes_only_a_model_that_holds(monkeypatch, results_file, required, status):
    from push_recovery.cli import main

    sample = read_results(results_file).trials[0]

    def run(_, tickets, record):  # a policy that holds 80 N·s and no more
        for ticket in tickets:
            outcome = "recovered" if ticket.impulse <= 80 else "fell"
            yield workers.Recording(dataclasses.replace(sample, **vars(ticket), outcome=outcome))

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


def test_a_stored_rating_shows_in_inspect_and_keeps_the_seed(results_file, model, tmp_path):
    path, results = shutil.copy(model.path, tmp_path), read_results(results_file)
    for value in (80, 120):
        store_rating(rated(results, value, model=path))
    assert "120 N·s in gazebo" in cli("inspect", path).stdout
    assert 80 not in [each.impulse for each in Model(path).info.ratings]
    assert conditions_for(Model(path)).seed == results.seed


def test_a_trial_replays_exactly_into_a_gif(results_file, tmp_path, statue):
    result = cli("replay", results_file, "--trial", 2, "--gif", tmp_path / "t.gif")
    assert "360 N·s left" in result.stdout
    assert "not exactly" not in result.stdout
    assert Image.open(tmp_path / "t.gif").n_frames > 20
    assert_refused(cli("replay", results_file, "--trial", 8), "trials 0 to 7")
    assert_refused(cli("replay", results_file, "--trial", 0, "--model", statue), "not the model")


def test_a_report_stands_alone(results_file, tmp_path):
    assert cli("report", results_file, "--out", tmp_path / "r.html").returncode == 0
    page = (tmp_path / "r.html").read_text()
    assert "data:image/gif" in page
    assert page.count("src=") == page.count('src="data:')


@pytest.mark.parametrize(("mujoco", "flagged"), [(440, False), (480, True)])
def test_a_report_flags_a_gap_and_keeps_names_as_text(results_file, tmp_path, mujoco, flagged):
    results = dataclasses.replace(read_results(results_file), model="<script>$^$", robot="<script>")
    slippery = dataclasses.replace(results, scenario="<script>")
    write_report(
        [rated(results, 400), rated(results, mujoco, simulator="mujoco"), slippery],
        tmp_path / "r.html",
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

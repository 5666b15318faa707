"""Real Gazebo and MuJoCo, against each other and against mechanics."""

import dataclasses

import numpy as np
import pytest

from push_recovery.policy.observation import TERMS, normalisation, observe
from push_recovery.robot.actuator import Servos
from push_recovery.robot.geometry import GRAVITY, Pose, rotate
from push_recovery.simulation.interface import Load, Start, World, open_simulator
from push_recovery.simulation.perturbation import Perturbation
from push_recovery.simulation.plant import Plant
from push_recovery.simulation.sensors import Imu
from push_recovery.training.physics import BatchedPhysics

ENGINES = ("gazebo", "mujoco")


@pytest.fixture(scope="module")
def plants(robot):
    return {name: Plant(open_simulator(name, World(robot, 20))) for name in ENGINES}


@pytest.fixture(params=ENGINES)
def plant(plants, request):
    return plants[request.param]


def airborne(plant, rpy=(0.0, 0.0, 0.0)):
    plant.reset(Start(Pose((0.3, -0.2, 4.0), rpy), plant.robot.stance))


def test_engines_give_the_same_com_and_observation_at_any_yaw(plants, robot):
    targets = np.clip(
        robot.stance + np.random.default_rng(0).normal(0, 0.2, 15), *robot.joint_range
    )
    observations = []
    for yaw in np.radians([0, 90, 180]):
        states = []
        for plant in plants.values():
            airborne(plant, (0.2, -0.3, yaw))
            plant.command_targets(robot.joint_names, targets, plant.now)
            plant.advance(100)
            states.append(plant.state)
        np.testing.assert_allclose(states[0].com_position, states[1].com_position, atol=2e-4)
        observations += [observe(robot, TERMS, state, targets) for state in states]
    centre, spread = normalisation(robot, TERMS)
    assert np.abs((observations[0] - centre) / spread).max() > 0.5
    assert (np.ptp(observations, axis=0) / spread).max() < 0.01


def test_a_push_gives_its_impulse_to_the_whole_mass(plant, robot):
    airborne(plant, (0.1, 0.2, 1.0))
    impulse = np.array([300.0, -200.0, 0.0])
    plant.push(Load(robot.pelvis, np.array(robot.links[0].push_point), impulse / 0.1), 0.1, 0.033)
    plant.advance(200)
    np.testing.assert_allclose(robot.mass * plant.state.com_velocity[:2], impulse[:2], rtol=0.01)


def test_engines_apply_a_load_at_the_same_point(plants, robot):
    spins = []
    for plant in plants.values():
        airborne(plant, (0.0, 0.4, 1.0))
        plant.push(
            Load(
                robot.torso,
                np.array([0.1, 0.2, 0.3]),
                np.array([300.0, 0, 0]),
                np.array([20.0, 0, 0]),
            ),
            0.1,
        )
        plant.advance(120)
        spins.append(plant.state.torso.angular_velocity)
    assert np.linalg.norm(spins[0]) > 0.5
    np.testing.assert_allclose(*spins, atol=0.02)


def test_standing_foot_forces_carry_the_weight_under_the_com(plant, robot):
    plant.reset(Start.upright(plant.world, robot.stance, yaw=2.0))
    plant.advance(600)
    state = plant.state
    forces = rotate(state.soles.rotation, state.sole_wrenches[:, :3])
    assert forces[:, 2].sum() == pytest.approx(137.29 * GRAVITY, rel=0.01)
    centre = np.average(state.pressure_centres, axis=0, weights=forces[:, 2])
    np.testing.assert_allclose(centre[:2], state.com_position[:2], atol=0.01)
    assert plant.feet_down.all()
    assert not plant.fallen


def test_a_reset_leaves_nothing_behind(plant, robot):
    def run():
        plant.reset(Start.upright(plant.world, robot.stance + 0.01))
        plant.advance(200)
        return plant.links.position

    first = run()
    for _ in range(3):
        plant.push(Load(robot.pelvis, np.zeros(3), np.array([2000.0, 900.0, 0.0])), np.inf)
        plant.advance(1007)
        assert plant.fallen
        np.testing.assert_array_equal(run(), first)
        assert not plant.fallen


def test_legs_collide_and_range_stops_hold(plant, robot):
    airborne(plant)
    lower, upper = robot.joint_range
    joints = [
        robot.joint_names.index(name) for name in ("leftHipRoll", "rightHipRoll", "torsoPitch")
    ]
    targets = robot.stance.copy()
    targets[joints] = lower[joints[0]], upper[joints[1]], upper[joints[2]] + 1
    plant.simulator.step(robot.command(targets), 500)
    left, right, waist = plant.simulator.joints().position[joints]
    assert right - left < 0.4  # their ranges would allow 0.93
    assert waist == pytest.approx(upper[joints[2]], abs=0.02)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda names, angles, now: (names[1:], angles[1:], now), "leave out torsoYaw"),
        (lambda names, angles, now: (names, angles[1:], now), "one position for each name"),
        (lambda names, angles, now: (names, [np.nan, *angles[1:]], now), "torsoYaw is not within"),
        (lambda names, angles, now: (names, [9.0, *angles[1:]], now), "torsoYaw is not within"),
        (lambda names, angles, now: (names, angles, now - 200), "stamp"),
        (lambda names, angles, now: (names, angles, now + 20), "stamp"),
    ],
)
def test_malformed_and_stale_targets_are_refused(plants, robot, change, reason):
    plant = plants["mujoco"]
    with pytest.raises(ValueError, match=reason):
        plant.command_targets(*change(robot.joint_names, robot.stance.tolist(), plant.now))


def test_expired_targets_leave_only_damping(plants, robot):
    plant = plants["mujoco"]
    airborne(plant)
    plant.command_targets(robot.joint_names, robot.stance, plant.now)
    plant.advance(220)
    assert plant.timed_out
    plant.push(Load(robot.torso, np.zeros(3), np.zeros(3), np.array([0, 0, 20.0])), 0.4)
    plant.advance(820)
    assert plant.state.joints.position[0] > 0.05  # with its spring, the waist would have come back


def airborne_batch(robot, count=1, perturbation=Perturbation(), rate=50, steps=4):
    physics = BatchedPhysics(robot, perturbation, count, rate, steps, threads=1)
    physics.place(np.arange(count), np.full(count, 4.0), np.zeros(count), robot.stance)
    return physics


@pytest.mark.parametrize(("strength", "stiffness"), [(1.0, 1.0), (0.8, 1.1)])
def test_the_trainers_actuators_give_the_servo_laws_torque(robot, strength, stiffness):
    perturbation = Perturbation(strength=strength, stiffness=stiffness)
    physics, rng = (
        airborne_batch(robot, 500, perturbation, steps=1),
        np.random.default_rng(0),
    )
    error, speed = rng.normal(0, 1, (2, 500, 15)) * np.logspace(-2, 0, 500)[:, None]
    physics.batch.bind("qvel")[:, 6:] = speed = 10 * speed
    physics.step(robot.stance + error)
    command = dataclasses.replace(robot.command(robot.stance + error), kp=stiffness * robot.kp)
    expected = Servos(perturbation.apply(robot).actuators).torque(command, robot.stance, speed)
    np.testing.assert_allclose(physics.measure()[1].joints.effort, expected, atol=1e-6)


def test_the_trainers_delay_is_a_true_delay_of_any_length(robot):
    delays = np.array([0.0, 0.005, 0.02, 0.035, 0.07])
    late = airborne_batch(robot, len(delays), Perturbation(delay=delays))
    prompt = airborne_batch(robot, len(delays), rate=200, steps=1)
    targets = np.random.default_rng(0).normal(robot.stance, 0.1, (6, 15))
    for each in targets:
        late.step(np.tile(each, (len(delays), 1)))
    by_step = np.vstack([np.repeat(targets, 4, axis=0), np.tile(robot.stance, (14, 1))])
    for step in range(24):  # before the first targets arrive, a negative index finds the stance
        prompt.step(by_step[step - np.round(delays * 200).astype(int)])
    ours, expected = (each.measure()[1].joints.position for each in (late, prompt))
    assert np.abs(np.diff(expected, axis=0)).max(axis=1).min() > 0.005
    np.testing.assert_allclose(ours, expected, atol=1e-9)


def test_a_perturbation_means_the_same_in_the_trainer_and_in_a_trial(robot):
    rng = np.random.default_rng(0)
    perturbation = Perturbation(
        payload=0.3, link_mass=rng.uniform(0.5, 1.5, 16), link_com=rng.normal(0, 0.02, (16, 3))
    )
    physics = airborne_batch(robot, 1, perturbation)
    physics.batch.forward()
    plant = Plant(open_simulator("mujoco", World(robot, 1, perturbation)))
    true = plant.state.com_position - plant.state.pelvis.position
    trained = physics.batch.bind("subtree_com")[0, 2] - (0, 0, 4)
    np.testing.assert_allclose(trained, true, atol=1e-4)
    assert np.linalg.norm(plant.state.com_position - plant.nominal_state.com_position) > 0.01


def test_the_trainer_moves_the_joints_as_gazebo_does(plants, robot):
    physics, plant = airborne_batch(robot), plants["gazebo"]
    airborne(plant)
    targets = np.clip(
        robot.stance + 3 * robot.action_scale * (-1) ** np.arange(15), *robot.joint_range
    )
    for _ in range(6):
        physics.step(targets[None])
        plant.simulator.step(robot.command(targets), 20)
    moved = plant.simulator.joints().position
    assert np.abs(moved - robot.stance).max() > 0.5
    np.testing.assert_allclose(physics.measure()[1].joints.position[0], moved, atol=0.05)


def test_an_imu_reads_in_the_worlds_reference_after_a_tilted_and_turned_start(plant):
    tilted = Pose(rpy=(0.3, -0.2, 2.0))
    airborne(plant, tilted.rpy)
    imu = Imu(0.02)
    falling = imu.read(plant.state.pelvis)
    np.testing.assert_allclose(falling.rotation, tilted.rotation, atol=1e-3)
    plant.advance(40)
    np.testing.assert_allclose(imu.read(plant.state.pelvis).acceleration, 0, atol=0.05)
    unaccelerated = imu.read(plant.state.pelvis).acceleration
    np.testing.assert_allclose(unaccelerated, GRAVITY * tilted.rotation[2], atol=0.02)

"""Every training setting, with its default. `train --config` changes any of them.

A setting that is left at None follows the recipe, which changes it along the run: see `recipe.py`.
Speeds are in units of √(g·h) and lengths in units of h, where h is the height of the standing
robot's centre of mass, so that the same settings fit robots of any size.
"""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat

from push_recovery.policy.low_pass import LowPass, state_rate
from push_recovery.policy.model_file import ControlRate
from push_recovery.policy.observation import DEFAULT_OBSERVATION, TERMS
from push_recovery.records import record

Share = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=1, le=1000)]
Schedule = tuple[PositiveFloat, PositiveFloat]
"""A value at the start of a run and at its end. In between it changes geometrically."""

OTHER_KINDS = ("torso", "shin", "long", "drop")
DEFAULT_KINDS = (*OTHER_KINDS, *["torso"] * 8)  # people shove the chest


@record
class Learning:
    """TRPO and the critic."""

    environments: Annotated[int, Field(ge=1, le=65536)] | None = None
    """The number of simulations. Under `torchrun`, it is that of each process."""
    rollout_steps: Count = 24
    actor_layers: tuple[Count, ...] = (256, 128, 64)
    critic_layers: tuple[Count, ...] = (192, 96, 48)
    activation: Literal["elu", "tanh"] = "elu"
    """With the published `tanh` in the actor, the critic has ReLU."""
    mirrored_actor: bool = True
    """Whether the actor also sees the mirror image, so that each side learns from the other."""
    privileged_critic: bool = True
    """Whether the critic also sees the coming push, and what sets its simulation apart."""
    discount: Annotated[float, Field(ge=0, lt=1)] = 0.985
    gae_lambda: Share = 0.92
    max_kl: Schedule | None = None
    noise: Schedule | None = None
    """The standard deviation of exploration, in units of the action."""
    settled_noise: Schedule = (1.0, 0.3)
    """The share of that noise left in the stance. A shaken robot cannot learn to stand still."""
    steadiness: NonNegativeFloat = 0.3
    """The weight of a penalty on the actor's output changing from step to step in the stance."""
    solver: Literal["kfac", "conjugate_gradient"] = "kfac"
    """For the natural gradient. K-FAC also fits the critic, which otherwise Adam does."""
    kfac_damping: PositiveFloat = 2e-4
    cg_steps: Count = 12
    cg_damping: PositiveFloat = 0.1
    fisher_stride: Count = 7
    """The Fisher matrix is estimated from every n-th sample."""
    critic_rate: Schedule = (2e-3, 5e-4)
    """Adam's."""
    critic_epochs: Count = 1
    critic_minibatches: Count = 8


@record
class Pushes:
    """The push curriculum. A push's size is the change of speed that it gives the whole robot."""

    impulses: tuple[NonNegativeFloat, PositiveFloat] | None = None
    """A fixed range in N·s, to draw from in place of the curriculum."""
    first_level: PositiveFloat = 0.15
    """Where every direction starts. A policy that falls there takes it lower."""
    top_level: PositiveFloat = 2.6
    survival: Annotated[float, Field(gt=0, lt=1)] | None = None
    """Each direction's level settles where this share of the pushes near it is survived."""
    level_step: NonNegativeFloat | None = None
    near_share: Share = 0.55
    """Of pushes near the level. The rest fall anywhere below it, so that it leaves no holes."""
    gentle_share: Share = 0.1
    """Of pushes too small to need a step, down to none at all."""
    no_step_size: NonNegativeFloat | None = None
    """After a push smaller than this, there is no reward while a foot moves."""
    weak_focus: NonNegativeFloat = 3.0
    """A direction is drawn in proportion to its level to the minus this power."""
    variety: Share | None = None
    """Of episodes with one of `kinds` in place of the push on the pelvis."""
    kinds: Annotated[tuple[Literal[OTHER_KINDS], ...], Field(min_length=1)] = DEFAULT_KINDS  # type: ignore[valid-type]
    """Each entry is as likely as the others, so name a kind twice for twice as many."""
    max_drop: NonNegativeFloat = 0.7
    follow_on: Share = 0.3
    """Of survivors that meet the next push as they stand, without a reset."""
    early_share: Share = 0.8
    """Of pushes that come almost at once, so that few samples go to waiting."""
    quiet_share: Share | None = None
    """Of episodes with half the exploration, and a push exactly along one of 12 directions."""
    stride_share: Share | None = None
    """Of easy recoveries that are pushed again in mid-stride, with the policy up to 0.1 s late."""
    max_seconds: PositiveFloat | None = None
    """The longest episode. Most end sooner, once the robot stands still in its stance."""


@record
class Randomisation:
    """How the simulations differ from the robot and from each other."""

    friction: tuple[PositiveFloat, PositiveFloat] = (0.7, 1.3)
    link_mass: Annotated[float, Field(ge=0, lt=1)] = 0.06
    link_com: NonNegativeFloat = 0.008
    gains: Annotated[float, Field(ge=0, lt=1)] = 0.1
    armature: Annotated[float, Field(ge=0, lt=1)] = 0.2
    """Of each rotor's inertia, where the robot file has motor figures."""
    joint_friction: tuple[NonNegativeFloat, NonNegativeFloat] = (0.1, 1.3)
    """The range of a factor on those motors' dry and viscous friction."""
    latency: tuple[NonNegativeFloat, NonNegativeFloat] | None = None
    """The range of a delay in every simulation, in s. By default, up to 0.02 with motor figures."""
    observation_noise: NonNegativeFloat = 0.03
    """In units of each value's usual spread. Each episode also has a bias of half as much."""
    hardship_share: Share = 0.3
    """Of simulations with one of the perturbations below, and slightly smaller pushes."""
    slippery: PositiveFloat = 0.45
    """The friction."""
    payload: NonNegativeFloat = 0.12
    """As a share of the robot's mass."""
    weak: Annotated[float, Field(gt=0, le=1)] = 0.78
    """The share of each torque limit that is left."""
    slope: Annotated[float, Field(ge=0, le=0.5)] = 0.105
    """In rad."""
    delay: NonNegativeFloat = 0.02
    """In s, beside the latency."""
    delay_odds: NonNegativeFloat = 2.0
    """How much more often the perturbation is the delay than any one of the four above it."""
    arm_odds: NonNegativeFloat = 2.0
    """The same for locked arms that are held elsewhere, which moves the torso's centre of mass."""


@record
class RewardWeights:
    """The weight of each reward term. `reward.py` defines them."""

    alive: float = 0.5
    pose: float = 0.4
    com_position: float = 0.5
    com_velocity: float = 0.6
    ground_force: float = 0.15
    contact: float = 0.2
    power: float = 0.1
    stance: float = 0.6
    stillness: float = 0.3
    smoothness: float = 0.05
    joint_range: float = 1.0


@record
class Settings:
    """All of a training run but its robot, seed and length."""

    control_rate: ControlRate = 50
    low_pass: LowPass | None = None
    """A filter on the observation. It goes into the model, and the node runs it too."""
    physics_steps: Count | None = None
    """MuJoCo steps from one reading of the state to the next."""
    observation: Annotated[tuple[Literal[tuple(TERMS)], ...], Field(min_length=1)] = (  # type: ignore[valid-type]
        DEFAULT_OBSERVATION
    )
    learning: Learning = Learning()
    pushes: Pushes = Pushes()
    randomisation: Randomisation = Randomisation()
    reward: RewardWeights = RewardWeights()
    gentleness: Annotated[float, Field(ge=0, le=3)] = 1.0
    """How much joint speed, landing force and turning count against strength. 0 ignores them."""
    published_reward: bool = False
    """Whether the published six terms and their constants take the place of `reward`."""

    def __post_init__(self) -> None:
        """Check that the two rates fit."""
        state_rate(self.control_rate, self.low_pass)

    @property
    def state_rate(self) -> int:
        """How often the state is read, in Hz."""
        return state_rate(self.control_rate, self.low_pass)

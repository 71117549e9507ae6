"""What a training run can be told."""

from dataclasses import dataclass, replace

from mocap2e1.learning.config import PpoConfig
from mocap2e1.terrain.classes import TerrainClass

_LARGEST_BATCH = 24_576  # samples
_PPO = PpoConfig(
    epochs=2,
    minibatches=5,
    discount=0.98,
    gae=0.85,
    target_kl=0.16,
    settling=0.5,
    critic_rate=2e-3,
    learning_rate=5e-5,
    muon=True,
    levelling=0.8,
    normalised_by=20e6,  # its drift would then move the actor more than learning can mend
    entropy=0,
    restraint=0,
)


@dataclass(frozen=True)
class PerceptionConfig:
    """The depth encoder and the estimator, which learn from the simulator's truth."""

    frames: int = 2  # of proprioception, for the estimator
    actor_frames: int = 2  # of those, for the actor
    features: int = 48  # from the depth encoder
    actor_sees_features: bool = False  # and not only the estimate
    hidden: int = 128
    recurrent: bool = True  # so that a top that has left the view is remembered
    learning_rate: float = 3e-3


@dataclass(frozen=True)
class StyleConfig:
    """The discriminator, and the reward that it gives."""

    window: int = 2  # frames that it judges at once
    scan_stride: int = 5  # it sees every this-many-th row and column of the height scan
    hidden: tuple[int, ...] = (192, 96)
    shared_head: bool = False  # one head for all classes
    learning_rate: float = 5e-4
    updates: int = 1  # gradient steps for each PPO update
    batch: int = 512  # windows of the policy's, and as many of the references'
    gradient_penalty: float = 5.0
    weight: float = 0.5  # of its reward


@dataclass(frozen=True)
class SupportConfig:
    """Stage 3, in which hands and knees are paid for good holds, and the references relax."""

    start: float = 15e6  # steps
    ramp: float = 8e6  # steps, over which alpha rises from 0.1 to 1 and beta falls from 1
    last_beta: float = 0.5
    candidates: bool = True  # without them, only the retention terms pay

    def weights(self, steps: float) -> tuple[float, float]:
        """Return alpha, which weighs the support reward, and beta, which weighs the references."""
        if steps < self.start:
            return 0.0, 1.0
        share = min((steps - self.start) / self.ramp, 1)
        return 0.1 + 0.9 * share, 1 - share * (1 - self.last_beta)


@dataclass(frozen=True, kw_only=True)
class TrainConfig:
    """Everything but `minutes` and `steps` is fixed when a run starts."""

    minutes: float = 60.0
    steps: float | None = None  # in all, at which to stop if there is time left
    seed: int = 0
    classes: tuple[TerrainClass, ...] = ("flat", "low", "mid", "high")  # one head each
    unrefined: bool = False  # also learn from motions that are not physical
    robots: int = 768  # simulated at once. Under `torchrun`, by each of its processes
    coarse_share: float = 0.75  # of the robots take 10 ms physics steps while they walk
    experts: int = 1  # in the actor, and in the critic
    hidden: tuple[int, ...] = (224, 128)  # units for each side of the body
    critic_hidden: tuple[int, ...] = (128, 64)
    noise: float = 0.32  # of the actions, at first
    distil_steps: float = 2e6  # for which the policy copies the trackers, before PPO takes over
    advice: float = 0.1  # then the weight of their advice beside the reward,
    advice_steps: float = 12e6  # which fades to nothing by this step
    trim: float = 0.2  # after that, the weight of the policy's own advice on its velocity. It wanes
    guided: bool = True  # lead each robot through the reference that best fits its obstacle
    reference_starts: float = 0.7  # share of fresh episodes that start within a reference
    retries: float = 0.27  # share of episodes that start shortly before an earlier failure
    drills: float = 0.45  # and that start in an earlier crouch, and end soon after the leap
    task_weight: float = 1.0
    failure_cost: float = 2.0  # where never failing is worth about 1
    lenient_steps: float = 15e6  # with a third of those drills and half of that cost
    ppo: PpoConfig = _PPO
    perception: PerceptionConfig = PerceptionConfig()
    style: StyleConfig = StyleConfig()
    support: SupportConfig | None = SupportConfig()

    def demands(self, steps: float) -> tuple[float, float]:
        """Return the share of drills and the cost of failure, in full from twice `lenient_steps`.

        They polish a policy that seldom fails, but hold back one that often does.
        """
        share = min(max(steps / max(self.lenient_steps, 1) - 1, 0), 1)
        return self.drills * (1 + 2 * share) / 3, self.failure_cost * (1 + share) / 2

    def with_robots(self, robots: int) -> "TrainConfig":
        """Return the settings for another number of robots. More of them bear larger updates."""
        ppo, more = self.ppo, max(robots / self.robots, 1)
        batches = max(ppo.minibatches, robots * ppo.horizon // _LARGEST_BATCH)
        ppo = replace(ppo, minibatches=batches, target_kl=ppo.target_kl * more**0.5)
        return replace(self, robots=robots, ppo=ppo)

"""The course of training episodes: how they start, what is next for each robot, when they end."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from mocap2e1.refine.body import Body
from mocap2e1.train.commands import Commands
from mocap2e1.train.config import TrainConfig
from mocap2e1.train.curriculum import Curriculum
from mocap2e1.train.guide import FREE, Guide, is_astray
from mocap2e1.train.lanes import Lanes
from mocap2e1.train.moments import Moments, Setbacks
from mocap2e1.train.references import References
from mocap2e1.train.starts import Starts
from mocap2e1.train.walkers import Walkers
from mocap2e1.units import FPS

_ROAMING = 0.14  # share of fresh episodes that meet no edge
_NEW_COMMAND_CHANCE = 0.3 / FPS
_ONWARDS = 0.25  # m/s; a slower command does not ask for a crossing
_PAST = 0.3  # m beyond an edge, where an unguided robot has crossed it
_SHORT, _LONG = (FPS, 3 * FPS), (4 * FPS, 9 * FPS)  # steps, from within a move or a walk
_BEYOND = (5, 45)  # steps that a retry goes on for, after its lead
_RECOVERY = FPS  # steps that are added to an episode whose robot strays
_DESCENT = 3 * FPS  # steps that a fresh episode gets at least, once it has climbed
_DEEP = 0.8  # m of a drop that is drilled. Drills for all would crowd out the leaps up
_MOST_KEPT = 0.12  # of a crouch's frames. More for the highest edges would bias the estimator
_CROUCH, _FLIGHT = (12, 24), 10  # frames before lift-off; frames after it that a lead covers


class Progress(NamedTuple):
    """What one step did for each robot."""

    pace: Tensor  # frames of its reference
    stranded: Tensor  # it has nothing left to do that it can be asked to
    strayed: Tensor  # it has lost its move beyond the edge, and is left to save itself


class Episodes:
    """While `taught`, every robot follows some reference, so that a tracker can advise it."""

    def __init__(
        self,
        walkers: Walkers,
        references: References,
        lanes: Lanes,
        config: TrainConfig,
        memory: Sequence[Tensor],
    ) -> None:
        """`memory` is what the task keeps of each robot, which a retry has to bring back."""
        self._walkers, self._references, self._lanes = walkers, references, lanes
        self._config, self._sim, size = config, walkers.sim, walkers.sim.size
        self.guide, self.commands = Guide(references, lanes, size), Commands(size)
        self.curriculum = Curriculum(lanes)
        self._starts = Starts(self._sim.robot, references, lanes, self.guide, self.commands)
        memory = [*walkers.memory, *self.guide.memory, *self.commands.memory, *memory]
        self._setbacks, self._crouches = Setbacks(memory), Moments(memory)
        self._age, self._length = torch.zeros(2, size, dtype=torch.long)
        self.retried = torch.zeros(size, dtype=torch.bool)
        self.taught, self.drills = False, config.drills

    @property
    def urged(self) -> Tensor:
        """Who is told to go on, and is led over whatever comes."""
        return (self.commands.value[:, 0] > _ONWARDS) & (self._config.guided or self.taught)

    def advance(self, body: Body) -> Progress:
        """Bring the guide and the commands up to date, after a step."""
        guide, lanes, state = self.guide, self._lanes, self._sim.state
        self._age += 1
        pace, done = guide.advance(body), guide.release()
        has_edge, beyond = lanes.rise[guide.edge] != 0, state.base_pos[:, 0] - lanes.x[guide.edge]
        crossed = has_edge & (done if self._config.guided or self.taught else beyond > _PAST)
        strayed = guide.following & (beyond > 0) & is_astray(body, guide.goal()) & (not self.taught)
        guide.frame[strayed] = FREE
        self.curriculum.record(guide.edge[crossed & ~self.retried], crossed=True)
        self.curriculum.record(guide.edge[strayed & ~self.retried], crossed=False)
        climbed = crossed & (lanes.rise[guide.edge] > 0) & ~self.retried & (not self.taught)
        self._length = self._length.maximum((self._age + _DESCENT) * climbed)
        guide.edge += crossed | strayed
        self._length += _RECOVERY * strayed
        guide.launch(state.base_pos, self.urged, chained=done, to_its_end=self.taught)

        roaming = (guide.edge == Lanes.OPEN) & ~guide.following
        changing = roaming & (torch.rand(len(pace)) < _NEW_COMMAND_CHANCE)
        self.commands.roam(changing.nonzero()[:, 0], state)
        told = (guide.following & (guide.edge == Lanes.OPEN)).nonzero()[:, 0]
        self.commands.fix(told, self._references.command[guide.frame[told]])
        closed = ~self.curriculum.is_open[guide.edge]
        barred = closed & (state.base_pos[:, 0] > lanes.x[guide.edge] - 0.6)
        untaught = ~guide.following if self.taught else done & roaming
        return Progress(pace, barred | untaught | (self._age >= self._length), strayed)

    def renew(self, failed: Tensor, cut: Tensor) -> Tensor:
        """Restart the episodes that have ended. Return the robots that were started afresh."""
        state, blamed = self._sim.state, (failed & ~self.retried).nonzero()[:, 0]
        self.curriculum.record(self.guide.edge[blamed], crossed=False)
        ids = (failed | cut).nonzero()[:, 0]
        again = torch.zeros(len(ids), dtype=torch.bool)
        if not self.taught:
            self._setbacks.note(blamed, self._age[blamed])
            self._note_crouches(~(failed | cut | self.retried))
            again = self._retry(ids)
        self.retried[ids], self._age[ids] = again, 0
        if not again.all():
            self._start(ids[~again])
        self.commands.hold_headings(state)
        self._setbacks.watch(state.qpos, state.qvel)
        return ids[~again]

    def _note_crouches(self, among: Tensor) -> None:
        """Keep moments just before a hard leap, the more often the more such leaps fail."""
        guide, lanes, state = self.guide, self._lanes, self._sim.state
        lead, rise = -guide.since_liftoff, lanes.rise[guide.edge]
        crouched = ((rise > 0) | (rise < -_DEEP)) & (_CROUCH[0] <= lead) & (lead < _CROUCH[1])
        chance = (10 * (1 - self.curriculum.success_at(guide.edge)) ** 2).clamp(max=_MOST_KEPT)
        chosen = among & crouched & guide.following & (torch.rand(len(lead)) < chance)
        if len(ids := chosen.nonzero()[:, 0]):
            self._crouches.keep(ids, state.qpos, state.qvel, lead[ids] + _FLIGHT)

    def _retry(self, ids: Tensor) -> Tensor:
        """Send some of these robots back to a moment that was kept. Return which."""
        luck = torch.rand(len(ids))
        drilled = (luck < self.drills) & self._crouches.ready
        retried = (luck > 1 - self._config.retries) & self._setbacks.ready
        for moments, chosen in ((self._crouches, ids[drilled]), (self._setbacks, ids[retried])):
            if len(chosen):
                qpos, qvel, lead, rest = moments.draw(len(chosen))
                self._walkers.start(chosen, qpos, qvel)
                moments.restore(chosen, rest)
                self._length[chosen] = lead + torch.randint(*_BEYOND, (len(chosen),))
        return drilled | retried

    def _start(self, ids: Tensor) -> None:
        starts, count = self._starts, len(ids)
        roaming = torch.rand(count) < _ROAMING
        edge = torch.where(roaming, Lanes.OPEN, self.curriculum.draw(count))
        roaming, aloft = edge == Lanes.OPEN, self._lanes.before[edge] > 0
        within = (torch.rand(count) < self._config.reference_starts) | aloft | self.taught
        within &= ~roaming | bool(len(starts.whole_frames))
        qpos, qvel = torch.empty(count, 30), torch.empty(count, 29)
        if (chosen := within & roaming).any():
            qpos[chosen], qvel[chosen] = starts.within_whole(ids[chosen])
        if (chosen := within & ~roaming).any():
            qpos[chosen], qvel[chosen] = starts.within_move(ids[chosen], edge[chosen], self.taught)
        if (chosen := ~within).any():
            qpos[chosen], qvel[chosen] = starts.standing(ids[chosen], edge[chosen])
        self._walkers.start(ids, qpos, qvel)
        short, long = torch.randint(*_SHORT, (count,)), torch.randint(*_LONG, (count,))
        self._length[ids] = torch.where(within & (~roaming | self.taught), short, long)
        if not self.taught:
            self._free_the_walkers(ids)
            self.commands.roam(ids[roaming & ~within], self._sim.state)

    def _free_the_walkers(self, ids: Tensor) -> None:
        """A robot that starts in a walk goes on by its command. Unguided, so does every other."""
        frames, edge = self.guide.frame[ids], self.guide.edge[ids]
        flat = self._references.is_flat[self._references.head[frames]]
        walking = torch.where(edge == Lanes.OPEN, flat, frames < self._lanes.launch[edge])
        self.guide.frame[ids[walking | (not self._config.guided)]] = FREE

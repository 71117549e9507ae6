"""The motion that is being shown, and what has been found out about it."""

from dataclasses import dataclass, field

from mocap2e1.units import FPS
from mocap2e1.viz.diagnosis import Diagnosis, Moment
from mocap2e1.viz.take import Take


@dataclass
class Exhibit:
    take: Take
    kept: range  # the frames that a trim would keep
    diagnoses: dict[str, Diagnosis] = field(default_factory=dict)  # they arrive after the take

    @classmethod
    def of(cls, take: Take) -> "Exhibit":
        return cls(take, range(len(take)))

    @property
    def pending(self) -> bool:
        return len(self.diagnoses) < len(self.take.motions)

    def diagnose(self) -> None:
        """Fill in the diagnoses. This takes seconds for a long motion, and may run in a thread."""
        take = self.take
        for actor, motion in reversed(take.motions.items()):
            diagnosis = Diagnosis.of(take.robot, take.terrain, motion)
            _ = diagnosis.levels, diagnosis.moments, diagnosis.touching
            self.diagnoses = {**self.diagnoses, actor: diagnosis}

    def moments(self, cast: list[str]) -> dict[str, list[Moment]]:
        """Return the flagged moments of the robots that are shown, the main one's first."""
        found = {a: self.diagnoses[a].moments for a in reversed(cast) if a in self.diagnoses}
        if failure := self.take.failure:
            last = len(self.take) - 1
            start, end = (min(round(time * FPS), last) for time in (failure.start, failure.end))
            failed = Moment(start, end, start, "failed", failure.cause, fault=True)
            return {"refinement": [failed], **found}
        return found

    def next_moment(self, cast: list[str], frame: int) -> Moment | None:
        """Return the first moment after a frame, going round from the end to the start."""
        every = [moment for moments in self.moments(cast).values() for moment in moments]
        return min(every, key=lambda m: (m.peak - frame - 1) % len(self.take), default=None)

    def cut_before(self, frame: int) -> None:
        stop = self.kept.stop if frame < self.kept[-1] else len(self.take)
        self.kept = range(frame, stop)

    def cut_after(self, frame: int) -> None:
        self.kept = range(self.kept.start if frame > self.kept.start else 0, frame + 1)

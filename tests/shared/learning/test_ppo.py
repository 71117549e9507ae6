import pickle

import pytest
import torch

from mocap2e1.errors import FileError
from mocap2e1.learning.config import PpoConfig
from mocap2e1.learning.networks import ActorCritic, Normaliser
from mocap2e1.learning.ppo import Experience, Outcome, Ppo, advantages, learning_threads
from mocap2e1.learning.storage import load_state
from mocap2e1.mirror import JOINTS, PAIR, SCALAR, SPIN, VECTOR

SENSED, PRIVILEGED = VECTOR + JOINTS + PAIR @ SPIN, SCALAR + PAIR + VECTOR


def image(reflection, rows):
    return torch.from_numpy(reflection(rows.numpy())).float()


@pytest.fixture
def model():
    """Weights and statistics far from their symmetric first values."""
    torch.manual_seed(0)
    model = ActorCritic(SENSED, PRIVILEGED, hidden=(16, 8), noise=0.3).requires_grad_(False)
    model.normaliser.update(2 + 3 * torch.randn(50, len(SENSED + PRIVILEGED)))
    for parameter in model.parameters():
        parameter.normal_(0, 0.3)
    return model


def test_advantages_by_hand():
    """Three robots: one goes on, one fails on the first step, and one is cut there."""
    failed, cut = torch.zeros(2, 2, 3, dtype=torch.bool)
    failed[0, 1] = cut[0, 2] = True
    experience = Experience(None, None, None, torch.ones(2, 3), failed, cut)
    values = torch.tensor([[2.0], [4.0], [8.0]]).expand(3, 3)
    last = 1 + 0.5 * 8 - 4
    first = [1 + 0.5 * 4 - 2 + 0.5 * 0.8 * last, 1 - 2, 1 + 0.5 * 2 - 2]
    found = advantages(experience, values, discount=0.5, gae=0.8)
    torch.testing.assert_close(found, torch.tensor([first, [last] * 3]))


def test_a_mirrored_robot_gets_the_mirrored_action_and_the_same_value(model):
    rows = torch.randn(5, len(SENSED + PRIVILEGED))
    mirrored = image(SENSED + PRIVILEGED, rows)
    torch.testing.assert_close(model.act(mirrored), image(JOINTS, model.act(rows)))
    torch.testing.assert_close(*(model.value(model.normaliser(x)) for x in (rows, mirrored)))
    assert not torch.allclose(model.act(mirrored), model.act(rows), atol=0.01)


def test_privileged_values_reach_the_critic_alone(model):
    rows = torch.randn(5, len(SENSED + PRIVILEGED))
    changed = rows.clone()
    changed[:, len(SENSED) :] += 5
    assert torch.equal(model.act(changed), model.act(rows))
    assert not torch.allclose(*(model.value(model.normaliser(x)) for x in (rows, changed)))


def test_the_normaliser_learns_from_raw_rows_in_any_portions():
    torch.manual_seed(0)
    normaliser, rows = Normaliser(SCALAR * 2), 5 + 3 * torch.randn(4000, 2)
    for portion in rows.split([100, 900, 3000]):
        normaliser.update(portion)
    torch.testing.assert_close(normaliser.mean, rows.mean(0))
    torch.testing.assert_close(normaliser.deviation, rows.std(0, correction=0))


class Copying:
    """Pays for an action that repeats the observation."""

    def observe(self):
        self.wanted = 0.5 * torch.randn(64, 23)
        return self.wanted

    def step(self, action):
        never = torch.zeros(64, dtype=torch.bool)
        return Outcome(-(action - self.wanted).square().mean(-1), ~never, never)


def test_ppo_learns_and_the_same_seed_learns_the_same():
    def error_after(updates):
        with learning_threads(0):
            ppo, task = Ppo(ActorCritic(JOINTS, hidden=(32,), noise=0.4), PpoConfig()), Copying()
            for _ in range(updates):
                ppo.update(ppo.collect(task))
            return (ppo.model.act(task.observe()) - task.wanted).square().mean().item()

    assert error_after(2) == error_after(2) > 0.2
    assert error_after(60) < 0.1


def test_a_checkpoint_that_holds_code_is_refused(tmp_path):
    class Touch:
        def __reduce__(self):
            return open, (str(tmp_path / "touched"), "w")

    (tmp_path / "checkpoint.pt").write_bytes(pickle.dumps(Touch(), protocol=2))
    with pytest.raises(FileError, match="damaged"):
        load_state(tmp_path / "checkpoint.pt")
    assert not (tmp_path / "touched").exists()

"""The adversarial motion prior: one trunk, and one head for each terrain class."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from mocap2e1.learning.optimiser import Optimiser
from mocap2e1.train.config import StyleConfig
from mocap2e1.train.references import References


class Discriminator(nn.Module):
    """Scores raw (N, window, features): +1 for a reference's, -1 for the policy's.

    Features are centred on the references' mean and keep the scales that `style_features` gave
    them, so references, policy and gradient penalty all pass through the same fixed map.
    """

    centre: Tensor

    def __init__(self, centre: Tensor, heads: int, config: StyleConfig) -> None:
        super().__init__()
        self.register_buffer("centre", centre)
        self.trunk = nn.Sequential()
        for inputs, outputs in pairwise((config.window * len(centre), *config.hidden)):
            self.trunk.extend([nn.Linear(inputs, outputs), nn.ReLU()])
        self.heads, self._shared = nn.Linear(config.hidden[-1], heads), config.shared_head

    def forward(self, windows: Tensor, heads: Tensor) -> Tensor:
        scores = self.heads(self.trunk((windows - self.centre).flatten(1)))
        return scores[:, 0] if self._shared else scores.gather(1, heads[:, None])[:, 0]

    @torch.no_grad()
    def reward(self, windows: Tensor, heads: Tensor) -> Tensor:
        """Return rewards from 0, plainly the policy's, to 1, just like a reference."""
        return (1 - (self.forward(windows, heads) - 1).square() / 4).clamp(min=0)


class StylePrior:
    """A discriminator that learns to tell the policy from the references of the same class."""

    def __init__(self, references: References, config: StyleConfig) -> None:
        self._references, self._config = references, config
        heads = len(references.frame_counts)
        self.discriminator = Discriminator(references.features.mean(0), heads, config)
        self.optimiser = Optimiser(self.discriminator.parameters(), config.learning_rate)
        self.scores: dict[str, float] = {}

    def update(self, windows: Tensor, heads: Tensor) -> None:
        """Learn from the policy's windows, each judged by the head of its own terrain class."""
        config, references = self._config, self._references
        for batch in torch.randint(len(windows), (config.updates, config.batch)):
            anywhere = torch.randint(len(references), batch.shape)
            frames = anywhere if config.shared_head else references.draw(heads[batch])
            examples = references.windows(frames)
            real = self.discriminator(examples.requires_grad_(), heads[batch])
            fake = self.discriminator(windows[batch], heads[batch])
            (slope,) = torch.autograd.grad(real.sum(), examples, create_graph=True)
            loss = ((real - 1).square().mean() + (fake + 1).square().mean()) / 2
            self.optimiser.descend(
                loss + config.gradient_penalty * slope.square().sum((1, 2)).mean()
            )
        self.scores = {"reference_score": real.mean().item(), "policy_score": fake.mean().item()}

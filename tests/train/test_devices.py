"""What a GPU runs. A machine without one tells as much as it can."""

from math import isfinite

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

from mocap2e1.cli import main
from mocap2e1.learning.ppo import learning_threads
from mocap2e1.refine import RefineConfig
from mocap2e1.refine.coach import Coach
from mocap2e1.refine.reference import Demonstration
from mocap2e1.refine.search import search
from mocap2e1.refine.trial import run_trial
from mocap2e1.sim.device import on_device, tensors_on
from mocap2e1.sim.physics import Simulation
from mocap2e1.train import SupportConfig

FAR, HOST = torch.device("lazy", 0), torch.device("cpu")
TAKING_FROM_THE_HOST = ("copy_", "index", "index_put_", "_index_put_impl_")
STAGE_3 = SupportConfig(start=0)


@pytest.fixture(autouse=True)
def small(monkeypatch):
    monkeypatch.setattr("mocap2e1.train.lanes._ROWS", 2)
    monkeypatch.setattr("mocap2e1.refine.coach._ROBOTS", 8)


class Far(torch.Tensor):
    """Holds real numbers, claims to be on another device, and mixes with the host as CUDA does."""

    __torch_function__ = torch._C._disabled_torch_function_impl

    def __new__(cls, held):
        with torch._C._DisableTorchDispatch():
            far = cls._make_wrapper_subclass(
                cls, held.shape, held.stride(), held.storage_offset(), dtype=held.dtype, device=FAR
            )
        far.held = held
        return far

    def tolist(self):
        return self.held.tolist()

    @classmethod
    def __torch_dispatch__(cls, function, types, args=(), kwargs=None):
        kwargs = dict(kwargs or {})
        tensors = [t for t in tree_leaves((args, kwargs)) if isinstance(t, torch.Tensor)]
        is_far = any(isinstance(tensor, Far) for tensor in tensors)
        if is_far and not (function._opname in TAKING_FROM_THE_HOST and isinstance(args[0], Far)):
            assert all(isinstance(t, Far) or t.dim() == 0 for t in tensors), function
        if kwargs.get("device"):
            is_far, kwargs["device"] = kwargs["device"] == FAR, HOST
        args, kwargs = tree_map_only(Far, lambda far: far.held, (args, kwargs))
        result = function(*args, **kwargs)
        return tree_map_only(torch.Tensor, Far, result) if is_far else result


class MakingFar(TorchDispatchMode):
    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        return Far.__torch_dispatch__(function, types, args, kwargs)


@pytest.fixture
def far_away(monkeypatch):
    """Stands in for a GPU without Warp. It has no fused kernels, and no transposing in place."""
    clip, adam = torch.nn.utils.clip_grad_norm_, torch.optim.Adam.__init__
    monkeypatch.setattr(torch.nn.init, "orthogonal_", torch.nn.init.xavier_normal_)
    monkeypatch.setattr(torch.nn.utils, "clip_grad_norm_", lambda *given, foreach: clip(*given))
    monkeypatch.setattr(torch.optim.Adam, "__init__", lambda *given, fused: adam(*given))
    torch._C._set_only_lift_cpu_tensors(True)  # data goes by way of the host, as for CUDA
    with MakingFar(), tensors_on(FAR):
        yield
    torch._C._set_only_lift_cpu_tensors(False)


def test_the_stand_in_refuses_what_a_gpu_refuses(far_away):
    far, near = torch.ones(2), torch.ones(2, device=HOST)
    assert (far + near).tolist() == [2, 2]
    with pytest.raises(AssertionError):
        near += far
    with pytest.raises((RuntimeError, TypeError)):
        far.numpy()


def test_training_runs_with_its_tensors_on_another_device(make_learner, far_away):
    learner = make_learner(support=STAGE_3, distil_steps=100)
    figures = [learner.update() for _ in range(4)]
    learner.load_state_dict(learner.state_dict())
    assert all(isinstance(weight.data, Far) for weight in learner.policy.parameters())
    assert "ppo/copy_error" in figures[0] and all(map(isfinite, figures[-1].values()))


def test_refinement_runs_with_its_tensors_on_another_device(make_entry, far_away):
    entry = make_entry(speed=0)
    standing = Demonstration(entry.terrain, entry.retargeted[:10])
    trainer = Coach(entry.robot, RefineConfig.tracker)
    trainer.assign([standing])
    assert isfinite(trainer.train(torch.ones(1))) and trainer.weights()
    assert run_trial(trainer.tracker, entry.robot, standing).rollout
    assert search(trainer.tracker, entry.robot, standing)


def test_training_runs_on_warp_and_no_array_goes_to_the_host_within_a_step(
    make_learner, monkeypatch, warp_device
):
    with on_device(warp_device), learning_threads(0):
        learner = make_learner(support=STAGE_3, distil_steps=30, robots=8)
        figures = [learner.update() for _ in range(2)]
        for copying in ("numpy", "cpu", "tolist", "__array__"):
            monkeypatch.setattr(torch.Tensor, copying, None)
        monkeypatch.setattr("warp.array.numpy", None)
        learner.task.episodes._length[:4] = 1  # so that some restart
        experience = learner.ppo.collect(learner.task)
    assert not isinstance(learner.task.sim, Simulation) and experience.cut.any()
    assert "ppo/copy_error" in figures[0] and all(map(isfinite, figures[-1].values()))


def test_a_tracker_practises_on_warp_and_is_verified_on_the_cores(make_entry, warp_device):
    entry = make_entry(speed=0)
    standing = Demonstration(entry.terrain, entry.retargeted[:10])
    with on_device(warp_device), learning_threads(0):
        trainer = Coach(entry.robot, RefineConfig.tracker)
        trainer.assign([standing])
        assert trainer.train(torch.ones(1)) == 0
        assert run_trial(trainer.tracker, entry.robot, standing).rollout
    assert not isinstance(trainer.practice.robots.sim, Simulation)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_without_warp_a_gpu_learns_and_the_cores_simulate(make_learner, monkeypatch):
    monkeypatch.setattr("mocap2e1.sim.device.find_spec", lambda name: None)
    with on_device("cuda"), learning_threads(0):
        learner = make_learner(support=STAGE_3, distil_steps=100)
        figures = [learner.update() for _ in range(4)]
    assert isinstance(learner.task.sim, Simulation) and all(map(isfinite, figures[-1].values()))
    assert all(weight.is_cuda for weight in learner.policy.parameters())


@pytest.mark.skipif(torch.cuda.is_available(), reason="this machine has a GPU")
@pytest.mark.parametrize("command", ["train starter", "convert walk.bvh"])
def test_a_missing_gpu_is_one_clear_error(command, tmp_path, capsys):
    assert main([*command.split(), "-o", str(tmp_path / "out"), "--device", "cuda"]) == 1
    assert "no CUDA GPU" in capsys.readouterr().err and not (tmp_path / "out").exists()

import os
import signal
import time
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from mocap2e1.cli.pipeline import ConvertOptions, cluster, convert
from mocap2e1.cli.pipeline.planning import Job
from mocap2e1.cli.pipeline.workers import SMALL_BATCH, run_locally
from mocap2e1.library import Library
from mocap2e1.motion import Rollout


def jobs(*names, size=1):
    return [Job(Path(name), name, "", name, size) for name in names]


def test_a_small_batch_stays_in_this_process_and_a_large_one_leaves_it():
    def process_ids(size):
        return {
            found[0] for _, found in run_locally(lambda _: [os.getpid()], jobs("a", "b", size=size))
        }

    assert process_ids(1) == {os.getpid()}
    assert os.getpid() not in process_ids(SMALL_BATCH)


def test_a_worker_that_dies_costs_only_its_clip():
    def work(job):
        return os._exit(139) if job.name == "bad.fbx" else []

    results = {
        job.name: found for job, found in run_locally(work, jobs("a.bvh", "bad.fbx", "c.bvh"), 2)
    }
    assert results["a.bvh"] == results["c.bvh"] == []
    assert results["bad.fbx"][0].message.startswith("bad.fbx: the process")


class OneThread:
    """Stands for a cluster, and runs what its workers run."""

    size = 1

    def __init__(self, address, budget, size):
        self.budget, self.executor = budget, ThreadPoolExecutor(1)
        self.collect, self.close = Future.result, self.executor.shutdown

    def submit(self, work, job):
        return self.executor.submit(cluster._run, work, job, self.budget, Path.cwd())


def test_what_a_cluster_refines_is_filed_with_its_tracker(
    walk, physical_entry, tmp_path, monkeypatch
):
    def refine(library, names, budget):
        for entry in map(library.load, names):
            held = {
                key: a[[0] * len(entry.motion)]
                for key, a in physical_entry.refined.arrays().items()
            }
            library.add(
                replace(entry, refined=Rollout(**held), tracker=library.add_tracker(b"weights"))
            )
        return []

    monkeypatch.setattr(cluster, "Cluster", OneThread)
    monkeypatch.setattr(cluster, "refine_entries", refine)
    convert(walk, tmp_path, ConvertOptions(refine=False))
    runs = [convert(walk, tmp_path, ConvertOptions(ray="there")) for _ in range(2)]
    assert [(o.status, o.skipped) for (o,) in runs] == [("refined", False), ("refined", True)]
    (summary,) = Library.open(tmp_path).summaries()
    assert Library.open(tmp_path).tracker_path(summary.tracker).read_bytes() == b"weights"


def test_workers_run_at_the_same_time(tmp_path):
    def meet(job):
        (tmp_path / job.name).touch()
        deadline = time.monotonic() + 60
        while len(list(tmp_path.iterdir())) < 2 and time.monotonic() < deadline:
            time.sleep(0.01)
        return list(tmp_path.iterdir())

    assert [len(seen) for _, seen in run_locally(meet, jobs("a", "b"), 2)] == [2, 2]


def test_no_worker_hears_ctrl_c():
    def blocked(job):
        return signal.pthread_sigmask(signal.SIG_BLOCK, [])

    assert all(signal.SIGINT in found for _, found in run_locally(blocked, jobs("a", "b"), 2))

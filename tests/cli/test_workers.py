import os
from pathlib import Path

from mocap2e1.cli.pipeline.planning import Job
from mocap2e1.cli.pipeline.workers import SMALL_BATCH, run_locally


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

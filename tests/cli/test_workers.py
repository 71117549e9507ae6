import _thread
import itertools
import os
import signal
import sys
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from threading import Thread

from mocap2e1.cli.pipeline import ConvertOptions, cluster, convert
from mocap2e1.cli.pipeline.planning import Job
from mocap2e1.cli.pipeline.workers import SMALL_BATCH, run_in_pool, run_locally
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


class OneSlowWorker:
    """Its first job runs until the pool closes, when another thread ends it, as loky's does."""

    size, collect = 2, staticmethod(Future.result)

    def __init__(self):
        self.slow = None

    def submit(self, work, job):
        future = Future()
        if self.slow:
            future.set_result([])
        self.slow = self.slow or future
        return future

    def close(self):
        manager = Thread(target=self.slow.set_result, args=[[]], daemon=True)
        manager.start()
        manager.join(10)
        assert not manager.is_alive(), "the future's lock was left taken"


def test_ctrl_c_at_any_line_is_heard_and_leaves_no_lock_taken():
    def is_interrupted_at(line):
        lines, heard, tracer = itertools.count(1), False, sys.gettrace()

        def trace(frame, event, argument):
            if event == "line" and next(lines) == line:
                _thread.interrupt_main()  # as when a thread that does not mask it gets the signal
            return trace

        with closing(run_in_pool(None, jobs(*"abcd"), OneSlowWorker())) as results:
            next(results)
            try:
                sys.settrace(trace)
                next(results)
            except KeyboardInterrupt:
                heard = True
            finally:
                sys.settrace(tracer)
        assert heard == (next(lines) > line)
        return heard

    handler = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job has none
    try:
        assert len(list(itertools.takewhile(is_interrupted_at, itertools.count(1)))) > 20
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    finally:
        signal.signal(signal.SIGINT, handler)

import io
import os
import signal
import subprocess
import sys
import threading
from functools import partial

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.tree import ExtraTreeClassifier

import smallsample as ss
from smallsample.experiments import dispatch

RULES = {
    "svm": ss.rules.LinearSVM(),
    "net": ss.rules.NeuralNet(),
    "tree": ExtraTreeClassifier(),
}
sweep = partial(ss.chi_errors, RULES, chi=[2, 5], n=400, repeats=200)


@pytest.fixture(scope="module")
def expected():
    return sweep()


@pytest.fixture(scope="module")
def client():
    distributed = pytest.importorskip("distributed")
    settings = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with (
        distributed.LocalCluster(n_workers=2, processes=True, **settings) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


def results_of(tasks, total, n_jobs):
    calls = (lambda stop, task=task: task() for task in tasks)
    with dispatch.dispatch(calls, total, n_jobs) as results:
        return list(results)


def process_id(stop):
    return os.getpid()


def batches_done(client):
    counts = client.run(lambda dask_worker: dask_worker.state.executed_count)
    return pd.Series(counts)


def test_tasks_run_in_threads_of_this_process_and_come_back_in_order():
    def task(i):
        return i, os.getpid(), threading.get_ident()

    tasks = (partial(task, i) for i in range(50))
    order, processes, threads = zip(*results_of(tasks, 50, 2), strict=True)
    assert order == tuple(range(50)) and set(processes) == {os.getpid()}
    assert threading.get_ident() not in threads


@pytest.mark.parametrize("total", [2, 3, 7, 50])
@pytest.mark.parametrize(
    "context", [{}, {"backend": "threading"}, {"prefer": "threads"}], ids=str
)
def test_even_a_short_run_keeps_both_of_a_contexts_threads_busy(total, context):
    meeting, seen = threading.Barrier(2, timeout=60), set()

    def task():
        if threading.get_ident() not in seen:
            seen.add(threading.get_ident())
            meeting.wait()

    with joblib.parallel_config(n_jobs=2, **context):
        assert len(results_of([task] * total, total, None)) == total
    assert len(seen) == 2


def test_a_calls_own_n_jobs_overrides_the_contexts():
    with joblib.parallel_config(n_jobs=2):
        threads = set(results_of([threading.get_ident] * 9, 9, 1))
    assert threads == {threading.get_ident()}


def tables():
    X, y = ss.load_dataset("heart")
    wide = np.tile(X, 50)  # Over a megabyte, so that processes get it read-only.
    svm, tree = {"svm": RULES["svm"]}, {"tree": RULES["tree"]}
    return [
        ss.chi_errors(svm | tree, chi=[2, 5], n=2000, repeats=40, aggregate=False),
        ss.compare(tree, wide, y),
        ss.learning_curves(svm | tree, (wide, y), [10, 20], repeats=3),
    ]


@pytest.fixture(scope="module")
def tables_of_one_thread():
    return tables()


@pytest.mark.parametrize(
    "backend", ["sequential", "threading", "loky", "multiprocessing"]
)
def test_every_backend_returns_the_identical_tables(backend, tables_of_one_thread):
    # loky's workers cannot import this file, and the others cannot take a lambda.
    task = (lambda stop: os.getpid()) if backend == "loky" else process_id
    with joblib.parallel_config(backend=backend, n_jobs=2):
        with dispatch.dispatch([task] * 4, 4, None) as results:
            workers = set(results)
        found = tables()
    assert (os.getpid() in workers) == (backend in ("sequential", "threading"))
    for table, expected in zip(found, tables_of_one_thread, strict=True):
        pd.testing.assert_frame_equal(table, expected, check_exact=True)


def test_a_dask_cluster_returns_the_identical_table(client, expected):
    before = batches_done(client)
    with joblib.parallel_config(backend="dask"):
        table = sweep()
    assert (batches_done(client) > before).tolist() == [True, True]
    pd.testing.assert_frame_equal(table, expected, check_exact=True)


def test_the_table_survives_the_death_of_a_worker(client, expected, tmp_path):
    marker, workers = tmp_path / "killed", set(client.run(os.getpid).values())

    class Fatal(ExtraTreeClassifier):
        """Ends its own worker process, once, in the middle of a batch of the run."""

        def fit(self, X, y):
            if os.getpid() in workers and self.random_state % 100 == 0:
                try:
                    marker.touch(exist_ok=False)
                except FileExistsError:
                    pass
                else:
                    os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
            return super().fit(X, y)

    with joblib.parallel_config(backend="dask"):
        table = ss.chi_errors(RULES | {"tree": Fatal()}, **sweep.keywords)
    assert marker.exists() and not workers <= set(client.run(os.getpid).values())
    pd.testing.assert_frame_equal(table, expected, check_exact=True)


ENDLESS_RUN = """
import sys, threading, smallsample as ss
rules = {"net": ss.rules.NeuralNet()}
ss.chi_errors(rules, chi=1, repeats=1)
threading.Timer(0.5, print, ["running"], {"flush": True}).start()
try:
    ss.chi_errors(rules, repeats=10**6, n_jobs=int(sys.argv[1]))
except KeyboardInterrupt:
    print(len(ss.chi_errors(rules, chi=1, repeats=2, n_jobs=2)), "row")
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("n_jobs", ["1", "2"])
def test_an_interrupt_ends_a_run_and_the_next_one_works(n_jobs):
    # A background job inherits a SIGINT that is ignored, so restore Python's handler.
    prelude = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    command = [sys.executable, "-c", prelude + ENDLESS_RUN, n_jobs]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "running\n"
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=120)[0] == "1 row\n"
        finally:
            process.kill()


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("name", sorted(set(ss.rules.__all__) - {"Rule", "Tuned"}))
def test_an_interrupt_inside_any_kernel_stays_a_keyboard_interrupt(name):
    run = partial(ss.chi_errors, {name: getattr(ss.rules, name)()}, chi=5, n=400)
    run(repeats=1)
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        for _ in range(10):
            with pytest.raises(KeyboardInterrupt):
                signal.setitimer(signal.ITIMER_REAL, 0.02)
                run(repeats=10**5)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_shows_in_a_terminal_and_not_in_a_log(monkeypatch, terminal):
    if terminal and os.environ.get("TQDM_DISABLE"):
        pytest.skip("TQDM_DISABLE is set")
    stream = io.StringIO()
    stream.isatty = lambda: terminal
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr(dispatch, "_PATIENCE", 0)
    ss.chi_errors({"svm": ss.rules.LinearSVM()}, chi=1, repeats=128)
    assert ("0/2" in stream.getvalue()) == terminal

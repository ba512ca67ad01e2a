import signal
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from sklearn.dummy import DummyClassifier

import smallsample as ss
from smallsample.experiments.summary import Tally


@pytest.fixture(autouse=True)
def pythons_own_handler():
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    left = signal.signal(signal.SIGINT, previous)
    assert left is signal.default_int_handler


def calling(action):
    class Rule(DummyClassifier):
        def fit(self, X, y):
            action()
            return super().fit(X, y)

    return {"rule": Rule()}


def test_a_classifier_that_swallows_ctrl_c_does_not_keep_the_run_going():
    fits = []

    def swallow():  # As MLPClassifier does.
        fits.append(1)
        with suppress(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        ss.chi_errors(calling(swallow), chi=4, repeats=10)
    assert len(fits) == 1


def test_a_handler_that_does_not_raise_lets_the_run_finish():
    seen = []
    signal.signal(signal.SIGINT, lambda *_: seen.append(1))
    rules = calling(lambda: signal.raise_signal(signal.SIGINT))
    table = ss.chi_errors(rules, chi=4, repeats=10)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    assert len(table) == 1 and len(seen) == 10


@pytest.mark.filterwarnings("ignore:.*tasks.*:UserWarning")  # joblib reports the loss.
def test_threads_start_no_fit_after_an_interrupt(monkeypatch):
    interrupted, late, workers = threading.Event(), [], Counter()

    def fit():
        workers[threading.current_thread()] += 1
        if workers[threading.current_thread()] > 4 * 64:  # Past its first group.
            interrupted.wait(60)
            late.append(1)

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(Tally, "add", interrupt)
    # The traceback is kept, as a notebook keeps it.
    with pytest.raises(KeyboardInterrupt) as kept:
        ss.chi_errors(calling(fit), chi=4, repeats=6400, n_jobs=2)
    interrupted.set()
    for worker in list(workers):
        worker.join(60)
    assert kept.traceback and not any(worker.is_alive() for worker in workers)
    assert len(late) <= 2


def test_a_run_can_start_outside_the_main_thread():
    rules = {"3NN": ss.rules.NearestNeighbors()}
    with ThreadPoolExecutor(1) as pool:
        table = pool.submit(ss.chi_errors, rules, chi=4).result()
    assert table.equals(ss.chi_errors(rules, chi=4))

"""How the benchmarks read the clock."""

import statistics
import time


def timed(work):
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def first_call_excess(work):
    """Return how much longer the first call takes than the second: the compile time."""
    first, second = timed(work)[0], timed(work)[0]
    return max(0.0, first - second)


def side_by_side(ours, peer, *, rounds):
    """Alternate the two, so a busy spell slows both; return medians and answers."""
    runs = [(timed(ours), timed(peer)) for _ in range(rounds)]
    ours_seconds, peer_seconds = (
        statistics.median(run[side][0] for run in runs) for side in (0, 1)
    )
    times = {
        "ours_seconds": ours_seconds,
        "peer_seconds": peer_seconds,
        "ratio": peer_seconds / ours_seconds,
    }
    return times, [answer for _, answer in runs[-1]]

"""How often the default Parzen fit misses the minimum that a long search finds."""

import time

import numpy as np
from sklearn.preprocessing import StandardScaler

import smallsample as ss

SETS = "breast diabetes german heart hepatitis ionosphere sonar waveform"


def five_fits(X, y, sigma, n_starts, first_seed):
    models = (
        ss.ParzenHyperplane(sigma=sigma, n_starts=n_starts, random_state=first_seed + k)
        for k in range(5)
    )
    return np.array([model.fit(X, y).estimated_error_ for model in models])


def at_width(sigma):
    gaps, seconds = {"default": [], "32": []}, {"default": 0.0, "32": 0.0}
    for name in SETS.split():
        X, y = ss.load_dataset(name)
        X, y = StandardScaler().fit_transform(X[:1000]), y[:1000]
        least = five_fits(X, y, sigma, 500, first_seed=100).min()
        for starts, n_starts in ("default", None), ("32", 32):
            began = time.perf_counter()
            gaps[starts].extend(five_fits(X, y, sigma, n_starts, 0) / least - 1)
            seconds[starts] += time.perf_counter() - began
    return [
        {
            "σ": str(sigma),
            "Starts": starts,
            "Misses": f"{np.count_nonzero(np.array(gap) > 1e-6)} of {len(gap)}",
            "Largest excess error": f"{max(gap):.0%}",
            "Mean time": f"{seconds[starts] / len(gap):.2f} s",
        }
        for starts, gap in gaps.items()
    ]


def run():
    return at_width(0.1) + at_width(0.03)

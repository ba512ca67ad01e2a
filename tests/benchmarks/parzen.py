"""The Parzen solver beside SciPy's L-BFGS and scikit-learn's SVC."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import ndtr
from sklearn.svm import SVC
from timing import first_call_excess, side_by_side

import smallsample as ss
from smallsample.solver import newton
from smallsample.solver.problem import Problem


def overlapping_classes(d=20):
    centers = [np.zeros(d), np.full(d, 2 / np.sqrt(d))]
    return ss.LabeledMixture(centers, [0, 1], sigma=1)


def local_solve(sigma=0.05):
    """Descend from the same start on Table 1's training rows, at its chosen width."""
    X, y = ss.load_dataset("diabetes")
    X, signs = X[:576], 2.0 * y[:576] - 1
    X = (X - X.mean(axis=0)) / np.ptp(X, axis=0)
    start = np.linalg.lstsq(np.column_stack([X, signs**2]), signs)[0]
    start /= np.linalg.norm(start[:-1])
    rows = np.column_stack([X, signs**2]) * signs[:, None]

    def error_and_gradient(plane):
        length = np.sqrt(plane[:-1] @ plane[:-1])
        z = rows @ plane / (length * sigma)
        density = np.exp(-z * z / 2) / np.sqrt(2 * np.pi)
        gradient = -(density @ rows) / (length * sigma)
        gradient[:-1] += (density @ z) * plane[:-1] / length**2
        return ndtr(-z).sum(), gradient

    def ours():
        weights, widths = np.full(576, 1 / 576), np.full(576, sigma)
        problem = Problem(X.T.copy(), signs, weights, widths, np.empty((0, 8, 8)))
        plane = start.copy()
        newton.refine(problem, plane, 1.0)
        return plane

    def peer():
        return minimize(error_and_gradient, start, jac=True, method="L-BFGS-B").x

    compile_seconds = first_call_excess(ours)
    times, planes = side_by_side(ours, peer, rounds=200)
    found, rival = (error_and_gradient(plane)[0] for plane in planes)
    if found > rival + 1e-9:
        raise AssertionError(f"Our objective, {found}, is worse than {rival}.")
    return times | {
        "work": "One local Parzen solve, 576 × 8",
        "peer": "SciPy L-BFGS on a NumPy objective with its gradient",
        "target": 4,
        "compile_seconds": compile_seconds,
        "agreement": f"summed error {found:.7f} against {rival:.7f}",
    }


def default_fit():
    truth = overlapping_classes()
    X, y = truth.sample(10_000, random_state=0)

    def ours():
        return ss.ParzenHyperplane(random_state=0).fit(X, y)

    compile_seconds = first_call_excess(ours)
    times, models = side_by_side(ours, lambda: SVC(kernel="linear").fit(X, y), rounds=3)
    found, rival = map(truth.error, models)
    if abs(found - rival) > 0.005:
        raise AssertionError(f"The true errors, {found} and {rival}, disagree.")
    return times | {
        "work": "Default `ParzenHyperplane.fit`, 10,000 × 20",
        "peer": "linear `SVC`",
        "target": 10,
        "compile_seconds": compile_seconds,
        "agreement": f"true error {found:.4f} against {rival:.4f}",
    }


def run():
    return [local_solve(), default_fit()]

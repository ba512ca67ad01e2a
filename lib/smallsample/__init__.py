"""Classifiers for small samples, and their errors under labeled Gaussian mixtures."""

from smallsample import experiments, grids, rules
from smallsample.core.hyperplane import Hyperplane
from smallsample.core.mixture import LabeledMixture
from smallsample.datasets import load_dataset
from smallsample.datasets.table import read_table
from smallsample.experiments.chi import chi_errors
from smallsample.grids.census import census
from smallsample.grids.measures import complexity
from smallsample.grids.model import grid_model
from smallsample.optimal.rule import OptimalRule
from smallsample.restricted.mixtures import MixtureBayes, MixtureHyperplane
from smallsample.restricted.parzen import ParzenHyperplane
from smallsample.restricted.polynomial import ParzenPolynomial
from smallsample.solver.margin import max_margin_hyperplane
from smallsample.solver.search import best_hyperplane
from smallsample.study.analysis import analyze
from smallsample.study.comparison import compare
from smallsample.study.curves import learning_curves
from smallsample.study.forecasting import forecast

__version__ = "0.2.0"

__all__ = [
    "Hyperplane",
    "LabeledMixture",
    "MixtureBayes",
    "MixtureHyperplane",
    "OptimalRule",
    "ParzenHyperplane",
    "ParzenPolynomial",
    "analyze",
    "best_hyperplane",
    "census",
    "chi_errors",
    "compare",
    "complexity",
    "experiments",
    "forecast",
    "grid_model",
    "grids",
    "learning_curves",
    "load_dataset",
    "max_margin_hyperplane",
    "read_table",
    "rules",
]

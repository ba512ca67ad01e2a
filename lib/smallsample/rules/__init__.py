"""The classification rules of Attoor and Dougherty, as scikit-learn classifiers."""

from smallsample.rules.base import Rule
from smallsample.rules.local import (
    CubicHistogram,
    GaussianKernel,
    MovingWindow,
    NearestNeighbors,
)
from smallsample.rules.network import NeuralNet
from smallsample.rules.svm import LinearSVM
from smallsample.rules.tuned import Tuned

__all__ = [
    "CubicHistogram",
    "GaussianKernel",
    "LinearSVM",
    "MovingWindow",
    "NearestNeighbors",
    "NeuralNet",
    "Rule",
    "Tuned",
]

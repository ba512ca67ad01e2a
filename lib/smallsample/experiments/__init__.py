"""Experiments on the grid model, on any mixture, and on a table."""

from smallsample.experiments.overtaking import crossing
from smallsample.experiments.summary import summarize

__all__ = ["crossing", "summarize"]

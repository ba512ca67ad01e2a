"""The cosmetics of the book's figures and tables. Nothing here computes a result."""

from smallsample.plots.basic import axes, boundary, curve, sample
from smallsample.plots.style import color
from smallsample.plots.tables import comparison, table
from smallsample.plots.text import prose

__all__ = [
    "axes",
    "boundary",
    "color",
    "comparison",
    "curve",
    "prose",
    "sample",
    "table",
]

"""The eight data sets of Tong and Koller's tables, and random splits of them."""

from smallsample.datasets.load import load_dataset
from smallsample.datasets.splits import split_dataset

__all__ = ["load_dataset", "split_dataset"]

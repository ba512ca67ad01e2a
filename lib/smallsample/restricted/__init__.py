"""Tong and Koller's classifiers: the best of a class under an estimated density.

Each estimates the distribution as a `LabeledMixture`, and then minimizes the error
under that estimate. `parzen` is the shortest, so read it first. `mixtures` uses the
densities that `em` fits, and `polynomial` the errors that `rays` measures.
"""

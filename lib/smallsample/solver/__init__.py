"""The hyperplane of least error under a mixture.

Read `search` first. It restates the mixture with `problem`, takes first guesses from
`starts`, and improves each with `newton`. `subspace` keeps a problem with diagonal
covariances small. `margin` stands apart: it finds the maximal-margin hyperplane by
another route, and so can check the rest.
"""

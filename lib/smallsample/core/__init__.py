"""What both papers share: the mixture, the hyperplane and the error formula."""

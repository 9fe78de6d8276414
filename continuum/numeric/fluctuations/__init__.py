"""Beyond the mean: the law of one site, the largest degree, and the degrees of neighbours."""

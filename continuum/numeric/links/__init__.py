"""The continuum equations for the links n(s,s′,t) between two sites, and `integrate_links`."""

"""The continuum equation for the mean degree k(s,t), and `integrate`."""

"""The master equation for the expected numbers of sites by degree, fitness and birth."""

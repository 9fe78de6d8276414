"""The master equation for the expected numbers of sites by degree, fitness and birth.

    ∂N(k)/∂t = g(k−1) N(k−1) + l(k+1) N(k+1) − (g(k) + l(k) + d) N(k) + births,

with the gains g, the losses l and the deaths d from the rate terms. Its sum over the births is
t·P(k,t), and its mean in one cohort is k(s,t). The closure is that a total weight comes from the
expected numbers. `stepper` drives a run, `closure` gives the rates, and `jumps` moves the sites.
"""

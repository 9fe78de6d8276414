"""The steps of a derivation, from the rate terms to the exponents (Eqs. 1–18)."""

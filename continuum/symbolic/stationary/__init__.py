"""The algebra of the infinite network: long-time rates, exponents and the tail of P(k)."""

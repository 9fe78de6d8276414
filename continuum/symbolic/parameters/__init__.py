"""Algebra on the free parameters: their ranges, signs, conditions and roots."""

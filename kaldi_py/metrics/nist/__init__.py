"""Scoring as NIST's toolkit, SCTK, does it: STM, CTM and trn files under GLM rules."""

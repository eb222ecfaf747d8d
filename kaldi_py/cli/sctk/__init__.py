"""Stand-ins for the programs of NIST's SCTK that recipes score with."""

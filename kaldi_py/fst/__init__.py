"""Plain FSTs, such as G.fst, and OpenFst's file formats."""

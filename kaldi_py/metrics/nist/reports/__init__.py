"""sclite's reports, byte for byte."""

"""Meta's LASER2 and LASER3 encoders, without fairseq."""

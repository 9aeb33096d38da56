"""Changes written into Leiden and EpiDoc. Whatever is written is read back first."""

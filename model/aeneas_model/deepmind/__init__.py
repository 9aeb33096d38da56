"""DeepMind's checkpoint files, turned into our models."""

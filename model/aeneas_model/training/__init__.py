"""From a corpus file to a model file."""

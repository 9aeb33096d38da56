"""How well a model does on texts that it has not seen."""

"""What a corpus says of a text, and how that is weighed against the network."""

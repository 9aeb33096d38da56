"""The Aeneas network: inference, training and evaluation."""

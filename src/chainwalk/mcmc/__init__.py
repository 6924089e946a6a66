"""Markov chain Monte Carlo: on graphs, on discrete variables, and in continuous space."""

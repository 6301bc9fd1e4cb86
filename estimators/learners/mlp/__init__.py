"""The multilayer perceptron."""

from .learner import LEARNER

__all__ = ["LEARNER"]

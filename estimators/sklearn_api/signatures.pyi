# For editors. Written by tests/helpers/estimator_signatures.py from the registry.
# fmt: off
# ruff: noqa: E501
from typing import Literal

from numpy.random import RandomState

from .classes import _Filter, _Regressor, _Sampler, _Transformer
from .classes import make_learner as make_learner
from .classes import make_preprocessor as make_preprocessor

class ATLM(_Regressor):
    """Least squares after giving each column its least skewed transform (ATLM)."""
    def __init__(self, *, random_state: int | RandomState | None = 1) -> None: ...

class Bamboo(_Regressor):
    """The median effort over ten randomly thinned neighbourhoods (a reconstruction)."""
    def __init__(self, *, random_state: int | RandomState | None = 1) -> None: ...

class BambooRows(_Sampler):
    """Logs, then only the √n training rows whose efforts vary least (a reconstruction)."""
    def __init__(self) -> None: ...

class Boost(_Regressor):
    """Gradient boosting: small trees, each fitted to what the earlier ones missed.

    trees: How many trees.
    depth: The most splits above a leaf.
    learning_rate: The share of each tree that is added.
    min_leaf: The fewest projects in a leaf.
    subsample: The share of the projects drawn for each tree.
    loss: The error to lower: "squared", "absolute" or "quantile".
    quantile: The quantile that loss = "quantile" estimates.
    """
    def __init__(self, *, trees: int = 100, depth: int = 3, learning_rate: float = 0.1, min_leaf: int = 1, subsample: float = 1.0, loss: Literal["squared", "absolute", "quantile", "squared_error", "absolute_error"] = "squared", quantile: float = 0.9, random_state: int | RandomState | None = 1) -> None: ...

class CART(_Regressor):
    """An unpruned regression tree (CART).

    depth: The most splits above a leaf; else unlimited.
    min_leaf: The fewest projects in a leaf.
    """
    def __init__(self, *, depth: int | None = None, min_leaf: int = 1, random_state: int | RandomState | None = 1) -> None: ...

class CFS(_Filter):
    """Keeps a subset of features correlated with effort but little with each other.

    weighted: Weigh features by their standard deviation, as Weka does.
    """
    def __init__(self, *, weighted: bool = False) -> None: ...

class Forest(_Regressor):
    """The mean of many randomised trees: a random forest, or extra trees.

    trees: How many trees.
    features: The share of the features that a split may use.
    min_leaf: The fewest projects in a leaf.
    extra: Extra trees: random thresholds, and no bootstrap.
    """
    def __init__(self, *, trees: int = 100, features: float = 1.0, min_leaf: int = 1, extra: bool = False, random_state: int | RandomState | None = 1) -> None: ...

class FrequencyBins(_Transformer):
    """Each feature's bin number, among bins of about equal count.

    bins: How many bins to cut each feature into.
    """
    def __init__(self, *, bins: int = 3) -> None: ...

class KNN(_Regressor):
    """The mean effort of the k nearest projects, and of any tied with the last.

    k: How many neighbours to average.
    """
    def __init__(self, *, k: int = 1, random_state: int | RandomState | None = 1) -> None: ...

class KStar(_Regressor):
    """K*: the mean of all efforts, weighted by an entropy-based similarity."""
    def __init__(self, *, random_state: int | RandomState | None = 1) -> None: ...

class LC(_Filter):
    """Keeps the features most correlated with effort, in either direction.

    keep: How many features to keep; by default round(log2 N) + 1 of N.
    """
    def __init__(self, *, keep: int | None = None) -> None: ...

class LP4EE(_Regressor):
    """Non-negative weights with the least absolute error, by linear programming (LP4EE)."""
    def __init__(self, *, random_state: int | RandomState | None = 1) -> None: ...

class Log(_Transformer):
    """The natural logarithm of each feature; 0 stays 0, and a yes/no column as it is."""
    def __init__(self) -> None: ...

class Log1p(_Transformer):
    """ln(1 + x) for each feature."""
    def __init__(self) -> None: ...

class LogLog(_Regressor):
    """Least squares of log effort on logged features."""
    def __init__(self, *, random_state: int | RandomState | None = 1) -> None: ...

class MLP(_Regressor):
    """A perceptron with one hidden layer, trained by back-propagation with momentum.

    hidden: Hidden units; by default one per two inputs.
    learning_rate: The step size.
    momentum: The share of a step that carries on.
    epochs: Passes over the training rows.
    """
    def __init__(self, *, hidden: int | None = None, learning_rate: float = 0.3, momentum: float = 0.2, epochs: int = 500, random_state: int | RandomState | None = 1) -> None: ...

class Median(_Regressor):
    """The median training effort."""
    def __init__(self, *, random_state: int | RandomState | None = 1) -> None: ...

class Norm(_Transformer):
    """Each feature scaled so that its training values span 0 to 1."""
    def __init__(self) -> None: ...

class OLS(_Regressor):
    """Least squares on all features, with an intercept."""
    def __init__(self, *, random_state: int | RandomState | None = 1) -> None: ...

class PCA(_Transformer):
    """Scores on the leading principal components of the standardised features.

    variance: The share of variance to cover.
    """
    def __init__(self, *, variance: float = 0.95) -> None: ...

class PLSR(_Regressor):
    """Partial least squares regression on unscaled features.

    components: How many components; at most the data's rank.
    """
    def __init__(self, *, components: int = 2, random_state: int | RandomState | None = 1) -> None: ...

class RReliefF(_Filter):
    """Keeps the features that best tell apart the efforts of similar projects.

    keep: How many features to keep; by default round(log2 N) + 1 of N.
    neighbours: How many others each project is compared with.
    """
    def __init__(self, *, keep: int | None = None, neighbours: int = 10) -> None: ...

class Recommended(_Regressor):
    """A robust Bayesian power law in size, then words and drift. It has no settings."""
    def __init__(self, *, random_state: int | RandomState | None = 1) -> None: ...

class SLReg(_Regressor):
    """A least-squares line on the single feature that fits best."""
    def __init__(self, *, random_state: int | RandomState | None = 1) -> None: ...

class SVR(_Regressor):
    """Support vector regression with a radial kernel, as Weka's SMOreg.

    c: The price of an error beyond epsilon.
    epsilon: The error that costs nothing, as a share of the effort range.
    gamma: How fast similarity falls with distance.
    tolerance: How far from optimal a fit may stop if it is too large to solve exactly.
    """
    def __init__(self, *, c: float = 1.0, epsilon: float = 0.001, gamma: float = 0.01, tolerance: float = 1e-06, random_state: int | RandomState | None = 1) -> None: ...

class Stump(_Regressor):
    """A regression tree with one split."""
    def __init__(self, *, random_state: int | RandomState | None = 1) -> None: ...

class TfidfSVM(_Regressor):
    """A linear SVM on TF-IDF weights that takes each value of effort for a class.

    c: The penalty on errors.
    """
    def __init__(self, *, c: float = 1.0, random_state: int | RandomState | None = 1) -> None: ...

class Tree(_Regressor):
    """A regression tree with reduced-error pruning, as Weka's REPTree.

    min_leaf: The fewest rows in a leaf.
    min_variance: The share of the root's variance that a node needs to split.
    max_depth: The most splits above a leaf; else unlimited.
    prune: Whether a third of the rows is set aside for pruning.
    """
    def __init__(self, *, min_leaf: int = 2, min_variance: float = 0.001, max_depth: int | None = None, prune: bool = True, random_state: int | RandomState | None = 1) -> None: ...

class Unchanged(_Transformer):
    """Features unchanged."""
    def __init__(self) -> None: ...

class WidthBins(_Transformer):
    """Each feature's bin number, among bins of equal width.

    bins: How many bins to cut each feature into.
    """
    def __init__(self, *, bins: int = 3) -> None: ...

class ZeroR(_Regressor):
    """The mean training effort."""
    def __init__(self, *, random_state: int | RandomState | None = 1) -> None: ...

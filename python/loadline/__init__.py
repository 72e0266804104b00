"""At what load does an interconnection network saturate?

Each command of Loadline is a function. Its keywords are the flags, and its result has the JSON keys as attributes:

>>> import loadline
>>> round(loadline.throughput("torus:8x8", traffic="tornado", routing="min").throughput, 3)
0.333

A topology may also be a NetworkX graph, and traffic a NumPy array or a SciPy sparse matrix.
"""
from . import _core, commands
from ._core import InputError as InputError
from ._demand import Demand as Demand
from ._network import Network as Network
from ._problem import Solution as Solution, ThroughputProblem as ThroughputProblem
from ._result import Result as Result, Table as Table
from .commands import *  # noqa: F401,F403

__version__ = _core.version()
# A star import must not hide the built-in `list`.
__all__ = ["Demand", "InputError", "Network", "Result", "Solution", "Table", "ThroughputProblem",
           *sorted(set(commands.__all__) - {"list"})]

# lazy_loader reads this file, and accepts only relative imports.
from .builtin import capacity as capacity
from .builtin import fairness as fairness
from .builtin import interference as interference
from .exact.waterfilling import water_filling as water_filling
from .formulas import log as log
from .formulas import log1p as log1p
from .inner import best_interference_powers as best_interference_powers
from .learning.policy import Policy as Policy
from .learning.result import Result as Result
from .learning.settings import Settings as Settings
from .learning.training import train as train
from .oracles import sampled_optimum as sampled_optimum
from .oracles import stochastic_dual as stochastic_dual
from .problem import Problem as Problem
from .symbolic import lagrangian as lagrangian

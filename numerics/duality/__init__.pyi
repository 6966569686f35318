# lazy_loader reads this file, and accepts only relative imports.
from .builtin import capacity as capacity
from .builtin import fairness as fairness
from .builtin import interference as interference
from .formulas import log as log
from .formulas import log1p as log1p
from .learner import Settings as Settings
from .oracles import sampled_optimum as sampled_optimum
from .oracles import stochastic_dual as stochastic_dual
from .policy import Policy as Policy
from .problem import Problem as Problem
from .symbolic import lagrangian as lagrangian
from .training import Result as Result
from .training import train as train
from .waterfilling import water_filling as water_filling

from .channels import rayleigh as rayleigh
from .objectives import Objective as Objective
from .rates import kkt_residual as kkt_residual
from .rates import link_rates as link_rates
from .rates import rate_gradient as rate_gradient
from .rates import sum_rate as sum_rate
from .solvers import optimum as optimum
from .solvers import wmmse as wmmse

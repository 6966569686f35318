# lazy_loader reads this file, and accepts only relative imports.
from .baselines import MAX_EXHAUSTIVE_USERS as MAX_EXHAUSTIVE_USERS
from .baselines import exhaustive_on_off as exhaustive_on_off
from .baselines import fplinq as fplinq
from .baselines import full_power as full_power
from .baselines import greedy as greedy
from .baselines import strongest_link as strongest_link
from .certified import MAX_OPTIMUM_USERS as MAX_OPTIMUM_USERS
from .certified import optimum as optimum
from .reference import wmmse_step as wmmse_step
from .results import Allocation as Allocation
from .results import Optimum as Optimum
from .results import Stationary as Stationary
from .weighted_mmse import multistart_wmmse as multistart_wmmse
from .weighted_mmse import wmmse as wmmse

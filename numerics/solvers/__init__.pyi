# lazy_loader reads this file, and accepts only relative imports.
from .baselines.reference import wmmse_step as wmmse_step
from .baselines.schedules import MAX_EXHAUSTIVE_USERS as MAX_EXHAUSTIVE_USERS
from .baselines.schedules import exhaustive_on_off as exhaustive_on_off
from .baselines.schedules import fplinq as fplinq
from .baselines.schedules import full_power as full_power
from .baselines.schedules import greedy as greedy
from .baselines.schedules import strongest_link as strongest_link
from .baselines.weighted_mmse import multistart_wmmse as multistart_wmmse
from .baselines.weighted_mmse import wmmse as wmmse
from .certified import MAX_OPTIMUM_USERS as MAX_OPTIMUM_USERS
from .certified import maximise as maximise
from .certified import optimum as optimum
from .results import Allocation as Allocation
from .results import Interrupted as Interrupted
from .results import Optimum as Optimum
from .results import Stationary as Stationary
from .results import Status as Status

from .dense import DenseNetwork as DenseNetwork
from .equivariant import EquivariantNetwork as EquivariantNetwork
from .labelling import make_labels as make_labels
from .policy import Policy as Policy
from .policy import load_policy as load_policy
from .training import Trained as Trained
from .training import train as train

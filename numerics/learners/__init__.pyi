from .architectures import DenseNetwork as DenseNetwork
from .architectures import EquivariantNetwork as EquivariantNetwork
from .fit import Trained as Trained
from .fit import train as train
from .labels import make_labels as make_labels
from .policy import Policy as Policy
from .policy import load_policy as load_policy

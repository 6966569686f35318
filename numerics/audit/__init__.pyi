# lazy_loader reads this file, and accepts only relative imports.
from .procedure import audit as audit
from .results import Audit as Audit
from .results import PolicyAudit as PolicyAudit

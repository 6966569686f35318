# lazy_loader reads this file, and accepts only relative imports.
from .procedure import Audit as Audit
from .procedure import audit as audit
from .results import PolicyAudit as PolicyAudit

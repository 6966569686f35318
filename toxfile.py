"""Lets tox's commands share one environment, so that torch is installed once.

tox rebuilds an environment whose recorded name changes, so this runner always records the same one.
"""

from tox.plugin import impl
from tox.tox_env.info import Info
from tox.tox_env.python.virtual_env.runner import VirtualEnvRunner


class SharedInfo(Info):
    def compare(self, value, section, sub_section=None):
        if section == "ToxEnv":
            value = value | {"name": "shared"}
        return super().compare(value, section, sub_section)


class SharedRunner(VirtualEnvRunner):
    @staticmethod
    def id():
        return "shared"

    @property
    def cache(self):
        return SharedInfo(self.env_dir)


@impl
def tox_register_tox_env(register):
    register.add_run_env(SharedRunner)

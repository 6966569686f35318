# lazy_loader reads this file, and accepts only relative imports.
from .channels import ChannelFile as ChannelFile
from .channels import read_channels as read_channels
from .native import write_channels as write_channels
from .native import write_powers as write_powers
from .powers import read_powers as read_powers

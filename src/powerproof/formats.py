"""The one check of a stored file's format version."""

from powerproof.errors import InputError


def require_readable(name: object, version: int, newest: int) -> None:
    """Refuse the file called `name` unless some release up to this one wrote its format."""
    if version > newest:
        raise InputError(
            f"{name} has format {version}, and this powerproof reads up to {newest}; "
            "upgrade powerproof"
        )
    if version < 1:
        raise InputError(f"{name} has format {version}, which no release of powerproof wrote")

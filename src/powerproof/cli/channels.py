"""`powerproof channels`: draw channels from a model."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from powerproof.cli.file_options import NoiseOption, PMaxOption, WeightsOption, input_files
from powerproof.errors import InputError

app = typer.Typer()

Model = Literal["rayleigh", "rayleigh-weak", "rayleigh-strong", "rician", "d2d"]


@app.command()
def channels(
    model: Annotated[Model, typer.Argument(metavar="MODEL", help="The channel model.")],
    users: Annotated[int, typer.Option(min=1, metavar="K", help="Transmitter-receiver pairs.")],
    samples: Annotated[int, typer.Option(min=1, metavar="N", help="Channels to draw.")],
    out: Annotated[Path, typer.Option("--out", "-o", metavar="FILE.npz", help="Where to write.")],
    seed: Annotated[int, typer.Option(min=0, metavar="S", help="Seed of the draws.")] = 0,
    noise: NoiseOption = None,
    p_max: PMaxOption = None,
    weights: WeightsOption = None,
    k_factor: Annotated[
        float | None, typer.Option(help="rician: line-of-sight over scattered power; 1 by default.")
    ] = None,
    side: Annotated[
        float | None, typer.Option(help="d2d: side of the square in metres; 500 by default.")
    ] = None,
    fading: Annotated[bool, typer.Option("--fading", help="d2d: add Rayleigh fading.")] = False,
) -> None:
    """Draw random channels, into a file that the other commands read with no options.

    \b
    rayleigh, rayleigh-weak  every link is CN(0, 1)
    rayleigh-strong          cross amplitudes are ten times the direct ones
    rician                   a line-of-sight part on every link; the mean gain is 1
    d2d                      links of 2 to 65 m on a square, with ITU-R P.1411 path loss

    Noise and limit are 1, or -102 dBm and 40 dBm for d2d, unless given. Cui, Shen and Yu, whose
    setting d2d follows, also score rates with --snr-gap 6dB, which the file does not record.
    """
    from powerproof.numerics import channels as models
    from powerproof.numerics.files import native
    from powerproof.numerics.files.levels import read_level
    from powerproof.numerics.files.stored import require_within_limit
    from powerproof.numerics.instances import instances

    if k_factor is not None and model != "rician":
        raise InputError(f"--k-factor belongs to the model rician, not {model}")
    if (side is not None or fading) and model != "d2d":
        raise InputError(f"--side and --fading belong to the model d2d, not {model}")
    native.require_writable(out, "channels", input_files(noise, p_max, weights))
    require_within_limit((samples, users, users))
    usual_noise, usual_limit = (models.D2D_NOISE, models.D2D_P_MAX) if model == "d2d" else (1, 1)
    levels = [
        read_level(option, usual if given is None else given, (samples, users))
        for option, given, usual in (
            ("--noise", noise, usual_noise),
            ("--p-max", p_max, usual_limit),
            ("--weights", weights, 1),
        )
    ]

    description = f"{model}, seed {seed}"
    if model == "rician":
        k_factor = 1.0 if k_factor is None else k_factor
        gains = models.rician(users, samples, seed=seed, k_factor=k_factor)
        description += f", factor {k_factor:g}"
    elif model == "d2d":
        side = 500.0 if side is None else side
        gains = models.device_to_device(users, samples, seed=seed, side=side, fading=fading)
        description += f", side {side:g} m" + ", with fading" * fading
    else:
        cross = models.STRONG_CROSS_AMPLITUDE if model == "rayleigh-strong" else 1.0
        gains = models.rayleigh(users, samples, seed=seed, cross_amplitude=cross)
    native.write_channels(out, instances(gains, *levels), description=description)
    print(f"Wrote {samples} samples of {users} users ({description}) to {out}")
    if model == "d2d":
        print("For Cui, Shen and Yu's rates, give --snr-gap 6dB to solve, audit and train.")

"""The commands that train and study the paper's character CNN."""

from pathlib import Path
from typing import Annotated

from typer import Option, echo

from edge_lpr.errors import SettingError
from model_build.cli.neural import Folders

MALAYSIAN_STYLE = "my,sg"


def train_chars(
    folders: Folders,
    out: Annotated[Path, Option(help="For chars.tflite and chars.npz.")] = Path("runs"),
    maps: Annotated[str, Option(help="The maps in C1, C2 and C3.")] = "5-12-60",
    alphabet: Annotated[str | None, Option(help="Default: 0-9 and A-Z but I, O and Z.")] = None,
    shown: Annotated[int, Option(min=1, help="Glyphs to show the network.")] = 24_000_000,
    rendered: Annotated[int, Option(min=0, help="Rows of rendered characters.")] = 10_000,
    favour: Annotated[
        str, Option(help="Sources whose names start with one of these count for more.")
    ] = MALAYSIAN_STYLE,
    seed: Annotated[int, Option(min=0)] = 0,
) -> None:
    """The classic engine's character CNN, by SDLM."""
    from model_build.chars.architecture import ALPHABET, Architecture, parse_maps
    from model_build.dataset import load_examples, split

    architecture = Architecture(parse_maps(maps), (alphabet or ALPHABET).upper())
    training, held_out = split(load_examples(folders))
    _make_folder(out)

    from model_build.chars import recipe
    from model_build.chars.export import export, save_weights

    plan = recipe.Recipe(architecture, shown, rendered, tuple(favour.split(",")), seed)
    echo(f"Cutting characters from {len(training)} pictures", err=True)
    cuts = recipe.cut_training_set(plan, training)
    echo(f"Training {architecture.name} on {len(cuts)} cuts", err=True)
    trained = recipe.train(plan, cuts, recipe.cut_validation_set(plan, held_out))
    save_weights(out / "chars.npz", trained.weights)
    export(out / "chars.tflite", architecture, trained.weights, trained.calibration)
    echo(f"Wrote {out / 'chars.tflite'}. {trained.summary()}", err=True)


def study_cnn(
    folders: Folders,
    out: Annotated[Path, Option(help="For the tables and plots.")] = Path("runs"),
    sources: Annotated[
        str, Option(help="Only sources whose names start with one of these; '' for all.")
    ] = MALAYSIAN_STYLE,
    samples: Annotated[int, Option(min=50, help="Characters; a fifth are the test set.")] = 2640,
    folds: Annotated[int, Option(min=2, max=20)] = 10,
    epochs: Annotated[int, Option(min=1)] = 10,
    seed: Annotated[int, Option(min=0)] = 0,
) -> None:
    """The CNN paper's choice of maps, connections, first weights, mu, gamma and optimiser."""
    from model_build.dataset import load_examples

    wanted = tuple(sources.split(","))
    examples = [each for each in load_examples(folders) if each.source.startswith(wanted)]
    if not examples:
        raise SettingError(f"no source starts with {sources}: give --sources '' to use them all")
    _make_folder(out)

    from model_build.chars.study import CrossValidation, draw_samples, run_study
    from model_build.chars.study_report import write_report

    validate = CrossValidation(draw_samples(examples, samples, seed), folds, epochs, seed)
    trials = []
    for trial in run_study(validate):
        echo(f"{trial.search}, {trial.value}: {trial.result.accuracy[-1].mean():.1f}%", err=True)
        trials.append(trial)
    echo(write_report(trials, out))


def _make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise SettingError(f"{path}: cannot make the folder: {error.strerror}") from None

"""The HMAX commands that belong to the `study` and `train` groups."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo

from edge_lpr.cli.rows import RowFormat, RowPrinter, terminal_text
from edge_lpr.errors import SettingError
from model_build.cli.neural import Folders


def study_hmax(
    folders: Annotated[list[Path], Argument(help="Object classes, or the folder holding them.")],
    background: Annotated[
        Path | None, Option(metavar="DIR", help="Default: `background` beside each class.")
    ] = None,
    out: Annotated[Path, Option(metavar="DIR", help="For plots and results.")] = Path("runs/hmax"),
    sizes: Annotated[str, Option(help="Training pictures a class.")] = "10,20,30,40,50",
    splits: Annotated[int, Option(min=1)] = 10,
    patches: Annotated[int, Option(min=1, max=10_000)] = 400,
    patch_counts: Annotated[str, Option(help="Tried at the middle size.")] = "10,25,50,100,200,800",
    seed: Annotated[int, Option(min=0)] = 0,
) -> None:
    """Compare SIFT, HMAX, DPHMAX and int8 DPHMAX at telling an object from background."""
    import msgspec

    from model_build.hmax import study_report
    from model_build.hmax.study import Plan, load_tasks, run_task

    counts = _numbers("--patch-counts", patch_counts, least=1)
    plan = Plan(_numbers("--sizes", sizes, least=2), splits, patches, counts, seed)
    tasks = load_tasks(folders, background, plan)
    results = []
    try:
        out.mkdir(parents=True, exist_ok=True)
        with (out / "hmax-results.jsonl").open("wb", buffering=0) as log:
            for task, classes in tasks.items():
                for result in run_task(task, classes, plan):
                    results.append(result)
                    log.write(msgspec.json.encode(result) + b"\n")
                    if result.size == plan.middle_size:
                        done = f"{task}: {result.method}, {result.patches} patches"
                        echo(terminal_text(done), err=True)
        study_report.plot_sizes(results, plan, out / "hmax-training-size.png")
        study_report.plot_patch_counts(results, plan, out / "hmax-patch-count.png")
    except OSError as error:
        raise SettingError(f"{out}: cannot write the results: {error.strerror}") from None
    rows = study_report.table(results, plan)
    RowPrinter(RowFormat.table, list(rows[0])).print(rows)


def train_verifier(
    folders: Folders,
    out: Annotated[Path, Option(metavar="DIR", help="For verifier.tflite.")] = Path("runs"),
    models: Annotated[
        Path | None, Option(metavar="DIR", help="The models whose mistakes it learns from.")
    ] = None,
    seed: Annotated[int, Option(min=0)] = 0,
) -> None:
    """The DPHMAX model that tells plates from what the engines mistake for them."""
    from edge_lpr import PlateReader
    from model_build.dataset import load_examples, split
    from model_build.hmax import verifier

    engines = {name: PlateReader(engine=name, models=models).pipeline for name in verifier.ENGINES}
    training, validation = split(load_examples(folders))
    path = verifier.train_verifier(verifier.collect(training, engines, seed), out, seed)
    echo(f"Wrote {path}", err=True)
    if rows := verifier.score_origins(out, verifier.collect(validation, engines, seed)):
        RowPrinter(RowFormat.table, list(rows[0])).print(rows)


def _numbers(option: str, text: str, least: int) -> list[int]:
    parts = [part.strip() for part in text.split(",")]
    if not all(part.isdecimal() and int(part) >= least for part in parts):
        raise SettingError(f"{option} takes numbers from {least} up with commas, not {text!r}")
    return sorted(set(map(int, parts)))

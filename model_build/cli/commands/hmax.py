"""`model-build hmax`: a classifier from a few dozen pictures."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from edge_lpr.cli.rows import RowFormat, RowPrinter, terminal_text

app = typer.Typer()
group = typer.Typer(help="Make and test an HMAX picture classifier.", no_args_is_help=True)
app.add_typer(group, name="hmax")

ClassFolders = Annotated[
    list[Path],
    Argument(metavar="CLASS_FOLDERS...", help="A folder for each class, or the one holding them."),
]


class Method(StrEnum):
    dphmax = "dphmax"
    hmax = "hmax"


@group.command()
def train(
    folders: ClassFolders,
    out: Annotated[Path, Option(metavar="FILE", dir_okay=False, help="The .tflite to write.")],
    method: Annotated[Method, Option(help="hmax takes its patches at random.")] = Method.dphmax,
    patches: Annotated[int, Option(min=1, max=10_000, help="The number of C2 features.")] = 400,
    features_only: Annotated[
        bool, Option("--features-only", help="Leave the classifier off, to get C2 features.")
    ] = False,
    pictures: Annotated[
        Path | None, Option(metavar="DIR", help="Draw the filters and the patches' origins.")
    ] = None,
    seed: Annotated[int, Option(min=0)] = 0,
) -> None:
    """Train on class folders, and write an int8 model for `edge-lpr classify`."""
    from edge_lpr.images import save_image
    from model_build.hmax import training
    from model_build.hmax.export import save_classifier, save_extractor
    from model_build.hmax.folders import class_folders, load_classes
    from model_build.hmax.pictures import filter_picture, origin_picture
    from model_build.hmax.selection import Recipe

    classes = load_classes(class_folders(folders))
    listed = terminal_text(", ".join(classes.names))
    typer.echo(f"Training on {len(classes.images)} pictures of {listed}", err=True)
    recipe = Recipe(patch_count=patches)
    recipe = recipe.dphmax() if method is Method.dphmax else recipe
    sources = training.patch_sources(classes.images, recipe)
    model = training.train(classes.images, classes.labels, recipe, seed, sources)
    if features_only:
        save_extractor(out, model.dictionary)
    else:
        save_classifier(out, model.dictionary, model.linear, classes.names)
    typer.echo(f"Wrote {out}", err=True)
    if pictures:
        captions = [classes.names[label] for label in classes.labels]
        save_image(pictures / "filters.png", filter_picture(recipe.front_end))
        save_image(pictures / "patches.png", origin_picture(model, sources, captions))


@group.command()
def evaluate(
    folders: ClassFolders,
    model: Annotated[Path, Option(metavar="FILE", help="From `hmax train`.")],
    style: Annotated[RowFormat, Option("--format")] = RowFormat.table,
) -> None:
    """Score a model on class folders that it was not trained on."""
    from model_build.hmax.evaluation import score_classes
    from model_build.hmax.folders import class_folders

    rows = score_classes(model, class_folders(folders))
    RowPrinter(style, list(rows[0])).print(rows)

"""`edge-lpr forget`"""

import sys
from typing import Annotated

import typer

from edge_lpr.cli.data_options import ConfigOption, DataDirOption
from edge_lpr.text import normalise_plate

app = typer.Typer()


@app.command()
def forget(
    plate: Annotated[str, typer.Argument(help="The whole plate, in any case and spacing.")],
    data_dir: DataDirOption = None,
    config: ConfigOption = None,
) -> None:
    """Erase a plate's visits, pictures and queued messages, beyond recovery."""
    from edge_lpr.config import find_data_dir
    from edge_lpr.store import erase
    from edge_lpr.store.database import StoreError
    from edge_lpr.store.live_lists import LiveLists

    text, folder = normalise_plate(plate), find_data_dir(data_dir, config)
    if not folder.is_dir():
        raise StoreError(f"there is no data folder at {folder}")
    count = erase.forget(folder, text)
    print(f"Erased {count} visit{'' if count == 1 else 's'} of {text}.", file=sys.stderr)
    lists = LiveLists(folder)
    lists.refresh()
    for entry in lists.describe(text):
        command = f"edge-lpr list remove {entry['list']} {entry['plate']}"
        print(f"It is still on the {entry['list']} list. To remove it: {command}", file=sys.stderr)
    if damaged := erase.damaged_files_naming(folder, text):
        raise StoreError(
            f"{text} is still in {', '.join(map(str, damaged))}. A damaged file cannot be "
            "edited: delete it, and the .snapshots folder of the same name"
        )

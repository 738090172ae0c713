"""Find the artists of a matplotlib figure."""

from collections.abc import Iterator

from matplotlib.artist import Artist
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.quiver import QuiverKey
from matplotlib.table import Table
from matplotlib.text import Text


def iter_artists[A: Artist](parent: Artist, artist_type: type[A]) -> Iterator[A]:
    """Yield `parent` and its descendants that are instances of `artist_type`.

    Unlike `Artist.findobj`, this skips the children of an Axis, because ticks are slow to list.
    """
    if isinstance(parent, artist_type):
        yield parent
    if not isinstance(parent, Axis):
        for child in parent.get_children():
            yield from iter_artists(child, artist_type)


def list_texts(figure: Figure) -> list[Text]:
    """Return every Text of `figure`, with the table cells and quiver keys that `findobj` omits."""
    cells = [cell for table in iter_artists(figure, Table) for cell in table.get_celld().values()]
    key_labels = [key.text for key in iter_artists(figure, QuiverKey)]
    return [*figure.findobj(Text), *key_labels, *(cell.get_text() for cell in cells)]

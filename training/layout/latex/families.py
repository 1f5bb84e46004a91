"""The document classes and designs. Each document draws the rest of its design at random."""

from dataclasses import dataclass

_TIMES = ("times", "times", "mathptmx", "txfonts")
_MODERN = ("", "", "lmodern")  # Computer Modern needs no package.
_OTHERS = ("mathpazo", "pxfonts", "charter", "utopia", "newcent", "bookman")
_ALL = _TIMES + _MODERN + _OTHERS


@dataclass(frozen=True)
class Family:
    weight: int  # how often it is drawn
    document_class: str = "article"
    options: tuple[str, ...] = ("",)  # One of these is drawn, as in the other tuples.
    columns: tuple[int, ...] = (1,)
    sizes: tuple[int, ...] = (10,)  # points
    fonts: tuple[str, ...] = _ALL  # packages
    maths: tuple[float, ...] = (0, 0.3, 0.6, 1)  # from none to as much as in a paper on mathematics
    genre: str = "article"  # or book, manual, slides
    text_width: int = 0  # points; 0 if the margins are random and not those of the class
    class_headings: int = 0  # levels of headings that the class puts on their own line; 0 for random styles
    is_colourful: bool = False


FAMILIES = {
    "article": Family(9, columns=(1, 1, 2), sizes=(10, 11, 12), fonts=_MODERN * 3 + _ALL, class_headings=3),
    "amsart": Family(6, "amsart", ("", "reqno"), (1,), (10, 11), _MODERN, (1,), text_width=360, class_headings=1),
    "ieee": Family(8, "IEEEtran", ("journal", "conference"), (2,), fonts=("times",), text_width=516, class_headings=2),
    "revtex": Family(
        7, "revtex4-2", ("aps,pra", "aps,prd"), (2, 2, 1), (10,), (*_MODERN, "txfonts"), (0.6, 1), "article", 510, 3
    ),
    "elsevier": Family(5, "elsarticle", ("3p", "3p,fleqn"), (1, 2), text_width=468, class_headings=3),
    "llncs": Family(4, "llncs", ("runningheads",), fonts=(*_MODERN, "times"), text_width=347, class_headings=2),
    "koma": Family(3, "scrartcl", ("", "parskip=half"), sizes=(10, 11, 12), class_headings=3),
    "conference": Family(10, columns=(2,), sizes=(9, 10, 10, 11), fonts=(*_TIMES, "charter")),
    "preprint": Family(9, sizes=(10, 10, 11, 12), fonts=_TIMES * 2 + _ALL),
    "physics": Family(5, options=("fleqn", ""), columns=(2,), sizes=(9, 10), fonts=_TIMES, maths=(0.3, 0.6, 1)),
    "biomedical": Family(9, columns=(2, 2, 2, 1), sizes=(8, 9, 10), maths=(0, 0, 0.15), is_colourful=True),
    "sidebar": Family(4, options=("", "fleqn"), sizes=(9, 10), maths=(0, 0, 0.3), is_colourful=True),
    "magazine": Family(2, columns=(3,), sizes=(8, 9), maths=(0, 0, 0.15), is_colourful=True),
    "humanities": Family(4, columns=(1, 1, 1, 2), sizes=(10, 11, 12), maths=(0,)),
    "book": Family(4, "book", ("openany",), sizes=(10, 11), maths=(0, 0, 0.6, 1), genre="book"),
    "textbook": Family(3, "book", ("openany",), sizes=(10, 11), genre="book", is_colourful=True),
    "thesis": Family(4, "report", sizes=(11, 12), genre="book", class_headings=3),
    "manual": Family(4, sizes=(10, 11), fonts=(*_ALL, "helvet", "helvet"), maths=(0, 0, 0.15), genre="manual"),
    "slides": Family(4, sizes=(10, 11), fonts=("lmodern", "helvet", ""), genre="slides", is_colourful=True),
}

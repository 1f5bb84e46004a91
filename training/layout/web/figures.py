"""Figures in running text, and the captions and notes of figures and tables."""

from collections.abc import Callable, Sequence

from training.layout.labels import Label
from training.layout.web import prose
from training.layout.web.canvas import Canvas
from training.layout.web.charts import CHARTS
from training.layout.web.diagrams import DIAGRAMS
from training.layout.web.theme import ITALIC
from training.layout.web.writer import Writer, hang, side_by_side

Drawing = Callable[[Canvas], None]


def photo(c: Canvas) -> None:
    c.photo(0, 0, c.width, c.height)


def draw(w: Writer, drawings: Sequence[Drawing], width: float, height: float) -> str:
    canvas = Canvas(w, width, height)
    w.random.choice(drawings)(canvas)
    return canvas.to_html()


def caption(w: Writer, key: str = "") -> str:
    """`key` names the label in the word file, such as `table_labels`. Without it, the caption has no label."""
    theme = w.theme
    text = w.text.heading(3, 13) if w.chance(0.7) else w.text.paragraph(1, 2)
    if key:
        number = (
            f"{w.section[0]}{w.usual('in caption number', '.', '.', '-')}"
            if w.habit("captions by chapter", 0.3)
            else ""
        )
        label = f"{w.text.label(key)} {number}{w.random.randint(1, 14)}{theme.caption_mark}"
        label = f"{w.text.label(key)} -" if w.chance(0.03) else label
        label = label.upper() if w.habit("capital labels", 0.15) else label
        patterns = ["{} {}", "<b>{}</b> {}"] * 4 + ["<b>{}</b><br>{}", "<i>{}</i> {}", hang("{}", "{}", 6)]
        text = w.usual("caption", *patterns).format(label, text)
    css = f"{theme.caption_css}margin:{w.usual('caption margin', '.15', '.6', '.6', '1.2')}em 0;break-after:avoid;"
    background = (
        (theme.accent if w.habit("dark captions", 0.4) else theme.tint) if w.habit("shaded captions", 0.08) else None
    )
    with w.on(background) as fill:
        css += f"{fill}padding:.3em;border:1px solid;" if fill or w.habit("boxed captions", 0.05) else ""
        return w.div(Label.CAPTION, text, css, theme.caption_colour)


def notes(w: Writer) -> str:
    scale = w.random.choice([0.7, 0.75, 0.8, 0.85, 1])
    label = Label.FOOTNOTE if scale < 1 else Label.PARAGRAPH
    css = f"font-size:{scale}em;line-height:1.2;margin:.3em 0;{w.pick('', '', '', ITALIC)}"
    if scale < 1 and w.chance(0.4):
        pattern, gap = w.pick("({n})", "({a})", "<sup>{n}</sup>", "{n}.", "*"), w.random.choice([0, 1.5, 2.5])
        lines = [
            hang(prose.format_marker(pattern, k), w.text.paragraph(1, 2), gap) for k in range(w.random.randint(1, 3))
        ]
    else:
        texts = [
            w.pick(w.text.sentence(3, 25), f"{w.company()} ({w.text.year()})", w.text.url())
            for _ in range(w.random.choice([1, 1, 2]))
        ]
        lead = w.pick(*[f"{w.text.label('source_notes')}: "] * 3, f"{w.text.content_word()[:3].upper()} = ", "")
        lines = [lead + text for text in texts]
    return f'<div style="margin-bottom:1em">{"".join(w.div(label, line, css) for line in lines)}</div>'


def figure(w: Writer, width: float) -> str:
    is_wide = width > 330
    if is_wide and w.chance(0.15):
        return side_by_side([figure(w, width / 2 - w.theme.size) for _ in range(2)])
    drawings = w.random.choice([CHARTS, CHARTS, DIAGRAMS, [photo], [photo]])
    if width > 250 and w.chance(0.12):  # The caption stands beside the picture.
        picture = f"<div>{draw(w, drawings, width * 0.7, min(width * 0.5, w.max_height * 0.5))}</div>"
        css = f"display:flex;gap:1em;margin:1em 0;align-items:{w.pick('start', 'end')}"
        return f'<figure style="{css}">{picture}{caption(w, "figure_labels")}</figure>'
    width *= w.random.uniform(0.65 if is_wide else 0.95, 1)
    picture = draw(w, drawings, width, min(width * w.random.uniform(0.45, 0.8), w.max_height * 0.55))
    is_labelled = w.chance(0.6 if photo in drawings else 0.95)
    text = caption(w, "figure_labels" if is_labelled else "") if w.chance(0.85) else ""
    html = text + picture if w.habit("captions above", 0.4) and is_labelled else picture + text
    return f'<figure style="margin:1em 0">{html}{notes(w) if w.chance(0.3) else ""}</figure>'


def wrapped_photo(w: Writer, width: float) -> str:
    """Return a photograph with text beside it."""
    side, inner = w.pick("left", "right"), width * w.random.uniform(0.3, 0.48)
    html = draw(w, [photo], inner, inner * w.random.uniform(0.6, 1.1))
    html += caption(w, w.pick("", "figure_labels")) if w.chance(0.7) else ""
    css = f"float:{side};width:{inner:.0f}pt;margin:.3em 1em;margin-{side}:0"
    text = w.div(Label.PARAGRAPH, w.prose(4, 7), w.theme.paragraph_css) + prose.paragraph(w, width)
    return f'<div style="display:flow-root"><figure style="{css}">{html}</figure>{text}</div>'

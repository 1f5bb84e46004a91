"""Reads GitHub Flavored Markdown by converting it to HTML."""

import re

import cmarkgfm
from cmarkgfm.cmark import Options

from corpus.model.document import Document
from corpus.model.text import normalise
from corpus.stages.read.markup.block_builder import BlockBuilder
from corpus.stages.read.markup.html import add_html
from corpus.stages.read.source import Source

_FRONT_MATTER = re.compile(r"--- *\n((?:[\w-]+:.*\n|[ \t-].*\n|\n)*?)(?:---|\.\.\.) *\n")
_FRONT_MATTER_FIELD = re.compile(r"(?m)^([\w-]+): +(.+)")
# Without its end tag, such a tag would hide the rest of the file. It is then only mentioned in the text.
_SWALLOWING_TAGS = (
    "script", "style", "title", "textarea", "iframe", "xmp", "noembed", "noframes", "plaintext", "template", "select",
    "video", "audio", "svg", "dialog", "math", "del", "s",
)  # fmt: skip


def read_markdown(source: Source, document: Document) -> None:
    text, builder = source.format.text.replace("\0", "").replace("\xa0", " "), BlockBuilder(source)
    if (front_matter := _FRONT_MATTER.match(text)) and (fields := _FRONT_MATTER_FIELD.findall(front_matter[1])):
        document.metadata |= {key: normalise(value).strip("\"'") for key, value in fields}
        text = text[front_matter.end() :]
        builder.add_block("title", document.metadata.get("title", ""))
    # The "unsafe" option keeps raw HTML. That is safe here, because the HTML is only parsed and never displayed.
    options = Options.CMARK_OPT_UNSAFE | Options.CMARK_OPT_FOOTNOTES
    options |= Options.CMARK_OPT_STRIKETHROUGH_DOUBLE_TILDE  # A single tilde means "about", a range or a subscript.
    html = cmarkgfm.markdown_to_html_with_extensions(text, options, ["table", "strikethrough"])
    if unclosed := [tag for tag in _SWALLOWING_TAGS if f"<{tag}>" in html and f"</{tag}>" not in html]:
        html = re.sub(f"<({'|'.join(unclosed)})>", r"&lt;\1>", html)
    add_html(html, builder, has_boilerplate=False)
    document.blocks = builder.finish()

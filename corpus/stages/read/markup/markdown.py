"""Markdown as GitHub reads it, by way of HTML."""

import re

import cmarkgfm
from cmarkgfm.cmark import Options

from corpus.model.document import Document
from corpus.model.text import normalise
from corpus.stages.read.markup.flow import Flow
from corpus.stages.read.markup.html import add_html
from corpus.stages.read.source import Source

_FRONT_MATTER = re.compile(r"--- *\n((?:[\w-]+:.*\n|[ \t-].*\n|\n)*?)(?:---|\.\.\.) *\n")
_FIELD = re.compile(r"(?m)^([\w-]+): +(.+)")


def read_markdown(source: Source, document: Document) -> None:
    text, flow = source.format.text.replace("\0", "").replace("\xa0", " "), Flow(source)
    if (front := _FRONT_MATTER.match(text)) and (fields := _FIELD.findall(front[1])):
        document.metadata |= {key: normalise(value).strip("\"'") for key, value in fields}
        text = text[front.end() :]
        flow.add("title", document.metadata.get("title", ""))
    # "Unsafe" keeps the HTML that the text has. It is parsed here, and never shown.
    options = Options.CMARK_OPT_UNSAFE | Options.CMARK_OPT_FOOTNOTES
    add_html(
        cmarkgfm.markdown_to_html_with_extensions(text, options, ["table", "strikethrough"]), flow, has_chrome=False
    )
    document.blocks = flow.blocks()

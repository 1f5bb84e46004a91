"""Renders HTML, EPUB and Markdown with Chromium, with scripts off and without a network.

The text is the page's `innerText`, followed by the list numbers that Chromium draws, which `innerText` lacks. Closed
`details` elements are opened, as a reader would do. A page is rendered alone, as Corpus gets it, and so without the
style sheets that it links to. An EPUB has its own style sheets. Markdown is first converted by markdown-it, which is
not the parser that Corpus uses.
"""

import shutil
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from lxml import etree
from markdown_it import MarkdownIt
from playwright.sync_api import CDPSession, Error, Page, sync_playwright

SUFFIXES = (".html", ".htm", ".xhtml", ".epub", ".md")
_READ_PAGE = """(() => {
    for (const details of document.querySelectorAll("details")) details.open = true;
    // The innerText of a hidden body would be its source, with the scripts.
    if (document.body && getComputedStyle(document.body).display === "none") document.body.style.display = "block";
    return [document.body?.innerText ?? "", document.querySelector("ol") !== null];
})()"""


def render(files: Sequence[Path], scratch: Path) -> Iterator[tuple[Path, str]]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_context(java_script_enabled=False, offline=True).new_page()
        session = page.context.new_cdp_session(page)
        for number, file in enumerate(files):
            (folder := scratch / str(number)).mkdir()
            with suppress(Error):  # The file is left out of the comparison.
                yield file, "\n".join(_read_page(page, session, path) for path in _write_pages(file, folder))


def _write_pages(file: Path, folder: Path) -> list[Path]:
    """Write the pages of a document into an empty folder, and return them in reading order."""
    if file.suffix.lower() == ".epub":
        with zipfile.ZipFile(file) as archive:
            archive.extractall(folder)
        package = folder / etree.parse(folder / "META-INF/container.xml").find(".//{*}rootfile").get("full-path")
        book = etree.parse(package)
        paths = {item.get("id"): package.parent / unquote(item.get("href")) for item in book.iter("{*}item")}
        return [paths[reference.get("idref")] for reference in book.iter("{*}itemref")]
    if file.suffix.lower() == ".md":
        html = MarkdownIt().enable(["table", "strikethrough"]).render(file.read_text(errors="replace"))
        (folder / "page.html").write_text(html, encoding="utf-8-sig")
        return [folder / "page.html"]
    return [Path(shutil.copy(file, folder))]


def _read_page(page: Page, session: CDPSession, path: Path) -> str:
    page.goto(path.as_uri())
    text, has_lists = session.send("Runtime.evaluate", {"expression": _READ_PAGE, "returnByValue": True})["result"][
        "value"
    ]
    return "\n".join([text, *(_read_list_markers(session) if has_lists else ())])


def _read_list_markers(session: CDPSession) -> list[str]:
    snapshot = session.send("DOMSnapshot.captureSnapshot", {"computedStyles": []})
    strings, document = snapshot["strings"], snapshot["documents"][0]
    pseudo, layout = document["nodes"]["pseudoType"], document["layout"]
    markers = {node for node, kind in zip(pseudo["index"], pseudo["value"], strict=True) if strings[kind] == "marker"}
    boxes = zip(layout["nodeIndex"], layout["text"], strict=True)
    return [strings[text] for node, text in boxes if node in markers and text >= 0]

"""The preamble of a document: its class, fonts, margins, heading styles and furniture."""

from pathlib import Path

from training.layout.labels import Label
from training.layout.latex.writer import Writer, escape

INCH = 72  # points; TeX adds it to the top and left margins
_MACROS = Path(__file__).with_name("macros.tex")


def write_preamble(writer: Writer, max_pages: int) -> str:
    family, font = writer.family, writer.pick(*writer.family.fonts)
    options = [writer.pick(*family.options), f"{max(writer.size, 10)}pt", "twocolumn" if writer.columns == 2 else ""]
    lines = [rf"\documentclass[{','.join(filter(None, options))}]{{{family.document_class}}}", _MACROS.read_text()]
    if font:
        lines.append(rf"\usepackage[T1]{{fontenc}}\usepackage{{{font}}}")
    if font not in ("", "lmodern"):
        lines.append(r"\def\sfdefault{phv}\def\ttdefault{" + writer.pick("pcr", "lmtt", "txtt") + "}")
    if font == "helvet" or family.genre == "slides" or (family.is_colourful and writer.chance(0.2)):
        lines.append(r"\def\familydefault{\sfdefault}")
    if writer.columns == 3:
        lines.append(r"\usepackage{multicol}\raggedcolumns")
    lines.append(rf"\def\pagelimit{{{max_pages}}}")
    lines.append(writer.ink(Label.FURNITURE, writer.pick(0, 0, 0, 0x606060, writer.accent), r"\def\furnitureink"))
    if not family.text_width:
        lines += _page_design(writer)
    if not family.class_headings:
        lines += _heading_styles(writer)
    if family.genre == "slides":
        lines.append(r"\pagestyle{empty}\parindent=0pt \raggedright\raggedbottom")
    else:
        lines += _running_heads(writer) + _margin_text(writer)
    return "\n".join(lines)


def _page_design(writer: Writer) -> list[str]:
    (width, height), uniform, size = writer.paper, writer.random.uniform, writer.size
    left = width - writer.width - 40 if writer.has_sidebar else (width - writer.width) / 2
    top, bottom = (42, 18) if writer.family.genre == "slides" else (uniform(58, 95), uniform(55, 100))
    lines = [
        rf"\paperwidth={width}pt \paperheight={height}pt \pdfpagewidth=\paperwidth \pdfpageheight=\paperheight",
        rf"\textwidth={writer.width}pt \textheight={height - top - bottom:.0f}pt \columnsep={uniform(12, 24):.0f}pt",
        rf"\oddsidemargin={left - INCH:.0f}pt \evensidemargin=\oddsidemargin \footskip=28pt",
        rf"\headheight=22pt \headsep={uniform(10, 24):.0f}pt",
        rf"\topmargin=\dimexpr{top - INCH:.0f}pt-\headsep-\headheight\relax",
        rf"\parindent={uniform(1, 2):.1f}em",
    ]
    if size < 10:
        lines.append(
            rf"\g@addto@macro\normalsize{{\fontsize{{{size}}}{{{size * uniform(1.15, 1.35):.1f}}}\selectfont}}"
        )
        lines.append(rf"\def\small{{\fontpoints{{{size - 1}}}}}\def\footnotesize{{\fontpoints{{{size - 1.5}}}}}")
    if writer.columns == 1 and writer.family.genre != "slides":
        lines.append(rf"\linespread{{{writer.pick(1, 1, 1, 1, 1.05, 1.15, 1.3, 1.6 if size > 10 else 1)}}}")
    if writer.chance(0.4 if writer.columns == 1 else 0.12):
        lines.append(rf"\parindent=0pt \parskip={uniform(3, 9):.1f}pt plus 1pt")
    if writer.chance(0.25 if writer.family.is_colourful else 0.06):
        lines.append(r"\AtBeginDocument{\@rightskip=0pt plus 4em \rightskip\@rightskip}")
    if writer.chance(0.5):
        lines.append(r"\AtBeginDocument{\raggedbottom}")
    if writer.chance(0.35):
        skip = f"={uniform(3, 8):.1f}pt plus 1pt"
        lines.append(rf"\g@addto@macro\normalsize{{\abovedisplayskip{skip}\belowdisplayskip{skip}}}")
    return lines


def _heading_styles(writer: Writer) -> list[str]:
    pick, uniform = writer.pick, writer.random.uniform
    font = r"\sffamily" if writer.chance(0.7 if writer.family.is_colourful else 0.15) else ""
    step = pick(0, 0.5, 1, 1, 1.5, 2)  # points between the sizes of two levels
    shapes = (
        pick(*[r"\bfseries"] * 7, r"\scshape", r"\bfseries\centering", r"\scshape\centering"),
        pick(r"\bfseries", r"\bfseries", r"\bfseries", r"\bfseries\itshape", r"\itshape"),
        pick(r"\bfseries", r"\itshape", r"\itshape", r"\bfseries\itshape"),
    )
    separator = pick(r"\quad", r"\quad", r".\ ", r".\enspace", r"\enspace", r"\enspace$|$\enspace" if font else r"\ ")
    lines = [rf"\def\@seccntformat#1{{\csname the#1\endcsname{separator}}}"]
    after = pick(0.01, 2, 4, 6, 9)
    for level, shape in enumerate(shapes):
        name, before = "sub" * level + "section", uniform(12, 18) - 2 * level
        style = rf"\normalfont\raggedright\fontpoints{{{writer.size + step * (2 - level)}}}{font}{shape}"
        spaces = f"{{0pt}}{{-{before:.0f}pt plus -2pt}}{{{after / (1 + level / 2):.3f}pt}}"
        lines.append(rf"\def\{name}{{\@startsection{{{name}}}{{{level + 1}}}{spaces}{{{style}}}}}")
    is_numbered = writer.chance(0.75 if writer.maths_share else 0.4)
    return [*lines, rf"\setcounter{{secnumdepth}}{{{3 if is_numbered else 0}}}"]


def _running_heads(writer: Writer) -> list[str]:
    pick, year = writer.pick, writer.text.year()
    number = pick(*[r"\thepage"] * 4, r"\textbf{\thepage}", r"Page \thepage\ of 24", r"-- \thepage\ --")
    title, author = writer.heading(2, 7), escape(writer.text.name()) + pick("", " et al.")
    journal = rf"\textit{{{writer.heading(1, 4)}}} {year % 90} ({year}) {year % 700}--{year % 700 + 14}"
    odd, even, foot = pick(
        ("", "", rf"\hfil {number}\hfil"),
        ("", "", rf"\hfil {number}\hfil"),
        (title + r"\hfil", title + r"\hfil", rf"\hfil {number}\hfil"),
        (rf"\hfil {title}\hfil {number}", rf"{number}\hfil {author}\hfil", ""),
        (rf"\hfil\MakeUppercase{{{title}}}\qquad {number}", rf"{number}\qquad\MakeUppercase{{{author}}}\hfil", ""),
        (rf"{author}\hfil {journal}", rf"{journal}\hfil {title}", rf"\hfil {number}\hfil"),
        (rf"\hfil\textit{{{title}}}", rf"\textit{{{author}}}\hfil", rf"{journal}\hfil {number}"),
        (rf"\shortstack[l]{{{journal}\\{writer.link()}}}\hfil {number}", rf"{journal}\hfil {number}", ""),
        (rf"{year % 9 + 1}.2. {title}\hfil {number}", rf"{number}\hfil {title}", rf"\hfil {writer.link()}"),
    )
    font = r"\normalfont" + pick(r"\small", r"\footnotesize", r"\footnotesize\sffamily", r"\small")
    head_rule = r"\rlap{\rule[-4pt]{\textwidth}{.4pt}}" if odd and writer.chance(0.4) else ""
    foot_rule = r"\rlap{\rule[11pt]{\textwidth}{.4pt}}" if odd and foot and writer.chance(0.3) else ""
    return [
        rf"\def\ps@random{{\def\@oddhead{{{font}{head_rule}\ifodd\c@page {odd}\else {even}\fi}}",
        rf"\def\@oddfoot{{{font}{foot_rule} {foot}}}\let\@evenhead\@oddhead\let\@evenfoot\@oddfoot}}",
        r"\AtBeginDocument{\pagestyle{random}}",
    ]


def _margin_text(writer: Writer) -> list[str]:
    """Return line numbers and stamps."""
    lines = []
    if writer.columns == 1 and not writer.family.text_width and writer.chance(0.1):
        lines.append(r"\usepackage{lineno}\AtBeginDocument{\linenumbers}")
        lines.append(r"\def\LineNumber{\pushink\furnitureink\linenumberfont\thelinenumber\popink}")
    elif writer.columns == 2 and not writer.family.text_width and writer.chance(0.08):
        for left, first in ((14, 0), (writer.paper[0] - 28, 54)):
            numbers = r"\\".join(rf"\thepage{first + line:02}" for line in range(46))
            ruler = rf"\parbox[t]{{20pt}}{{\sffamily\fontsize{{7}}{{13.6}}\selectfont {numbers}}}"
            lines.append(rf"\AddToHook{{shipout/background}}{{\placeat{{{left}}}{{80}}{{{ruler}}}}}")
    elif writer.family.is_colourful and writer.chance(0.2):
        stamp = rf"\rotatebox{{-90}}{{\tiny Downloaded from {writer.link()} by {writer.address()}}}"
        lines.append(rf"\AddToHook{{shipout/background}}{{\placeat{{{writer.paper[0] - 18}}}{{200}}{{{stamp}}}}}")
    return lines

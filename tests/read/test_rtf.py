import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.read.office_files import read, rtf

LISTS = r"""{\*\listtable{\list{\listlevel\levelnfc1\levelstartat2{\leveltext\'02\'00.;}}\listid5}}
{\*\listoverridetable{\listoverride\listid5\ls1}}"""
NESTED = r"""\trowd\cellx9\cellx20\pard\intbl a\cell\pard\intbl\itap2 1\nestcell 2\nestcell
{\*\nesttableprops\trowd\cellx3\cellx6\nestrow}{\nonesttables\par}\pard\intbl\cell\trowd\cellx9\cellx20\row"""


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (r"\f1 a\plain a", "αa"),
        ("\\f3\\'95\\\\\\'93\n\\'fa", "表日"),
        (r"\mac caf\'8e", "café"),
        (r"{\upr{?}{\*\ud{\u1078?}}}\u-10179?\u-8704?", "ж😀"),
        (r"Città \'e8 {\b 😀} caf\u233é", "Città è 😀 café"),
        (r"co\-op\_1\~2", "coop-1 2"),
        (r"One {\deleted old\par}line\par two", "One line|two"),
        (r"a{\shp{\*\shpinst{\sp{\sn x}{\sv 1}}{\shptxt box\par}}{\shprslt box}}b", "ab|box"),
        (r"{\field{\*\fldinst FORMCHECKBOX{\*\formfield{\fftype1\ffres25\ffdefres1}}}{\fldrslt}}Yes", "☒ Yes"),
        (r"{\field{\*\fldinst FORMDROPDOWN{\*\formfield{\fftype2\ffres1{\*\ffl a}{\*\ffl b}}}}{\fldrslt}}", "b"),
        (r"{\field{\*\fldinst IF {\field{\*\fldinst A}{\fldrslt in}}}{\fldrslt out}}", "out"),
        (r"{\headerf first}{\header 1}{\header 2}text", "1|2|text"),
        (LISTS + r"\ls1 a\par b\par", "II. a|III. b"),
        (LISTS + r"\ls1{\listtext II.}{\deleted a\par}{\listtext III.}b\par", "II. b"),
        (r"{\listtext\f2\'a7\tab}a\par", "a"),
    ],
)
def test_rtf_is_read_as_it_is_displayed(body, expected):
    assert read(rtf(body)) == (expected, [])


def test_the_cells_of_a_nested_table_stay_apart():
    assert read(rtf(NESTED))[0].replace("|", " ").split() == ["a", "1,", "2"]


def test_the_default_font_gives_the_code_page():
    assert read(rb"{\rtf1\deff0{\fonttbl\f0\fcharset204 Arial;}\'e4\'e0}") == ("да", [])


WORDS = """cell row nestcell nestrow trowd cellx5 clvmrg intbl itap3 par pard field fldinst formfield footnote shptxt
    mmath mr mf upr listtext header u55357 u0 chftn object pict sp ls1 listtable listlevel leveltext fonttbl v * '00"""


@settings(derandomize=True, max_examples=150)
@given(st.lists(st.sampled_from(["{", "}", "x", *(f"\\{word} " for word in WORDS.split())]), max_size=25))
def test_no_sequence_of_control_words_loses_the_text_before_it(tokens):
    assert "Start" in read(rtf(r"Start\par " + "".join(tokens)))[0]

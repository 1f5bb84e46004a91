import numpy as np
import pytest
from reportlab.lib.colors import HexColor

from corpus.stages.layout.model.labels import Label
from corpus.stages.layout.model.network import WEIGHTS_FILE, load_weights
from tests.support import ENGLISH, Sheet
from training.layout.examples import read_examples
from training.layout.fit import combine, compute_gradients
from training.layout.labels import encode_colour


def read_page(tmp_path, *blocks):
    sheet = Sheet()
    for number, (label, lines) in enumerate(blocks):
        sheet.canvas.setFillColor(HexColor(encode_colour(0, label, number)))
        sheet.text(50, 200 + 40 * number, *lines)
    (file := tmp_path / "page.pdf").write_bytes(sheet.pdf())
    (example,) = read_examples(file, variety=0)
    return example


def test_the_labels_of_a_generated_page_are_read_from_its_colours_and_leave_no_trace_in_the_features(tmp_path):
    example = read_page(tmp_path, (Label.HEADING, ["Ships"]), (Label.PARAGRAPH, [ENGLISH, ENGLISH]))
    assert example.labels.tolist() == [Label.HEADING, Label.PARAGRAPH, Label.PARAGRAPH]
    assert example.links[:, 0].tolist() == [1, 1, 0]
    relabelled = read_page(tmp_path, (Label.CAPTION, ["Ships"]), (Label.CAPTION, [ENGLISH, ENGLISH]))
    assert np.array_equal(example.features, relabelled.features)


@pytest.mark.parametrize("name", sorted(np.load(WEIGHTS_FILE)))
def test_each_gradient_matches_the_change_in_the_loss(tmp_path, name):
    batch = combine([read_page(tmp_path, (Label.CODE, ["Ships"]), (Label.CAPTION, [ENGLISH, ENGLISH, "Quays"]))])
    weights = dict(load_weights())
    gradient = compute_gradients(weights, batch)[1][name]
    step = 0.005 * gradient / np.vdot(gradient, gradient)
    losses = [compute_gradients(weights | {name: weights[name] + sign * step}, batch)[0] for sign in (1, -1)]
    assert losses[0] - losses[1] == pytest.approx(0.01, rel=0.1)


def test_the_model_is_small():
    assert WEIGHTS_FILE.stat().st_size < 2_000_000

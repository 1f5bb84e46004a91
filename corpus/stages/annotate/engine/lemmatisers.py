"""The rules that turn one word into its lemma, taken from the lemmatiser of a spaCy pipeline."""

from collections.abc import Sequence
from typing import Any, NamedTuple

_NO_TREE = 2**32 - 1
# A word with one of these sets of features is already a lemma. The key is its part of speech, or None for any.
_BASE_FORMS: dict[str | None, list[dict[str, str | None]]] = {
    None: [{"VerbForm": "Inf"}, {"VerbForm": "None"}, {"Degree": "Pos"}],
    "noun": [{"Number": "Sing"}],
    "verb": [{"VerbForm": "Fin", "Tense": "Pres", "Number": None}],
}


class TaggedWord(NamedTuple):
    text: str
    pos: str
    morph: str
    starts_sentence: bool


class EditTrees:
    """The edits among which spaCy's trainable lemmatiser chooses.

    A tree either replaces one exact string, or keeps the middle of a word and applies subtrees to its two ends.
    """

    def __init__(self, component: Any) -> None:
        self._trees: list[tuple[Any, ...]] = []
        for tree in map(component.trees.__getitem__, range(len(component.trees))):
            if "orig" in tree:
                self._trees.append((component.vocab.strings[tree["orig"]], component.vocab.strings[tree["subst"]]))
            else:
                self._trees.append((tree["prefix_len"], tree["suffix_len"], tree["prefix_tree"], tree["suffix_tree"]))

    def apply(self, tree_id: int, word: str) -> str | None:
        """Return the edited word, or None if the tree does not fit it."""
        if tree_id == _NO_TREE:
            return ""
        if len(tree := self._trees[tree_id]) == 2:
            return str(tree[1]) if word == tree[0] else None
        start, end = tree[0], len(word) - tree[1]
        if start > end:
            return None
        prefix, suffix = self.apply(tree[2], word[:start]), self.apply(tree[3], word[end:])
        return None if prefix is None or suffix is None else prefix + word[start:end] + suffix


class EnglishRules:
    """spaCy's English lemmatiser: a list of exceptions, and suffix rules whose results are checked in a word list."""

    def __init__(self, component: Any) -> None:
        from spacy.parts_of_speech import IDS

        index, exceptions, rules = (component.lookups.get_table(f"lemma_{name}") for name in ("index", "exc", "rules"))
        self._tables = {
            pos: (frozenset(index.get(pos, ())), dict(exceptions.get(pos, {})), list(rules.get(pos, ())))
            for pos in map(str.lower, IDS)
            if pos not in ("", "eol", "space") and (index.get(pos) or exceptions.get(pos) or rules.get(pos))
        }
        self._is_base_form: dict[tuple[str, str], bool] = {}

    def __call__(self, words: Sequence[TaggedWord]) -> list[str]:
        return [self._lemmatise(word.text, word.pos.lower(), word.morph) for word in words]

    def _lemmatise(self, word: str, pos: str, morph: str) -> str:
        if (pos, morph) not in self._is_base_form:
            self._is_base_form[pos, morph] = _is_base_form(pos, morph)
        lower = word.lower()
        if self._is_base_form[pos, morph]:
            return lower
        if pos not in self._tables:
            return word if pos == "propn" else lower
        known_words, exceptions, rules = self._tables[pos]
        stems = [stem for old, new in rules if lower.endswith(old) and (stem := lower.removesuffix(old) + new)]
        accepted = [stem for stem in stems if stem in known_words] + [stem for stem in stems if not stem.isalpha()]
        irregular = [form for form in dict.fromkeys(exceptions.get(lower, ())) if form not in accepted]
        return str([*reversed(irregular), *accepted, *stems, word][0])


def _is_base_form(pos: str, morph: str) -> bool:
    features = dict(feature.split("=") for feature in morph.split("|") if feature)
    candidates = _BASE_FORMS[None] + _BASE_FORMS.get(pos, [])
    return any(all(features.get(name) == value for name, value in wanted.items()) for wanted in candidates)


class SpacyRules:
    """Any other rule-based lemmatiser. It runs in spaCy, because each language has its own code there."""

    def __init__(self, component: Any) -> None:
        self._class, self._mode, self._lookups = type(component), component.mode, component.lookups.to_bytes()
        self._component: Any = None

    def __call__(self, words: Sequence[TaggedWord]) -> list[str]:
        from spacy.tokens import Doc

        self._component = self._component or self._load()
        # The extra word is there because the first token of a Doc always starts a sentence.
        texts, pos, morphs, starts = map(list, zip(words[0], *words, strict=True))
        doc = Doc(self._component.vocab, words=texts, pos=pos, morphs=morphs, sent_starts=starts)
        return [self._component.lemmatize(token)[0] for token in doc[1:]]

    def _load(self) -> Any:
        from spacy.vocab import Vocab

        component = self._class(Vocab(), None, mode=self._mode)
        component.lookups.from_bytes(self._lookups)
        if component.lookups.has_table("lemma_index"):  # The rules only test these word lists for membership.
            index = component.lookups.get_table("lemma_index")
            for pos in list(index):
                index[pos] = frozenset(index[pos])
        return component

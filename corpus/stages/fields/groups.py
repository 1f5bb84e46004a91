"""The items of a repeating group: where each is described, who acts for whom, and the role of each."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from corpus.stages.fields.finding import Candidate, Finder
from corpus.stages.fields.template import ANCHOR, Agents, Field, Group
from corpus.stages.fields.text import Span


@dataclass(eq=False)
class Item:
    anchor: Span
    words: list[str]  # of its name
    description: Span = (0, 0)
    is_apart: bool = False  # though named together with others, it has a description of its own
    run: int = 0  # the same for those that are described together
    role: str | None = None
    is_guessed: bool = False  # its role
    agent: "Item | None" = None


def items_of(group: Group, finder: Finder) -> list[Item]:
    if not (section := finder.sections.get(group.section)):
        return []
    anchors = _anchors(group, finder, section, doubtful=False) or _anchors(group, finder, section, doubtful=True)
    mentions: list[tuple[Span, Item]] = []
    items: list[Item] = []
    for anchor in anchors:
        if mentions and anchor[0] < mentions[-1][0][1]:
            continue
        words = _words(finder, anchor)
        item = next((own for own in items if group.named and set(words) <= set(own.words)), None)
        if item is None:
            items.append(item := Item(anchor, words))
        mentions.append((anchor, item))
    for item, limit in zip(items, [*(own.anchor[0] for own in items[1:]), section[1]], strict=False):
        line_end = finder.text.plain.find("\n", item.anchor[1], limit) if group.reach == "paragraph" else -1
        item.description = item.anchor[0], line_end if line_end >= 0 else limit
    for first, second in pairwise(items):
        between = first.anchor[1], second.anchor[0]
        second.run = first.run + (finder.search(group.together, between) != between)
    for _, run in groupby(items, lambda item: item.run):
        _part_descriptions(list(run), group, finder)
    for item in items:
        _take_heading(item, group, finder, section[0])
    only_agents = _link_agents(mentions, group.agents, finder) if group.agents else set()
    items = [item for item in items if item not in only_agents]
    if group.roles:
        _assign_roles(items, group, finder)
    return items


def values_of(field: Field, items: Sequence[Item], finder: Finder) -> Iterator[tuple[Item, list[Candidate]]]:
    """What is said after the last of several items that are described together may be said of all, or of each."""
    earlier: list[Candidate] = []
    for _, together in groupby(items, lambda item: item.run):
        run = list(together)
        found = [finder.candidates(field, {None: own.description, ANCHOR: own.anchor}) for own in run]
        last = found[-1]
        if len(last) == len(run) and field.rules[last[0].rule - 1].respectively and not any(found[:-1]):
            found = [[own] for own in last]
        for item, own in zip(run, found, strict=True):
            is_shared = field.shared and (not item.is_apart or field.section == ANCHOR)
            chosen = finder.choose(field, own or (last if is_shared else []))
            earlier = chosen or (earlier if finder.search(field.inherited, item.description) else [])
            yield item, earlier


def _anchors(group: Group, finder: Finder, section: Span, doubtful: bool) -> list[Span]:
    rules = (rule for rule in group.anchors if rule.doubtful == doubtful)
    return sorted(span for rule in rules for hit in finder.hits(rule, section) for span in hit.values())


def _part_descriptions(run: Sequence[Item], group: Group, finder: Finder) -> None:
    whole = run[-1].description
    openings = [found[0] for pattern in group.each[: len(run)] if (found := finder.search(pattern, whole))]
    if len(openings) == len(run) > 1 and openings == sorted(openings):
        for item, span in zip(run, pairwise([*openings, whole[1]]), strict=True):
            item.description, item.is_apart = span, True


def _words(finder: Finder, span: Span) -> list[str]:
    return re.findall(r"\w{3,}", finder.text.plain[slice(*span)].lower())


def _mentioned(items: Sequence[Item], words: Sequence[str]) -> list[Item]:
    """By a word, or two in a row, that no other item's name has. The one mentioned last comes last."""
    found: dict[Item, None] = {}
    for before, word, after in zip(["", *words], words, [*words[1:], ""], strict=False):
        owners = [item for item in items if (word, after) in pairwise(item.words)]
        if not owners and not any((before, word) in pairwise(item.words) for item in items):
            owners = [item for item in items if word in item.words]
        if len(owners) == 1:
            found.pop(owners[0], None)
            found[owners[0]] = None
    return list(found)


def _take_heading(item: Item, group: Group, finder: Finder, start: int) -> None:
    headings = [
        (found.end(), name)
        for name, role in group.roles.items()
        for found in (finder.matches(role.heading, (start, item.anchor[0])) if role.heading else ())
    ]
    item.role = max(headings)[1] if headings else None


def _link_agents(mentions: Sequence[tuple[Span, Item]], agents: Agents, finder: Finder) -> set[Item]:
    """Gives each principal its agent. Returns those who appear only for others."""
    only_agents = set()
    for number, ((before, earlier), (anchor, item)) in enumerate(pairwise(mentions), 1):
        if item is earlier:
            continue
        if finder.stands_before(agents.represented_by, anchor[0], before[1]):
            earlier.agent = item
            only_agents |= {item} if item.anchor == anchor else set()
        elif finder.stands_before(agents.acts_for, anchor[0], before[1]):
            sentence = finder.text.sentence_at(anchor[0])[0], anchor[0]
            others = [own for own in dict.fromkeys(own for _, own in mentions[:number]) if own is not item]
            free = [own for own in others if own.agent is None] or others
            item.agent = (_mentioned(free, _words(finder, sentence)) or free)[-1]
            item.role = item.agent.role
            if not finder.search(agents.also_for_self, (max(sentence[0], before[1]), anchor[0])):
                only_agents.add(item.agent)
        elif earlier.agent and earlier.run == item.run and item.anchor == anchor:
            item.agent, item.role = earlier.agent, earlier.role
    return only_agents


def _assign_roles(items: Sequence[Item], group: Group, finder: Finder) -> None:
    """Those without a heading: by a mention, by whom they are described with, or as the role that is left."""
    for name, role in group.roles.items():
        for rule in role.rules if not all(item.role for item in items) else ():
            for hit in finder.hits(rule, finder.sections.get(rule.section)):
                for item in _mentioned(items, _words(finder, min(hit.values()))):
                    item.role = item.role or name
    for item in items:
        item.role = item.role or next((own.role for own in items if own.run == item.run and own.role), None)
    for _, run in groupby(items, lambda item: item.run):
        left = [name for name in group.roles if all(item.role != name for item in items)]
        for item in run:
            if not item.role and left:
                item.is_guessed = len(left) > 1 or not all(own.role or own.run == item.run for own in items)
                item.role = left[0]
            elif not item.role:
                finder.notes.append(f"{finder.text.printed[slice(*item.anchor)]!r} has no role")

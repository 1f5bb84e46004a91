"""Small pieces of wording for messages."""


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def printable(text: str) -> str:
    """Escape the line breaks and terminal control codes that a file's name may contain."""
    return "".join(character if character.isprintable() else repr(character)[1:-1] for character in text)

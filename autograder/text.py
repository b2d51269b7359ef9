"""Making a student's text fit to be stored or sent."""

MAX_TEXT = 2000


def clean(text: str) -> str:
    """An exact `str` that UTF-8 can hold, with `?` for each lone surrogate."""
    if type(text) is str and text.isascii():
        return text
    return str.encode(text, errors="replace").decode()


def clip(text: str, length: int = MAX_TEXT) -> str:
    """Clean text of at most that many characters."""
    return clean(text if len(text) <= length else text[: max(length - 1, 0)] + "…")

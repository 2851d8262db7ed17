"""Words as they are compared, and as they are joined into text."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

# Thai, Lao, Myanmar, Khmer, kana and Han, which are written without spaces.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_IS_UNSPACED = re.compile(f"[{_UNSPACED}\u3000-\u303f\uff00-\uff60]")
_TERM = re.compile(f"[{_UNSPACED}]|(?:[^\\W_{_UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])+")  # with Indic vowel signs
_WORD = re.compile(f"[^\\s{_UNSPACED}]*[{_UNSPACED}][\u3000-\u303f\uff00-\uff0f\uff1a-\uff20]*|[^\\s{_UNSPACED}]+")
# Accents, Hebrew and Arabic vowel points, the soft hyphen, invisible joiners and the middle dot of Catalan's l·l.
_IGNORED = re.compile("[\u0300-\u036f\u0591-\u05bd\u05bf-\u05c7\u064b-\u065f\u00ad\u200c-\u200f\u00b7]")
_LETTERS = {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "\u0131": "i", "æ": "ae", "œ": "oe", "\u02bc": "'"}
_PLAIN_LETTERS = str.maketrans(_LETTERS)
_SENTENCE_END = re.compile("[.!?…\u037e\u061f\u0964\u3002\uff01\uff1f][\"'»«”\u2019)\\]]*$")
_ABBREVIATION = re.compile(r"(?:Mrs?|Ms|Dr|Sra?|Mme|Prof|[Hh]on|St|Nr|[A-Z])\.$")
_CLAUSE_END = re.compile("[,;:\u2013\u2014\u060c\u3001\uff0c]$")


@lru_cache(1 << 17)
def terms(text: str) -> tuple[str, ...]:
    """The runs of letters and digits, without case or accents: "d'Économie," gives ("d", "economie").

    In a script without spaces, each character is a term.
    """
    plain = _IGNORED.sub("", unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold()))
    return tuple(_TERM.findall(plain.translate(_PLAIN_LETTERS)))


def split_words(text: str) -> list[str]:
    """The words of a text, each with its punctuation, also where that is set off by a space."""
    words: list[str] = []
    opening = ""
    for token in _WORD.findall(text):
        if terms(token):
            words.append(opening + token)
            opening = ""
        elif opening or not words or unicodedata.category(token[0]) in ("Ps", "Pi"):
            opening += f"{token} "
        else:
            words[-1] += f" {token}"
    return words


def is_unspaced(character: str) -> bool:
    return bool(_IS_UNSPACED.match(character))


def joined(words: Iterable[str]) -> str:
    """Words as running text."""
    parts: list[str] = []
    for word in words:
        touches = not parts or (is_unspaced(parts[-1][-1:]) and is_unspaced(word))
        parts.append(word if touches else f" {word}")
    return "".join(parts)


def ends_sentence(word: str) -> bool:
    return bool(_SENTENCE_END.search(word)) and not _ABBREVIATION.match(word)


def ends_clause(word: str) -> bool:
    return bool(_CLAUSE_END.search(word))

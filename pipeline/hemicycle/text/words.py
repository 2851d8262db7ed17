"""A session's words, before they are given to speakers."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hemicycle.core.rows import Array, Rows
from hemicycle.core.terms import ends_clause, ends_sentence, is_unspaced, terms


class TimedWord(NamedTuple):
    start: float
    end: float
    word: str
    probability: float = np.nan
    language: str = ""


@dataclass(frozen=True, eq=False)
class Words(Rows):
    stored_as = "words"

    word: Array  # str, with its punctuation and without spaces around it
    probability: Array  # 0 to 1; NaN if unknown
    language: Array  # str; empty if unknown

    def table_columns(self) -> dict[str, object]:
        """As the archive's `words` table has them."""
        return {
            "start": self.start.round(3),
            "end": self.end.round(3),
            "word": self.word.tolist(),
            "probability": [None if np.isnan(value) else value for value in self.probability.round(3).tolist()],
            "language": [language or None for language in self.language.tolist()],
        }


def whole_words(pieces: Iterable[TimedWord]) -> list[TimedWord]:
    """Join Whisper's pieces into words. It marks a word's start by a space, and gives "l", "'un" and "." apart."""
    words: list[TimedWord] = []
    opening = ""
    for piece in pieces:
        text = piece.word.strip()
        is_apart = piece.word[:1].isspace() or (is_unspaced(text) and bool(terms(text)))
        if words and not is_apart and not opening:
            last = words[-1]
            timed = {"end": piece.end, "probability": min(last.probability, piece.probability)} if terms(text) else {}
            words[-1] = last._replace(word=last.word + text, **timed)  # type: ignore[arg-type]
        elif terms(text):
            words.append(piece._replace(word=opening + piece.word.rstrip() if opening else text))
            opening = ""
        elif words and not opening and _closes(text, words[-1].word):
            words[-1] = words[-1]._replace(word=f"{words[-1].word} {text}")
        else:
            opening += text
    return words


def _closes(sign: str, word: str) -> bool:
    """Whether a sign that stands alone belongs to the word before it, as in "Oui !" and "5 €"."""
    follows_amount = word[-1].isdigit() and any(unicodedata.category(one) == "Sc" for one in sign[:1])
    return follows_amount or sign.startswith(tuple("?!:;%».")) or ends_sentence(sign) or ends_clause(sign)

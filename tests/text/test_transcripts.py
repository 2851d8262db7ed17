"""Reading users' transcripts, and dividing their cues among speakers."""

import json

import numpy as np
import pytest

from hemicycle.core.floor import floor_of, speakers_of_words
from hemicycle.core.labelling import NOBODY
from hemicycle.core.rows import Rows
from hemicycle.core.storage import Location
from hemicycle.core.terms import joined, split_words, terms
from hemicycle.errors import UsageError
from hemicycle.text.transcripts.cues import timed_words
from hemicycle.text.transcripts.files import read_transcript
from tests.made_up import turns_of
from tests.simulated import random_turns

TURNS = turns_of((0, 3, 1, 1), (3.2, 6, 2, 1))
SRT = "1\n00:00:00,000 --> 00:00:03,000\nBon dia,\n<i>senyora</i>.\n\n2\n00:00:03,200 --> 00:00:06,000\nR&D: 5 < 6\n"


def read(name, content, turns=TURNS):
    data = content if isinstance(content, bytes) else content.encode()
    words = timed_words(read_transcript(Location(f"/given/{name}"), data), turns)
    return words, speakers_of_words(words, turns).tolist()


@pytest.mark.parametrize(
    "data",
    [
        SRT.encode(),
        SRT.replace("\n", "\r\n").encode("utf-8-sig"),
        SRT.encode("utf-16"),
        f"\n\n{SRT}".replace("\n\n2", "\n  \n2").encode(),
        SRT.replace("1\n00", "00").replace("2\n00", "00").encode(),
    ],
)
def test_subtitles_read_the_same_however_they_were_saved(data):
    words, speakers = read("a.srt", data)
    assert (joined(words.word), speakers) == ("Bon dia, senyora. R&D: 5 < 6", [1, 1, 1, 2, 2, 2])


@pytest.mark.parametrize(
    ("text", "spoken"),
    [
        ("one\n\ntwo\n\n", "one two"),
        ("\none\n\n", "one"),
        ("one\n", "one"),
        ("under < 5 and > 3\n\n", "under < 5 and > 3"),
        ("one --> two\n\n", "one --> two"),
        ("it fell to\n-5 in\n2024\n\n", "it fell to -5 in 2024"),
        ("SPEAKER_00: yes [Applause from\nthe left] no\n(Laughter)\n\n", "yes no"),
    ],
)
def test_a_loosely_written_subtitle_keeps_all_that_was_spoken(text, spoken):
    words, _ = read("a.srt", f"1\n00:00:00,000 --> 00:00:03,000\n{text}2\n00:00:03,200 --> 00:00:06,000\n7")
    assert joined(words.word) == f"{spoken} 7"


def test_webvtt_may_have_the_commas_of_subrip():
    assert joined(read("a.vtt", f"WEBVTT\n\n{SRT}")[0].word) == "Bon dia, senyora. R&D: 5 < 6"


def test_webvtt_loses_its_markup_and_notes():
    text = (
        "WEBVTT\n\nNOTE not said\n\nfirst\n00:00.000 --> 00:03.000 align:start\n<v Chair>R&amp;D [Applause] now</v>\n"
    )
    assert read("a.vtt", text)[0].word.tolist() == ["R&D", "now"]


def test_rolling_and_highlighted_captions_say_each_word_once():
    rolling = (
        "WEBVTT\n\n00:00.000 --> 00:01.000\none<00:00.500><c> two</c>\n\n00:01.000 --> 00:01.010\none two\n\n"
        "00:01.010 --> 00:02.000\none two\nthree<00:01.500><c> four</c>\n"
    )
    highlighted = "WEBVTT\n\n00:00.000 --> 00:01.000\n<u>one</u> two\n\n00:01.000 --> 00:02.000\none <u>two</u>\n"
    assert joined(read("a.vtt", rolling)[0].word) == "one two three four"
    assert joined(read("a.vtt", highlighted)[0].word) == "one two"


@pytest.mark.parametrize(
    ("text", "first"),
    [("That is all. Thank you very much indeed, Member.", 3), ("- So it goes on and on and on\n- No it does not", 8)],
)
def test_a_cue_over_two_speakers_is_divided_where_its_text_breaks(text, first):
    _, speakers = read("a.srt", f"1\n00:00:00,000 --> 00:00:06,000\n{text}\n", turns_of((0, 2.5, 1, 1), (2.6, 6, 2, 1)))
    assert speakers == [1] * first + [2] * (len(speakers) - first)


def test_whispers_pieces_are_joined_into_words():
    pieces = [" té", " l", "'il", "·lustre", " paraula", "."]
    words = [
        {"word": piece, "start": at / 2, "end": at / 2 + 0.5, "probability": 0.9} for at, piece in enumerate(pieces)
    ]
    found, _ = read("a.json", json.dumps({"language": "ca", "segments": [{"start": 0, "end": 3, "words": words}]}))
    assert found.word.tolist() == ["té", "l'il·lustre", "paraula."]
    assert (found.start[1], found.end[1], found.language[1], found.probability[1]) == (0.5, 2, "ca", 0.9)


@pytest.mark.parametrize(
    ("pieces", "expected"),
    [(["costs", "5", "€"], ["costs", "5 €"]), (["Mio.", "€.", "So"], ["Mio. €.", "So"]), ("同意。", ["同", "意。"])],
)
def test_a_sign_that_is_timed_alone_stays_with_its_word(pieces, expected):
    words = [{"word": piece, "start": at, "end": at + 1} for at, piece in enumerate(pieces)]
    assert read("a.json", json.dumps([{"start": 0, "end": 3, "words": words}]))[0].word.tolist() == expected


def test_whispers_notes_are_no_words():
    note = {"start": 0, "end": 1, "text": " [Applause]", "words": [{"word": " [Applause]", "start": 0, "end": 1}]}
    found, _ = read("a.json", json.dumps([note, {"start": 1, "end": 2, "text": " [BLANK_AUDIO] Order."}]))
    assert found.word.tolist() == ["Order."]


def test_a_number_that_whisperx_did_not_time_lies_between_its_neighbours():
    words = [{"word": "In", "start": 0, "end": 1, "score": 0.5}, {"word": "2024"}, {"word": "we", "start": 2, "end": 3}]
    found, _ = read("a.json", json.dumps([{"start": 0, "end": 3, "text": "In 2024 we", "words": words}]))
    assert list(zip(found.word, found.start, found.end, strict=True)) == [("In", 0, 1), ("2024", 1, 2), ("we", 2, 3)]


@pytest.mark.parametrize(
    ("name", "content", "place"),
    [
        ("a.srt", SRT.replace("03,200 -->", "03,200 ->"), "line 7"),
        ("a.srt", SRT.replace("00:00:06,000", "00:00:66,000"), "line 7"),
        ("a.srt", SRT.replace("00:00:06,000", "00:00:01,000"), "line 7"),
        ("a.srt", SRT.replace("dia", "día").encode("latin-1"), "line 3"),
        ("a.srt", "Minutes of the meeting", "line 1"),
        ("a.vtt", SRT, "line 1"),
        ("a.json", '{"segments": [\n{"start": 0,', "line 2"),
        ("a.json", '{"segments": [{"start": "soon", "end": 1}]}', "segments[0].start"),
        ("a.json", '{"segments": [{"start": 2, "end": 1}]}', "segments[0]"),
        ("a.json", '{"title": "Monday"}', "segments"),
    ],
)
def test_a_malformed_transcript_names_the_file_and_the_place(name, content, place):
    with pytest.raises(UsageError) as raised:
        read(name, content)
    assert name in str(raised.value) and place in str(raised.value)


def test_a_word_goes_to_the_speech_under_a_heckle_and_to_nobody_far_from_turns():
    turns = turns_of((0, 10, 1, 1), (4, 5, 2, 1), (10.4, 12, 3, 1))
    words = Rows(np.array([4.2, 9.9, 12.5, 20, 11]), np.array([4.6, 10.9, 12.8, 21, 11]))
    assert speakers_of_words(words, turns).tolist() == [1, 3, 3, NOBODY, 3]
    floor = floor_of(turns)
    assert list(zip(floor.start, floor.end, floor.speaker, strict=True)) == [(0, 10, 1), (10.4, 12, 3)]


def test_no_word_of_a_cue_is_lost_or_out_of_order():
    rng = np.random.default_rng(0)
    for _ in range(50):
        turns, said = (
            random_turns(rng, 12, 3, 20),
            [f"w{at}{rng.choice(['', ',', '.'])}" for at in range(rng.integers(1, 30))],
        )
        words, _ = read("a.json", json.dumps([{"start": 2, "end": 17, "text": " ".join(said)}]), turns)
        assert words.word.tolist() == said and (np.diff(np.r_[2, words.start, 17]) >= 0).all()


@pytest.mark.parametrize("text", ["« Oui » , dit-il ?", "我们同意。 OK", "नमस्ते दुनिया"])
def test_splitting_keeps_every_term(text):
    assert terms(joined(split_words(text))) == terms(text)


def test_terms_ignore_case_accents_and_punctuation():
    assert terms("D'ÉCONOMIE, Straße Łódź il·lustre ΟΔΌΣ") == terms("d\u2019economie strasse lodz illustre οδος")

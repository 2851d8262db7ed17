"""Make the synthetic sample: a short debate, its reference turns, its list of shots, a register and portraits.

pip install ".[sample]" && python examples/make_sample.py [--redraw]

With --redraw, the sound and the times stay as they are, and only the pictures are made again.
"""

import csv
import io
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")

import av
import chamber
import numpy as np
from chamber import HEIGHT, WIDTH, Look
from huggingface_hub import hf_hub_download
from PIL import Image, ImageDraw, ImageFont

if TYPE_CHECKING:
    from piper import PiperVoice

FOLDER = Path(__file__).parent / "sample"
FRAME_RATE = 25
SAMPLE_RATE = 22050  # that of all three voices
SAMPLES_PER_FRAME = SAMPLE_RATE // FRAME_RATE
LEAD_SECONDS, TURN_GAP_SECONDS, SENTENCE_GAP_SECONDS = 1.6, 0.8, 0.3

VOICES = {
    "chair": "en/en_GB/cori/high/en_GB-cori-high",
    "member-1": "en/en_US/john/medium/en_US-john-medium",
    "member-2": "en/en_US/ljspeech/medium/en_US-ljspeech-medium",
}
LOOKS = {
    "chair": Look("#e6b99c", "#8d8a8c", "bob", "#b5605f", "#2b2d3a", "#f2efe8", "#8a2f39", "#b99a72"),
    "member-1": Look("#c48d62", "#2a1f1b", "short", "#96594a", "#2f4f80", "#e4ecf5", "#3d6b52", "#c9c2b0", "#b8433a"),
    "member-2": Look("#8d5a3c", "#1c1517", "curls", "#6e2f31", "#d69a2d", "#f5efe2", "#33587a", "#8fa9ad"),
}
MEMBERS = {
    "member-1": (101, "Member 1", "Group A", "North"),
    "member-2": (102, "Member 2", "Group B", "Coast"),
    "chair": (103, "Member 3", "Group C", "Valley"),
}
CAPTION_DELAY, CAPTION_SECONDS, SHORTEST_CAPTIONED = 1.2, 5.0, 4.0
WIDE_PLACES = {"chair": (320, 118), "member-1": (150, 226), "member-2": (490, 226)}
WIDE_REDUCTION = 5

DEBATE = [
    ("chair", "The sitting is open. Our only item today is the motion on evening hours in public libraries. "
     "I call the member for the northern district."),
    ("member-1", "Thank you, Chair. In my district, the library closes at five, just as most people leave work. "
     "Students do their homework at the bus station, because it is warm and has a light. "
     "This motion would keep every branch open until nine, on three evenings a week."),
    ("chair", "Thank you. The member for the coast has the floor."),
    ("member-2", "I share the aim, but I have read the budget. Longer hours need more staff, and the motion does not "
     "say who will pay them. Small towns would have to buy fewer books to keep the doors open. "
     "Would the member accept a trial of one year, paid for from the national fund?"),
    ("member-1", "Yes, gladly."),
    ("member-2", "Then let us also count the visitors, and publish the figures every month, "
     "so that this house can judge the result for itself."),
    ("chair", "Does the mover requested to reply? You have one minute."),
    ("member-1", "Only briefly. A trial is a fair test, and I am confident that the reading rooms will be full. "
     "I ask members on all sides to support the motion as amended."),
    ("member-2", "On those terms, my group will vote in favour, and I thank the member for listening."),
    ("chair", "That concludes the debate. The vote will be held tomorrow at noon. The sitting is closed."),
]  # fmt: skip
# Turn -> the share of it at which the camera leaves the speaker, the share at which it returns, and whom it shows.
CUTAWAYS = {1: (0.45, 0.68, "member-2"), 3: (0.36, 0.54, ""), 7: (0.4, 0.65, "chair")}


class Turn(NamedTuple):
    start: float
    end: float
    speaker: str


class Shot(NamedTuple):
    start: float
    end: float
    kind: str
    shown: str


def silence(seconds: float) -> np.ndarray:
    return np.zeros(round(seconds * SAMPLE_RATE), np.float32)


def load_voice(name: str) -> "PiperVoice":
    from piper import PiperVoice  # --redraw does without it

    return PiperVoice.load(*(hf_hub_download("rhasspy/piper-voices", name + end) for end in (".onnx", ".onnx.json")))


def say(voice: "PiperVoice", text: str) -> np.ndarray:
    parts = []
    for sentence in voice.synthesize(text):
        samples = sentence.audio_float_array
        audible = np.flatnonzero(np.abs(samples) > 0.02)
        parts += [samples[audible[0] : audible[-1]], silence(SENTENCE_GAP_SECONDS)]
    speech = np.concatenate(parts[:-1])
    return speech * 0.07 / speech.std()


def record() -> tuple[np.ndarray, list[Turn]]:
    voices = {speaker: load_voice(name) for speaker, name in VOICES.items()}
    sound, turns = silence(LEAD_SECONDS), []
    for speaker, text in DEBATE:
        speech = say(voices[speaker], text)
        turns.append(Turn(len(sound) / SAMPLE_RATE, (len(sound) + len(speech)) / SAMPLE_RATE, speaker))
        sound = np.concatenate([sound, speech, silence(TURN_GAP_SECONDS)])
    sound = np.concatenate([sound, silence(LEAD_SECONDS)])
    return sound[: len(sound) // SAMPLES_PER_FRAME * SAMPLES_PER_FRAME], turns


def direct(turns: list[Turn], duration: float) -> list[Shot]:
    cuts = [(0.0, "wide", "")]
    for index, turn in enumerate(turns):
        cuts.append((turn.start + (-0.3 if index else 1.0), "speaker", turn.speaker))
        if index in CUTAWAYS:
            *shares, shown = CUTAWAYS[index]
            away, back = (turn.start + share * (turn.end - turn.start) for share in shares)
            cuts += [(away, "listener" if shown else "wide", shown), (back, "speaker", turn.speaker)]
    cuts.append((turns[-1].end + 0.3, "wide", ""))
    times = [round(time * FRAME_RATE) / FRAME_RATE for time, _, _ in cuts] + [duration]
    return [Shot(times[index], times[index + 1], kind, shown) for index, (_, kind, shown) in enumerate(cuts)]


def mouths(sound: np.ndarray, turns: list[Turn]) -> dict[str, np.ndarray]:
    """How far each mouth is open in each frame: as far as its voice is loud."""
    loudness = sound.reshape(-1, SAMPLES_PER_FRAME).std(axis=1)
    steps = np.round(np.minimum(loudness / np.percentile(loudness, 95), 1) * chamber.MOUTH_STEPS)
    opening = {speaker: np.zeros(len(steps), int) for speaker in LOOKS}
    for turn in turns:
        frames = slice(int(turn.start * FRAME_RATE), int(turn.end * FRAME_RATE) + 1)
        opening[turn.speaker][frames] = steps[frames]
    return opening


def pose(speaker: str, mouth: int, time: float) -> Image.Image:
    """The figure swaying and blinking, out of step with the others."""
    time += 1.3 * list(LOOKS).index(speaker)
    figure = chamber.figure(LOOKS[speaker], mouth, blinking=time % 3.7 < 0.12)
    lean = 0.9 * np.sin(0.9 * time) + 0.4 * np.sin(2.1 * time)
    return figure.rotate(lean, Image.Resampling.BILINEAR, center=(WIDTH / 2, HEIGHT))


def caption(turns: list[Turn], time: float) -> tuple[str, str] | None:
    """As on television, it comes late, and may linger into the next turn."""
    for turn in turns:
        if turn.end - turn.start > SHORTEST_CAPTIONED and 0 <= time - turn.start - CAPTION_DELAY < CAPTION_SECONDS:
            return MEMBERS[turn.speaker][1:3]
    return None


def draw(shot: Shot, mouth: dict[str, int], time: float, words: tuple[str, str] | None) -> Image.Image:
    if shot.shown:
        image = chamber.seat(LOOKS[shot.shown]).copy()
        image.alpha_composite(pose(shot.shown, mouth[shot.shown], time))
        image.alpha_composite(chamber.desk())
    else:
        image = chamber.hall().copy()
        for speaker, (x, y) in WIDE_PLACES.items():
            pen = ImageDraw.Draw(image)
            pen.rounded_rectangle([x - 32, y - 44, x + 32, y + 4], 10, LOOKS[speaker].seat)
            figure = pose(speaker, mouth[speaker], time).reduce(WIDE_REDUCTION)
            image.alpha_composite(figure, (x - figure.width // 2, y - figure.height))
            pen.rounded_rectangle([x - 48, y - 4, x + 48, y + 22], 3, "#94683f")
    pen = ImageDraw.Draw(image)
    pen.rounded_rectangle([12, 12, 92, 34], 4, "#1d1f24")
    pen.text((52, 23), "synthetic", "white", ImageFont.load_default(14), anchor="mm")
    if words:
        pen.rounded_rectangle([12, 272, 120, 316], 4, "#1d1f24")
        pen.text((22, 286), words[0], "white", ImageFont.load_default(18), anchor="lm")
        pen.text((22, 305), words[1], "white", ImageFont.load_default(13), anchor="lm")
    return image.convert("RGB")


def encoded(sound: np.ndarray) -> bytes:
    """The sound with some room tone, as AAC in MP4."""
    room_tone = np.random.default_rng(0).normal(0, 3e-4, len(sound))
    with av.open(file := io.BytesIO(), "w", "mp4") as container:
        audio = container.add_stream("aac", SAMPLE_RATE, layout="mono", bit_rate=56_000)
        block = av.AudioFrame.from_ndarray((sound + room_tone).astype(np.float32)[None], "fltp", "mono")
        block.pts, block.sample_rate = 0, SAMPLE_RATE
        container.mux([*audio.encode(block), *audio.encode()])
    return file.getvalue()


def film(path: Path, recorded: bytes, turns: list[Turn], shots: list[Shot]) -> None:
    """Draw the picture to the sound of an MP4 file, which is copied as it is."""
    with av.open(io.BytesIO(recorded)) as source:
        sound = np.concatenate([block.to_ndarray()[0] for block in source.decode(audio=0)])
    opening = mouths(sound[: round(shots[-1].end * FRAME_RATE) * SAMPLES_PER_FRAME], turns)
    with av.open(io.BytesIO(recorded)) as source, av.open(str(path), "w", options={"movflags": "+faststart"}) as out:
        video = out.add_stream("libx264", FRAME_RATE, {"crf": "25", "g": "50"}, width=WIDTH, height=HEIGHT)
        audio = out.add_stream_from_template(source.streams.audio[0])
        packets = [packet for packet in source.demux(audio=0) if packet.size]
        for shot in shots:
            for index in range(round(shot.start * FRAME_RATE), round(shot.end * FRAME_RATE)):
                time, mouth = index / FRAME_RATE, {speaker: steps[index] for speaker, steps in opening.items()}
                picture = av.VideoFrame.from_image(draw(shot, mouth, time, caption(turns, time)))
                picture.pts = index
                packets += video.encode(picture)
        for packet in sorted([*packets, *video.encode()], key=lambda packet: packet.dts * packet.time_base):
            packet.stream = audio if packet.stream.type == "audio" else video
            out.mux(packet)


def write_members() -> None:
    with (FOLDER.parent / "members.csv").open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([("id", "name", "party", "district"), *MEMBERS.values()])
    (FOLDER.parent / "portraits").mkdir(exist_ok=True)
    for speaker, (_, name, *_) in MEMBERS.items():
        image = Image.new("RGBA", (WIDTH, HEIGHT), "#d9dde3")
        image.alpha_composite(chamber.figure(LOOKS[speaker], 0, blinking=False))
        image.crop((190, 10, 450, 340)).convert("RGB").save(FOLDER.parent / f"portraits/{name}.jpg", quality=85)


def write_references(turns: list[Turn], shots: list[Shot]) -> None:
    lines = [f"SPEAKER sample 1 {start:.3f} {end - start:.3f} <NA> <NA> {who} <NA> <NA>\n" for start, end, who in turns]
    (FOLDER / "sample.rttm").write_text("".join(lines))
    with (FOLDER / "sample.shots.csv").open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([Shot._fields, *shots])


def read_references() -> tuple[list[Turn], list[Shot]]:
    lines = map(str.split, (FOLDER / "sample.rttm").read_text().splitlines())
    _, *rows = csv.reader((FOLDER / "sample.shots.csv").read_text().splitlines())
    turns = [Turn(float(line[3]), float(line[3]) + float(line[4]), line[7]) for line in lines]
    return turns, [Shot(float(start), float(end), kind, shown) for start, end, kind, shown in rows]


def main() -> None:
    if "--redraw" in sys.argv:
        recorded = (FOLDER / "sample.mp4").read_bytes()
    else:
        sound, turns = record()
        recorded = encoded(sound)
        write_references(turns, direct(turns, len(sound) / SAMPLE_RATE))
    film(FOLDER / "sample.mp4", recorded, *read_references())
    write_members()


if __name__ == "__main__":
    main()

import json
import subprocess
import sys

import av
import numpy as np
import pytest
from PIL import Image

from h2auth_core import Recording
from h2auth_core.cli import main

FORMATS = [
    ("wav", "pcm_u8", 8000),
    ("wav", "pcm_s24le", 96_000),
    ("wav", "pcm_s32le", 44_100),
    ("wav", "pcm_f32le", 22_050),
    ("flac", "flac", 48_000),
    ("mp3", "libmp3lame", 44_100),
    ("ipod", "aac", 44_100),
    ("ogg", "libopus", 48_000),
]


@pytest.fixture
def folder(take, tmp_path):
    take().save(tmp_path)
    return tmp_path


def verify(folder, *options, verifier="verifier.wav"):
    return main(["verify", str(folder / "drone.wav"), str(folder / verifier), *map(str, options)])


def write(path, recording, container="wav", codec="pcm_s16le"):
    with path.open("wb") as file:
        recording.encode(file, container=container, codec=codec)


def write_video(path, recording):
    with av.open(str(path), "w") as output:
        video = output.add_stream("mpeg4", rate=1, width=64, height=64)
        if recording:
            audio = output.add_stream("aac", rate=recording.rate_hz, layout="stereo")
            frame = av.AudioFrame.from_ndarray(recording.samples[None], format="flt", layout="mono")
            frame.sample_rate = recording.rate_hz
            output.mux(audio.encode(frame) + audio.encode(None))
        output.mux(video.encode(av.VideoFrame.from_image(Image.new("RGB", (64, 64)))))
        output.mux(video.encode(None))


@pytest.mark.parametrize(("scene", "status"), [("genuine", 0), ("impostor", 1)])
@pytest.mark.parametrize(("container", "codec", "rate_hz"), FORMATS)
def test_any_common_format_gives_the_clean_files_verdict(
    take, tmp_path, scene, status, container, codec, rate_hz
):
    take(scene).save(tmp_path)
    write(tmp_path / "saved", take(scene).verifier.resampled(rate_hz), container, codec)

    assert verify(tmp_path, verifier="saved") == status


def test_a_video_and_a_very_quiet_file_are_accepted(take, folder):
    write_video(folder / "clip.mp4", take().verifier)
    write(folder / "quiet.wav", Recording(take().verifier.samples / 300, take().verifier.rate_hz))

    assert verify(folder, verifier="clip.mp4") == 0
    assert verify(folder, verifier="quiet.wav") == 0


def test_json_holds_the_verdict_and_every_check(folder, capsys):
    verify(folder, "--json", "--report", folder / "report.json")

    printed = json.loads(capsys.readouterr().out)
    assert (printed["accepted"], printed["outcome"], printed["reason"]) == (
        True,
        "accepted",
        "verified",
    )
    assert printed["score"] == printed["checks"]["match"]["score"] > 0
    assert printed["checks"]["motion"]["passed"] is True
    assert 0 < printed["lag_s"] < 0.25


def test_the_plot_is_a_png(folder):
    verify(folder, "--plot", folder / "why")

    with Image.open(folder / "why") as image:
        assert image.format == "PNG"


def test_the_same_file_twice_is_named(folder, capsys):
    assert verify(folder, verifier="drone.wav") == 1
    assert "copy of the other" in capsys.readouterr().out


def test_a_silent_file_is_named(folder, capsys):
    write(folder / "silent.wav", Recording(np.zeros(24_000), 8000))

    assert verify(folder, verifier="silent.wav") == 1
    assert "silent" in capsys.readouterr().out


def with_nan(path, whole):
    write(path, whole, codec="pcm_f32le")
    path.write_bytes(path.read_bytes()[:-4] + np.float32("nan").tobytes())


def truncated(path, whole):
    write(path, whole)
    path.write_bytes(path.read_bytes()[:30_000])


UNUSABLE = {
    "No such file": lambda path, whole: None,
    "directory": lambda path, whole: path.mkdir(),
    "empty": lambda path, whole: path.touch(),
    "not audio": lambda path, whole: path.write_text("Dear carrier,\n" * 100),
    "no audio track": lambda path, whole: write_video(path, None),
    "shorter than 1 s": lambda path, whole: write(path, whole.cut(0, 0.5)),
    "NaN": with_nan,
    "cut off": truncated,
}


@pytest.mark.parametrize("cause", UNUSABLE)
def test_an_unusable_file_gets_one_line_with_its_name_and_the_cause(take, folder, capfd, cause):
    UNUSABLE[cause](folder / "bad.mp4", take().verifier)

    assert verify(folder, verifier="bad.mp4") == 2
    out, err = capfd.readouterr()
    (line,) = err.splitlines()
    assert cause in line.partition("bad.mp4: ")[2]
    assert not out


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not a report"),
        ("[]", "not a report"),
        ('{"level_db": 99}', "no 'expected_level_db'"),
        (
            '{"level_db": 9, "expected_level_db": 9, "rotor_speeds": {"blade_pass_hz": [1]}}',
            "one list of readings per rotor",
        ),
    ],
)
def test_a_bad_report_is_named(folder, capsys, text, cause):
    (folder / "report.json").write_text(text)

    assert verify(folder, "--report", folder / "report.json") == 2
    assert cause in capsys.readouterr().err


def test_simulating_and_verifying_import_no_heavy_library(tmp_path):
    script = (
        "import sys; from h2auth_core.cli import main; main(['simulate', 'genuine', '.']);"
        "main(['verify', 'drone.wav', 'verifier.wav']); print(*sys.modules)"
    )
    output = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True
    ).stdout.split()

    assert "accepted" in output
    assert not {"scipy", "sklearn", "matplotlib", "tqdm"} & set(output)

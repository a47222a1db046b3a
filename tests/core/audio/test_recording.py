import gc
import io
import wave
from pathlib import Path

import numpy as np
import pytest

from h2auth_core import Recording, UnusableAudioError
from h2auth_core.audio.recording import MAX_DURATION_S


def tone(hz, rate_hz, duration_s=2.0):
    return Recording(
        0.5 * np.sin(2 * np.pi * hz * np.arange(int(duration_s * rate_hz)) / rate_hz), rate_hz
    )


def encoded(recording, container="wav", codec="pcm_s16le"):
    file = io.BytesIO()
    recording.encode(file, container=container, codec=codec)
    return file.getvalue()


@pytest.mark.parametrize(
    ("samples", "rate_hz", "cause"),
    [
        ([], 8000, "no samples"),
        (np.zeros((100, 2)), 8000, "mono"),
        ([[0.0], [0.0, 1.0]], 8000, "one row"),
        ([0.0, np.nan], 8000, "NaN"),
        ([0.0, 1e300], 8000, "infinite"),
        ([1j], 8000, "real numbers"),
        ("sound", 8000, "real numbers"),
        ([0.0], 0, "sample rate"),
        ([0.0], 8000.5, "sample rate"),
        ([0.0], float("nan"), "sample rate"),
        ([0.0], "8000", "sample rate"),
        (np.zeros(8000 * 121), 8000, "limit of 120 s"),
    ],
)
def test_a_bad_array_is_refused_with_its_cause(samples, rate_hz, cause):
    with pytest.raises(UnusableAudioError, match=cause):
        Recording(samples, rate_hz)


def test_later_changes_to_the_callers_array_do_not_reach_the_recording():
    samples = np.zeros(10, np.float32)
    recording = Recording(samples, 8000)
    samples[0] = np.nan

    assert not recording.samples.any()


@pytest.mark.parametrize(("from_hz", "to_hz"), [(48_000, 8000), (44_100, 8000), (8000, 16_000)])
def test_resampling_keeps_pitch_level_and_timing(from_hz, to_hz):
    resampled = tone(440, from_hz).resampled(to_hz)

    expected = tone(440, to_hz).samples
    assert len(resampled.samples) == len(expected)
    np.testing.assert_allclose(resampled.samples[100:-100], expected[100:-100], atol=2e-3)


def test_resampling_drops_what_the_new_rate_cannot_hold():
    assert tone(6000, 48_000).resampled(8000).samples[100:-100].std() < 1e-3


def test_a_cut_ends_where_the_sound_does():
    recording = Recording(np.arange(16_000), 8000)

    np.testing.assert_array_equal(recording.cut(1.5, 1.0).samples, np.arange(12_000, 16_000))


@pytest.mark.parametrize("name", ["a:b.wav", "ünï cödé 100%d.mp3", "no extension", "-"])
def test_a_file_is_read_by_its_content_under_any_name(tmp_path, name):
    (tmp_path / name).write_bytes(encoded(tone(440, 16_000)))

    read = Recording.from_file(tmp_path / name)

    np.testing.assert_allclose(read.samples, tone(440, 16_000).samples, atol=1e-4)


def test_tags_in_a_legacy_encoding_do_not_matter():
    tagged = encoded(tone(440, 8000)).replace(b"Lavf", "Café".encode("latin-1"))

    assert b"Caf" in tagged
    assert Recording.decode(io.BytesIO(tagged)).duration_s == 2


def test_a_dead_channel_does_not_hide_the_live_one(tmp_path):
    live = tone(440, 8000).samples
    with wave.open(str(tmp_path / "stereo.wav"), "wb") as file:
        file.setparams((2, 2, 8000, 0, "NONE", ""))
        file.writeframes((np.column_stack([0 * live, live]) * 32767).astype("<i2").tobytes())

    read = Recording.from_file(tmp_path / "stereo.wav")

    assert np.corrcoef(read.samples, live)[0, 1] > 0.999


@pytest.mark.parametrize(
    ("container", "codec"),
    [
        *(("wav", "pcm_s16le"), ("flac", "flac"), ("mp3", "libmp3lame"), ("mp4", "aac")),
        *(("ogg", "libopus"), ("matroska", "pcm_s16le"), ("webm", "libopus")),
    ],
)
def test_a_truncated_file_is_refused(container, codec):
    noise = Recording(np.random.default_rng(0).uniform(-0.5, 0.5, 64_000), 16_000)
    whole = encoded(noise, container, codec)

    assert Recording.decode(io.BytesIO(whole)).duration_s == pytest.approx(4, abs=0.1)
    with pytest.raises(UnusableAudioError, match=r"cut off|damaged"):
        Recording.decode(io.BytesIO(whole[: len(whole) * 2 // 3]))


def test_a_wav_from_a_pipe_is_whole_although_its_header_has_no_size():
    whole = encoded(tone(440, 8000))

    assert Recording.decode(io.BytesIO(b"RIFF\xff\xff\xff\xff" + whole[8:])).duration_s == 2


def test_an_ogg_file_is_whole_without_its_last_page_or_with_a_tag_after_it():
    whole = encoded(tone(440, 16_000, 3), "ogg", "libopus")

    assert Recording.decode(io.BytesIO(whole[: whole.rindex(b"OggS")])).duration_s > 1.9
    assert Recording.decode(io.BytesIO(whole + b"TAG".ljust(128))).duration_s > 2.9


def test_decoding_leaves_no_thread_behind():
    """FFmpeg's own threads are unknown to `threading`, and would wait for the garbage collector."""
    wav = encoded(tone(440, 8000))
    gc.collect()
    gc.disable()
    try:
        before = len(list(Path("/proc/self/task").glob("*")))
        tone(440, 48_000).resampled(8000)
        Recording.decode(io.BytesIO(wav))
        assert len(list(Path("/proc/self/task").glob("*"))) == before
    finally:
        gc.enable()


def test_raw_aac_is_whole_although_its_quiet_start_suggests_a_greater_length():
    samples = np.append(np.zeros(44_100), np.random.default_rng(0).uniform(-0.5, 0.5, 88_200))

    read = Recording.decode(io.BytesIO(encoded(Recording(samples, 44_100), "adts", "aac")))

    assert read.duration_s == pytest.approx(3, abs=0.1)


def test_decoding_an_overlong_file_stops_at_the_limit():
    hours = io.BytesIO()
    with wave.open(hours, "wb") as file:
        file.setparams((1, 1, 8000, 0, "NONE", ""))
        file.writeframes(bytes(2 * 3600 * 8000))
    hours.seek(0)

    with pytest.raises(UnusableAudioError, match="limit"):
        Recording.decode(hours)
    assert hours.tell() < 4 * MAX_DURATION_S * 8000


def test_a_playlist_cannot_name_another_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.wav").write_bytes(encoded(tone(440, 8000)))
    (tmp_path / "list.wav").write_text("ffconcat version 1.0\nfile other.wav\n")

    with pytest.raises(UnusableAudioError, match="not audio"):
        Recording.from_file(tmp_path / "list.wav")

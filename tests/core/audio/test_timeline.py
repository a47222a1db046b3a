import numpy as np
import pytest

from h2auth_core.audio.timeline import Timeline

RATE_HZ = 8000
PACKET = 160
PACKET_S = PACKET / RATE_HZ


def send(timeline, packets, *, arrival=lambda time_s: time_s, stamp=lambda time_s: time_s):
    """Send packets whose samples are their own positions plus one, so that zero means a gap."""
    for packet in packets:
        samples = np.arange(packet * PACKET, (packet + 1) * PACKET, dtype=np.float32) + 1
        timeline.add(samples, stamp(packet * PACKET_S), arrival((packet + 1) * PACKET_S))


def capturing(**options):
    """Return a timeline that captures the third second."""
    timeline = Timeline(RATE_HZ)
    send(timeline, range(100), **options)
    timeline.start_capture(1.0, 2.0)
    return timeline


THIRD_SECOND = np.arange(2 * RATE_HZ, 3 * RATE_HZ) + 1


def test_a_capture_is_handed_over_once_and_only_when_complete():
    timeline = capturing()
    send(timeline, range(100, 149))
    assert timeline.take_capture() is None

    send(timeline, [149])
    np.testing.assert_array_equal(timeline.take_capture(), THIRD_SECOND)
    assert timeline.take_capture() is None


def test_lost_packets_leave_zeros_in_their_place():
    timeline = capturing()
    send(timeline, [*range(100, 110), *range(116, 150)])

    lost = (THIRD_SECOND > 110 * PACKET) & (THIRD_SECOND <= 116 * PACKET)
    np.testing.assert_array_equal(timeline.take_capture(), np.where(lost, 0, THIRD_SECOND))


@pytest.mark.parametrize("again", [109, 108], ids=["repeat", "step back 40 ms"])
def test_packets_that_come_again_do_not_shift_the_rest(again):
    timeline = capturing()
    send(timeline, [*range(100, 110), *range(again, 150)])

    np.testing.assert_array_equal(timeline.take_capture(), THIRD_SECOND)


@pytest.mark.parametrize(
    "stamp",
    [
        lambda time_s: None,
        lambda time_s: time_s + 0.006 * np.sin(1000 * time_s),
        lambda time_s: time_s + 5000 * (time_s > 2.5),
        lambda time_s: time_s % 2.5,
    ],
    ids=["none", "jitter", "clock set", "clock wrapped"],
)
def test_poor_timestamps_splice_nothing(stamp):
    timeline = capturing(stamp=stamp)
    send(timeline, range(100, 150), stamp=stamp)

    np.testing.assert_array_equal(timeline.take_capture(), THIRD_SECOND)


def test_audio_that_was_held_up_before_the_capture_began_stays_out_of_it():
    timeline = Timeline(RATE_HZ)
    send(timeline, range(60), stamp=lambda _: None)
    timeline.start_capture(1.0, 2.0)
    send(timeline, range(60, 210), stamp=lambda _: None, arrival=lambda _: 4.2)

    np.testing.assert_array_equal(timeline.take_capture(), THIRD_SECOND)


@pytest.mark.parametrize(
    ("arrival", "live_from_s"),
    [
        (lambda time_s: time_s, 1.0),
        (lambda time_s: np.ceil(time_s * 3) / 3, 1.0),
        (lambda time_s: max(time_s / 3, time_s - 4), 6.0),
    ],
    ids=["steady", "bursts as in AAC", "opens with old audio"],
)
def test_a_stream_is_live_soon_after_it_keeps_pace_and_not_before(arrival, live_from_s):
    timeline, packet = Timeline(RATE_HZ), 0
    while not timeline.live and packet < 1000:
        send(timeline, [packet], arrival=arrival)
        packet += 1

    assert live_from_s <= packet * PACKET_S <= live_from_s + 0.8


@pytest.mark.parametrize("speed", [0.5, 2.0])
def test_a_stream_that_misstates_its_rate_is_never_live(speed):
    timeline = Timeline(RATE_HZ)
    for packet in range(500):
        send(timeline, [packet], arrival=lambda time_s: time_s / speed)
        assert not timeline.live

    assert timeline.speed == pytest.approx(speed)


@pytest.mark.parametrize("held_s", [0.3, 0.5, 0.6, 0.9])
def test_nor_is_it_live_for_a_moment_as_it_catches_up_after_a_hiccup(held_s):
    timeline, samples = Timeline(8000), np.zeros(160, np.float32)
    for index in range(400):
        sent_s = index * 0.01
        timeline.add(samples, None, 1.5 + held_s if 1.5 < sent_s < 1.5 + held_s else sent_s)
        assert not timeline.live

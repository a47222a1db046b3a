"""A take as wideband microphones hear it, with whatever the verifier's speaker plays."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from math import ceil, floor

import numpy as np

from ..audio.recording import Recording
from ..audio.spectra import TINY, Floats, fast_length
from ..checks.beacon import SPEED_OF_SOUND_M_S, ArrayRecording
from ..checks.beacon.array import Positions
from ..checks.beacon.waveform import CARRIER_HZ
from ..errors import H2AuthError
from .beacon_air import Route
from .signals import RATE_HZ, ROTORS_DB, gain
from .take import Take
from .trajectory import Trajectory
from .yard import Surface, Yard

WIDE_RATE_HZ = 48_000
SPEAKER_DB = 80.0
"""At 1 m, towards the drone: what the benchmark finds enough for the default range."""
BAND_SHARE_DB = -30.0
"""What of the rotors' sound lies from 16 to 20 kHz. Assumed: no recording at hand is so wide."""

_ONE_MICROPHONE = ((0.0, 0.0, 0.0),)
_DOOR_DB = 75.0
OWN_SPEAKER_DB = 82.0
"""At the verifier's microphone, which sits beside the speaker and outside its beam."""
SPEAKER_GAP_M = 0.1
_NOISE_LOOP = 2 * WIDE_RATE_HZ
_GRID_HZ = 100
"""Every common rate has a sample at each multiple of 10 ms."""


@dataclass(frozen=True, eq=False)
class Playback:
    """A sound that leaves a speaker."""

    start_s: float
    """In the time of the track that it is heard on."""
    sound: Recording
    route: Route
    level_db: float
    """At 1 m."""


@dataclass(frozen=True)
class Listener:
    """A wideband microphone or array, and the noise around it."""

    track_db: float = ROTORS_DB
    """The level of the take's own track here."""
    headroom_db: float = 20.0
    """How far above that the microphone clips."""
    band_share_db: float = BAND_SHARE_DB
    whine_hz: float = 16_400.0
    """The tone of the motor controllers' switching, which is as loud as the rest of the band."""
    positions_m: Positions = _ONE_MICROPHONE
    seed: int = 0

    def hear(
        self, track: Recording, start_s: float, duration_s: float, played: Sequence[Playback]
    ) -> tuple[Recording, ...]:
        """Return a window of each channel. Consecutive windows join without a seam."""
        first = round(start_s * WIDE_RATE_HZ)
        rotors = _widened(track, first, round(duration_s * WIDE_RATE_HZ))
        rotors *= gain(self.track_db) / (_spread(track) + TINY)
        # Each microphone has noise of its own, from another part of the loop.
        starts = first + np.linspace(0, _NOISE_LOOP, len(self.positions_m), False, dtype=int)
        heard = rotors + self._noise[(starts[:, np.newaxis] + np.arange(len(rotors))) % _NOISE_LOOP]
        for each in played:
            offset = round(each.start_s * WIDE_RATE_HZ) - first
            if -_span(each.sound, each.route) * WIDE_RATE_HZ < offset < len(rotors):
                arrived = _arrived(self, each.sound, each.route)[:, max(-offset, 0) :]
                part = heard[:, max(offset, 0) :][:, : arrived.shape[1]]
                part += gain(each.level_db) * arrived[:, : part.shape[1]]
        scaled = np.clip(heard * gain(-self.track_db - self.headroom_db), -1, 1)
        return tuple(Recording(channel, WIDE_RATE_HZ) for channel in scaled)

    def hear_array(self, track: Recording, played: Sequence[Playback]) -> ArrayRecording:
        """Return all of a track, with the positions of the microphones."""
        return ArrayRecording(self.hear(track, 0, track.duration_s, played), self.positions_m)

    @cached_property
    def _noise(self) -> Floats:
        """The rotors above the track's band: hiss that falls by 6 dB an octave, and the whine."""
        hz = np.fft.rfftfreq(_NOISE_LOOP, 1 / WIDE_RATE_HZ)
        spectrum = np.random.default_rng(self.seed).standard_normal(2 * len(hz)).view(complex)
        spectrum *= (hz > RATE_HZ / 2) / (hz + 1)
        spectrum /= np.linalg.norm(spectrum[(hz >= 16_000) & (hz <= 20_000)])
        # A few bins wide, since the controllers' oscillators differ a little.
        whine = np.abs(hz - self.whine_hz) < 20
        spectrum[whine] *= (1 + np.linalg.norm(spectrum[whine]) ** -2) ** 0.5
        level = gain(self.track_db + self.band_share_db - 3) * _NOISE_LOOP / 2**0.5
        return np.asarray(np.fft.irfft(spectrum) * level, np.float32)


DRONE_LISTENER = Listener()
DOOR_LISTENER = Listener(_DOOR_DB, seed=1)


def own_route(yard: Yard) -> Route:
    """Return the way to the verifier's own microphone, on which the yard's echoes are faint."""
    beside = Trajectory.at(yard.microphone_m + np.array([0, 0, SPEAKER_GAP_M]))
    return Route(replace(yard, reverberation_db=-7), beside)


def beside_the_speaker(start_s: float, sound: Recording, route: Route) -> Playback:
    """Return a sound as the verifier's own microphone gets it, over its `own_route`."""
    return Playback(start_s, sound, route, OWN_SPEAKER_DB + 20 * np.log10(SPEAKER_GAP_M))


@lru_cache(maxsize=4)
def _dock_routes(distance_m: float) -> tuple[Route, Route]:
    """Return the ways from a dock's speaker to its own microphone, and to a drone above it."""
    wall = Surface(np.array([1.0, 0.0, 0.0]), 3.0, 0.8)
    yard = Yard(np.array([0, 0, -1.0]), (Surface.ground(0.9), wall), (), -14, 0.2)
    hold_m = yard.microphone_m - distance_m * np.array([0.48, 0.36, 0.8])
    return own_route(yard), Route(yard, Trajectory.at(hold_m, sway_m_s=0.08))


def wideband(
    take: Take,
    side: str,
    start_s: float,
    duration_s: float,
    played: Sequence[tuple[float, Recording]],
) -> Recording:
    """Return a window of the "drone" or "verifier" track of a live take, at 48 kHz.

    `played` lists what the verifier's speaker played, each with its start in the take. What it
    holds above 10 kHz is carried. A keyed drone that is elsewhere hears none of it.
    """
    own, upward = _dock_routes(take.distance_m or 0.0)
    if side == "verifier":
        listener, track = DOOR_LISTENER, take.verifier
        heard = [beside_the_speaker(at_s, sound, own) for at_s, sound in played]
    elif side == "drone":
        listener, track = DRONE_LISTENER, take.drone
        audible = played if take.distance_m else ()
        heard = [Playback(at_s, sound, upward, SPEAKER_DB) for at_s, sound in audible]
    else:
        raise H2AuthError(f"a side is 'drone' or 'verifier', not {side!r}")
    if not 0 <= start_s < track.duration_s:
        raise H2AuthError(f"the take lasts {track.duration_s:g} s, and has no second {start_s:g}")
    return listener.hear(track, start_s, duration_s, heard)[0]


def _widened(track: Recording, first: int, count: int) -> Floats:
    """Return samples of a track at `WIDE_RATE_HZ`, resampled with a margin at both ends."""
    cell = WIDE_RATE_HZ // _GRID_HZ
    begin, end = max(floor(first / cell) - 1, 0), ceil((first + count) / cell) + 1
    wide = track.cut(begin / _GRID_HZ, (end - begin) / _GRID_HZ).resampled(WIDE_RATE_HZ)
    return wide.samples[first - begin * cell :][:count].copy()


@lru_cache(maxsize=4)
def _spread(track: Recording) -> float:
    return float(track.samples.std())


def _span(sound: Recording, route: Route) -> float:
    """Return the seconds from a sound's start to the end of its last echo, in whole tenths."""
    flight_s = route.longest_m / SPEED_OF_SOUND_M_S
    return fast_length(ceil(10 * (sound.duration_s + flight_s + route.yard.reverberation_s))) / 10


@lru_cache(maxsize=8)
def _arrived(listener: Listener, sound: Recording, route: Route) -> Floats:
    """Return each channel for a sound of 0 dB at 1 m. A stream asks again with each window."""
    span_s = _span(sound, route)
    wide, narrow, carrier = (round(span_s * hz) for hz in (WIDE_RATE_HZ, RATE_HZ, CARRIER_HZ))
    samples = sound.resampled(WIDE_RATE_HZ).samples
    band = slice(carrier - narrow // 2, wide // 2 + 1)
    spectrum = np.fft.rfft(samples / (samples.std() + TINY), wide)[band]
    envelope = np.fft.ifft(np.fft.ifftshift(np.pad(spectrum, (0, narrow - len(spectrum)))))
    rng = np.random.default_rng([listener.seed, round(route.bearing_deg) % 360])
    arrived = route.carry(rng, envelope, np.array(listener.positions_m))
    spectra = np.fft.fftshift(np.fft.fft(arrived), axes=1)[:, : len(spectrum)]
    return np.fft.irfft(np.pad(spectra, ((0, 0), (band.start, 0))), wide).astype(np.float32)

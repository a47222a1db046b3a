"""How closely the tones follow reported rotor speeds."""

from math import log, sqrt

import numpy as np

from ...audio.spectra import TINY, Floats, correlation
from ..report import RotorSpeeds
from .tones import FRAME_S, HZ, ToneMaps

MIN_NUDGE = 0.004
"""Speeds that vary by a smaller share than this are a steady hover, which any drone can copy."""
MIN_RATE_HZ = 4.0
"""Fewer readings a second cannot trace a nudge."""
BLADE_PASS_RANGE_HZ = (30.0, 1500.0)
"""From a helicopter to a toy. A rotor outside the range is at rest, or misread."""

_TELEMETRY_LAGS_S = (0.0, 0.02, 0.04, 0.06)
"""How late a flight controller's readings may be."""
_TOP_HZ = 2400
_MAX_HARMONICS = 16
"""High harmonics are the more exacting, but those of a large drone run into each other."""
_PITCH_STEP = 0.002
_PITCH_MARGIN = 0.1
"""Pitches are tried in these steps, to this share beyond the reported ones: room for a rival."""
_DECOY_SHIFTS = 16
_BIN_HZ = float(HZ[1] - HZ[0])


def following(maps: ToneMaps, speeds: RotorSpeeds, start_s: float) -> dict[str, float] | None:
    """Return the quantities by name, or None unless the readings trace a nudge all through.

    The maps start `start_s` after the first reading.
    """
    frames = np.arange(len(maps.weight))
    if (candidates := _log_pitches(speeds, start_s + frames * FRAME_S)) is None:
        return None
    pitches = np.arange(
        candidates.min() - _PITCH_MARGIN, candidates.max() + _PITCH_MARGIN, _PITCH_STEP
    )
    harmonics = int(np.clip(_TOP_HZ / np.exp(candidates.mean()), 2, _MAX_HARMONICS))
    teeth = np.outer(np.arange(1, harmonics + 1), np.exp(pitches))
    bins = np.rint((teeth - HZ[0]) / _BIN_HZ).astype(np.intp)
    drone, door = (
        np.ascontiguousarray(side.contrast.T).take(bins, axis=0, mode="clip").sum(axis=0).T
        / sqrt(harmonics)
        for side in (maps.drone, maps.door)
    )
    all_tracks = np.rint((candidates - pitches[0]) / _PITCH_STEP).astype(np.intp)
    # The sound shows how late the readings are.
    tracks = all_tracks[np.argmax((drone + door)[frames, all_tracks].mean(axis=(1, 2)))]
    width = 2 * _BIN_HZ / (harmonics * np.exp(candidates.mean())) / _PITCH_STEP
    distance = np.abs(np.arange(len(pitches)) - tracks[:, :, np.newaxis]).min(axis=0) / width
    decoys = _decoys(tracks, len(pitches))
    return {
        f"{side}_{name}": value
        for side, comb in (("door", door), ("drone", drone))
        for name, value in _on_tracks(comb, tracks, decoys, distance).items()
    } | {
        "pitches_coincide": correlation(drone, door),
        "reported_share": float(np.mean(distance <= 1)),
        "blade_pass": float(candidates.mean()),
        "nudge": log(candidates[0].std(axis=1).mean() + 1e-4),
    }


def _log_pitches(speeds: RotorSpeeds, times_s: Floats) -> Floats | None:
    """Return the logarithms of the turning rotors' readings, shape (lags, rotors, times)."""
    low_hz, high_hz = BLADE_PASS_RANGE_HZ
    readings = speeds.blade_pass_hz
    turning = readings[((low_hz <= readings) & (readings <= high_hz)).all(axis=1)]
    if not turning.size or not speeds.rate_hz >= MIN_RATE_HZ:
        return None
    read_at_s = np.arange(turning.shape[1]) / speeds.rate_hz
    if read_at_s[-1] < times_s[-1] - 1 / MIN_RATE_HZ:
        return None
    late_s = np.add.outer(_TELEMETRY_LAGS_S, times_s)
    pitches: Floats = np.log(
        np.stack([np.interp(late_s, read_at_s, rotor) for rotor in turning], 1)
    )
    return pitches if pitches[0].std(axis=1).mean() >= MIN_NUDGE else None


def _decoys(tracks: np.ndarray, pitch_count: int) -> np.ndarray:
    """Return the same speeds in other orders: shifted, backwards and upside down."""
    frames = tracks.shape[1]
    shifts = np.linspace(0.1 * frames, 0.9 * frames, _DECOY_SHIFTS).astype(np.intp)
    orders = (np.arange(frames) + shifts[:, np.newaxis]) % frames
    mirrored = np.rint(2 * tracks.mean(axis=1, keepdims=True) - tracks).astype(np.intp)
    mirrored = mirrored.clip(0, pitch_count - 1)
    return np.hstack([tracks[:, orders], tracks[:, orders[:, ::-1]], mirrored[:, orders]])


def _on_tracks(
    comb: Floats, tracks: np.ndarray, decoys: np.ndarray, distance: Floats
) -> dict[str, float]:
    """Compare one side's harmonics on the reported tracks with those on decoys and elsewhere."""
    frames = np.arange(len(comb))
    spread = float(comb.std()) + TINY
    on_decoys = comb[frames, decoys].mean(axis=(0, 2))
    lead = float(comb[frames, tracks].mean() - on_decoys.mean())
    on, off = (
        np.where(near, comb, comb.min()).max(axis=1) for near in (distance <= 1, distance > 2)
    )
    return {
        "lead_over_decoys": lead / (float(on_decoys.std()) + TINY),
        "lead": lead / spread,
        "lead_over_rivals": float(np.mean(on - off)) / spread,
        "strongest_is_reported": float(np.mean(on > off)),
        "harmonics": log(spread),
    }

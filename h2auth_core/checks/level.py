"""The `level` check: nothing near the drone may be about as loud as its own rotors.

Section 6.2 of the paper, stated relative to the airframe's level at its present rotor speed.
"""

import numpy as np

from ..audio.recording import Recording
from ..audio.spectra import decibels
from .evidence import Evidence
from .quality import is_windy
from .verdict import CheckResult, Finding, Reason

LOUDNESS_EXPONENT = 2.5
"""Sound pressure is taken to grow with this power of the rotor speed."""
MAX_EXCESS_DB = 2.5
"""The paper finds that ambient sound adds at most 1.4 dB, and a successful attack at least 3.4."""
ATTACK_EXCESS_DB = 3.4
"""Below this, a loud street and an error of calibration can add up to a failed check."""
MAX_SHORTFALL_DB = 10.0
"""Further below its calibration, the microphone is covered or broken and its level says nothing."""


def check_level(evidence: Evidence) -> Finding:
    """Compare the reported level with the expected one. The score is the excess in dB."""
    report = evidence.report
    excess_db = float(report.level_db) - float(report.expected_level_db) if report else -np.inf
    if not excess_db >= -MAX_SHORTFALL_DB:
        return Finding(CheckResult(None), Reason.NO_REPORT)
    result = CheckResult(excess_db <= MAX_EXCESS_DB, excess_db, MAX_EXCESS_DB - excess_db)
    if result.passed:
        return Finding(result)
    if is_windy(evidence.drone):
        return Finding(result, Reason.WIND)
    # Only what no ambient sound reaches is called an attack.
    return Finding(result, Reason.TOO_LOUD if excess_db > ATTACK_EXCESS_DB else Reason.NOISY)


def weighted_level_db(recording: Recording) -> float:
    """Return the A-weighted level (IEC 61672) relative to full scale, for use in a `Report`.

    The weighting leaves out the rumble of wind, which would otherwise pass for an attack.
    """
    count = len(recording.samples)
    hz2 = np.fft.rfftfreq(count, 1 / recording.rate_hz) ** 2
    poles = (hz2 + 20.6**2) * np.sqrt((hz2 + 107.7**2) * (hz2 + 737.9**2)) * (hz2 + 12194**2)
    weights = 1.2589 * 12194**2 * hz2**2 / poles
    return decibels(2 * np.sum(np.abs(np.fft.rfft(recording.samples) * weights) ** 2) / count**2)

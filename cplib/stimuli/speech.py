"""A small formant synthesiser, after Klatt (1980): a stop consonant, then the vowel of "spa"."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray
from scipy.linalg.blas import dtbsv
from scipy.special import diric

from cplib import checks
from cplib.seeds import stream

Floats = NDArray[np.float64]

SAMPLE_RATE = 16_000  # Hz
# Each sample's time in ms. The consonant is released at 0, after a silence.
TIMES = np.arange(-140 * 16, 340 * 16) / 16
MOST_SYLLABLES = 2000

# The formants, in Hz, of a voice whose `formant_scale` is 1.
VOWEL = np.array([730, 1200, 2500, 3500, 4500, 5500, 6600])
_BANDWIDTHS = (90, 90, 140, 250, 300, 500, 700)
# Where the first three start in /ba/, /da/ and /ga/, which are places 0, 1 and 2.
ONSETS = np.array([[280, 900, 2100], [280, 1550, 2850], [280, 2200, 2100]])
# Root mean squares: of the vowel, of the burst's first 10 ms, of the breath and of the background.
_LOUD, _BURST, _BREATH, _HISS = 0.1, 0.07, 0.009, 6e-5
_QUIET = 0.005  # a spectrogram's zero


class Voice(NamedTuple):
    """What sets one speaker apart. The default is like a man's voice.

    >>> from cplib import stimuli
    >>> stimuli.Voice(pitch=210, formant_scale=1.12)  # like a woman's
    Voice(pitch=210, formant_scale=1.12, glide=50)
    """

    pitch: float = 120  # Hz at the release, 60 to 300; it falls by a fifth over the syllable
    formant_scale: float = 1  # multiplies every formant, 0.8 to 1.2; larger for a shorter throat
    glide: float = 50  # ms that the formants take to reach the vowel, 20 to 100


def random_voice(seed: int) -> Voice:
    """Draw a voice with a pitch of 95 to 220 Hz. Higher voices tend to have higher formants.

    >>> from cplib import stimuli
    >>> 95 <= stimuli.random_voice(seed=3).pitch <= 220
    True
    """
    random = stream(seed, "voice")
    height = random.uniform()
    return Voice(
        pitch=95 * (220 / 95) ** height,
        formant_scale=0.97 + 0.15 * height + random.uniform(-0.03, 0.03),
        glide=random.uniform(45, 55),
    )


def syllables(
    *, vot: ArrayLike = 5, place: ArrayLike = 0, voice: Voice | None = None, seed: int = 0
) -> NDArray[np.float32]:
    """Synthesise a continuum of syllables, such as /ba/ to /pa/, or /ba/ through /da/ to /ga/.

    Parameters
    ----------
    vot
        Voice onset time, 0 to 100 ms: how long after the release the voice starts. Until then
        there is only breath. A number, or one for each syllable.
    place
        Where the mouth was closed, from 0 (lips, /b/) through 1 (gum, /d/) to 2 (soft palate, /g/).
        It sets where the second and third formants start. A number, or one for each syllable.
    voice
        A :class:`Voice`, such as one from :func:`random_voice`.
    seed
        Draws the noise. All the syllables share it, so that they differ only as you ask.

    Returns
    -------
    numpy.ndarray
        Shape ``(n_syllables, 7680)``, at most 2,000: sounds of 480 ms at ``SAMPLE_RATE``, 16 kHz,
        with the release at 140 ms. No person has rated them.

    Examples
    --------
    >>> from cplib import stimuli
    >>> stimuli.syllables(vot=[0, 20, 40, 60], voice=stimuli.random_voice(seed=1)).shape
    (4, 7680)
    """
    vots, places = _between("vot", vot, 0, 100), _between("place", place, 0, 2)
    if len(vots) != len(places) and 1 not in (len(vots), len(places)):
        raise ValueError(f"vot has {len(vots)} values but place has {len(places)}.")
    voice = Voice() if voice is None else voice
    if not isinstance(voice, Voice):
        raise TypeError(f"voice must be a Voice, such as random_voice(0); got {voice!r}.")
    for name, limits in (("pitch", (60, 300)), ("formant_scale", (0.8, 1.2)), ("glide", (20, 100))):
        _between(name, checks.number(name, getattr(voice, name)), *limits)
    noise = stream(seed, "breath").standard_normal((3, len(TIMES)))
    cues = zip(*np.broadcast_arrays(vots, places), strict=True)
    return np.array([_syllable(v, p, voice, noise) for v, p in cues], np.float32)


def spectrogram(sounds: ArrayLike) -> tuple[Floats, Floats, Floats]:
    """Measure how loud each frequency is at each moment of one syllable, or of several.

    Returns the times in ms from the release, the frequencies in Hz, and the levels, shaped
    ``(..., n_times, n_frequencies)``. These are in dB above a faint level, and never negative. The
    window lasts 6 ms, so that formants show as bands and the voice's pulses as stripes.

    >>> from cplib import stimuli
    >>> times, frequencies, levels = stimuli.spectrogram(stimuli.syllables(vot=[0, 60]))
    >>> levels.shape == (2, len(times), len(frequencies))
    True
    """
    samples = np.asarray(sounds, np.float64)
    if samples.shape[-1:] != TIMES.shape:
        raise ValueError(f"A syllable has {len(TIMES)} samples; got shape {samples.shape}.")
    width, hop, size = 96, 16, 256
    pieces = sliding_window_view(samples, width, axis=-1)[..., ::hop, :] * np.hanning(width)
    times = sliding_window_view(TIMES, width)[::hop].mean(axis=1)
    levels = 10 * np.log10(1 + np.abs(np.fft.rfft(pieces, size) / _QUIET) ** 2)
    return times, np.linspace(0, SAMPLE_RATE / 2, size // 2 + 1), levels


def _between(name: str, values: ArrayLike, low: float, high: float) -> Floats:
    given = np.atleast_1d(values)
    if given.dtype.kind not in "iuf":
        raise TypeError(f"{name} must be a number or a list of numbers; got {values!r}.")
    if given.ndim > 1 or not 1 <= len(given) <= MOST_SYLLABLES:
        raise ValueError(f"{name} must list 1 to {MOST_SYLLABLES} values; got shape {given.shape}.")
    if len(outside := given[~((low <= given) & (given <= high))]):
        raise ValueError(f"{name} must be from {low} to {high}; got {outside[0]}.")
    return given.astype(np.float64)


def _syllable(vot: float, place: float, voice: Voice, noise: Floats) -> Floats:
    """Send three sources through the throat's resonances: a buzz, a burst and breath."""
    onsets = [*(np.interp(place, range(3), column) for column in ONSETS.T), *VOWEL[3:]]
    glides = [0.8 * voice.glide, *[voice.glide] * 6]  # the jaw opens a little ahead of the tongue
    formants = [
        voice.formant_scale * np.interp(TIMES, [0, glide], [onset, steady])
        for glide, onset, steady in zip(glides, onsets, VOWEL, strict=True)
    ]

    def throat(source: Floats, level: float, start: float, end: float) -> Floats:
        for formant, bandwidth in zip(formants[1:], _BANDWIDTHS[1:], strict=True):
            source = _resonate(source, formant, bandwidth)
        return level * source / source[(start <= TIMES) & (end > TIMES)].std()

    buzz = throat(_resonate(_buzz(vot, voice.pitch), formants[0], _BANDWIDTHS[0]), _LOUD, 100, 160)
    burst = throat(_resonate(noise[0] * _from(0) * np.exp(-abs(TIMES) / 4), 0, 1500), _BURST, 0, 10)
    # With the vocal folds apart, the first formant is damped almost away.
    breath = throat(_resonate(_tilt(noise[1]), formants[0], 400), _BREATH, 0, 280)
    sound = buzz + burst + breath * (_from(0) - _from(vot))
    return np.asarray(sound * np.interp(TIMES, [100, 170, 250], [1, 0.7, 0]) + _HISS * noise[2])


def _from(time: float) -> Floats:
    return np.heaviside(TIMES - time, 1)


def _buzz(vot: float, pitch: float) -> Floats:
    """Return the puffs of the vocal folds, the first at ``vot``, with no harmonic above Nyquist."""
    pitches = pitch * np.interp(TIMES, [0, 280], [1, 0.8])
    cycles = np.cumsum(pitches) / SAMPLE_RATE
    cycles -= np.interp(vot, TIMES, cycles)
    return _tilt(diric(2 * np.pi * cycles, 2 * int(SAMPLE_RATE / 2 / pitch) + 1) * (cycles > -0.5))


def _tilt(source: Floats) -> Floats:
    """Lose 6 dB an octave: 12 as the air's flow is smoothed, less 6 as it leaves the lips."""
    return np.diff(_resonate(source, 0, 200), prepend=0)


def _resonate(source: Floats, frequency: Floats | float, bandwidth: float) -> Floats:
    """Apply ``y[n] = a x[n] + b y[n-1] + c y[n-2]``, a resonance whose frequency may move.

    The recursion is a banded, triangular system of equations: BLAS solves it with no Python loop.
    """
    radius = np.exp(-np.pi * bandwidth / SAMPLE_RATE)
    b = 2 * radius * np.cos(2 * np.pi * frequency / SAMPLE_RATE) * np.ones_like(source)
    c = np.full_like(source, -(radius**2))
    bands = np.column_stack([np.ones_like(source), -np.roll(b, -1), -c]).T
    return np.asarray(dtbsv(2, bands, (1 - b - c) * source, lower=True))

"""Made-up facial performances, with their truth."""

import numpy as np


def blinks(seconds, rate, rng, shape=(0.5, 1.0, 0.5)):
    """Of three frames each. Also gives the samples at which the lid is shut."""
    values = np.zeros(round(seconds * rate))
    shut = np.round(np.cumsum(rng.uniform(1, 4, round(seconds))) * rate).astype(int)
    shut = shut[shut < len(values) - 3]
    for offset, value in enumerate(shape, -1):
        values[shut + offset] = value
    return values, shut


def speech(seconds, rate, rng):
    """A jaw that opens for each syllable, with pauses. Also the samples at which lips meet."""
    values, shut, at = np.zeros(round(seconds * rate)), [], 0
    while at < len(values) - 3 * rate:
        for syllable in range(rng.integers(3, 8)):
            count = round(rng.uniform(0.18, 0.34) * rate)
            opening = np.sin(np.pi * np.arange(count) / count) ** 2
            values[at : at + count] = rng.uniform(0.3, 0.8) * opening
            shut += [at] * bool(syllable)
            at += count
        at += round(rng.uniform(0.4, 1.2) * rate)
    return values, np.array(shut)


def expression(seconds, rate, rng):
    """A smile or a brow, which eases from one held level to the next."""
    times = np.arange(round(seconds * rate)) / rate
    values, level = np.zeros(len(times)), 0.0
    for start in np.cumsum(rng.uniform(1, 3, round(seconds))):
        share = np.clip((times - start) / rng.uniform(0.25, 0.9), 0, 1)
        step = rng.choice([0, rng.uniform(0.1, 0.9)], p=[0.3, 0.7]) - level
        values, level = values + step * share**2 * (3 - 2 * share), level + step
    return values.round(9)


def drift(seconds, rate, rng):
    """A gaze or a cheek that never rests: waves of up to 2 Hz."""
    times, hertz = np.arange(round(seconds * rate)) / rate, rng.uniform(0.1, 2, 5)
    waves = np.sin(2 * np.pi * (np.outer(times, hertz) + rng.random(5)))
    return 0.5 + 0.08 * waves.sum(axis=1)


def noisy(values, deviation, rng, clipped=True):
    values = values + rng.normal(0, deviation, len(values))
    return values.clip(0, 1) if clipped else values


def left_of(result, seen, truth):
    """The share of the noise that is left."""
    return float(np.linalg.norm(result - truth) / np.linalg.norm(seen - truth))


def timecode(frames, rate=60):
    """As the app writes it, from frames since midnight."""
    seconds, frame = divmod(round(frames * 1000), rate * 1000)
    return (
        f"{seconds // 3600 % 24:02}:{seconds // 60 % 60:02}:{seconds % 60:02}:{frame / 1000:06.3f}"
    )


def live_link(curves, start=14 * 3600 * 60 + 50.25, step=1.0, rate=60):
    """The text of a CSV. `start` and `step` are in frames of its timecode."""
    lines = [f"Timecode,BlendshapeCount,{','.join(curves)},HeadYaw"]
    for row, values in enumerate(zip(*curves.values(), strict=True)):
        cells = ",".join(f"{value:.6f}" for value in values)
        lines.append(f"{timecode(start + row * step, rate)},{len(curves) + 1},{cells},-0.25")
    return "\n".join(lines) + "\n"

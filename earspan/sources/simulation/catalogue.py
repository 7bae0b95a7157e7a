"""The simulated service's songs, with their tags and playlists."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from earspan.measures.arrays import Integers

# A ring: each style is next to those it borrows from.
STYLES = (
    *("pop", "dance", "electronic", "hip-hop", "soul", "jazz"),
    *("classical", "folk", "country", "rock", "metal", "punk"),
)
GENERIC_TAGS = ("favorites", "love", "seen live", "chill", "awesome", "party")
SUBSTYLES = ("classic", "modern", "underground")
SONGS_PER_ARTIST = 5


@dataclass(frozen=True)
class Catalogue:
    """Song number `n` is in style `n // songs_per_style`."""

    songs_per_style: int
    song_ids: np.ndarray
    items: pd.DataFrame
    item_tags: pd.DataFrame
    playlists: pd.DataFrame
    true_items: pd.DataFrame

    def draw_songs(self, rng: np.random.Generator, styles: Integers) -> Integers:
        return _draw_songs(rng, styles, self.songs_per_style)


def make_catalogue(rng: np.random.Generator, songs_per_style: int, playlists: int) -> Catalogue:
    songs = np.arange(len(STYLES) * songs_per_style)
    style = songs // songs_per_style
    ids = np.array([f"song{song:05}" for song in songs])
    items = pd.DataFrame(
        {
            "item_id": ids,
            "title": [f"Song {song}" for song in songs],
            "artist": [f"Artist {song // SONGS_PER_ARTIST}" for song in songs],
        }
    )
    return Catalogue(
        songs_per_style,
        ids,
        items,
        _tags(rng, ids, style),
        _playlists(rng, ids, songs_per_style, playlists),
        pd.DataFrame({"item_id": ids, "style": np.array(STYLES)[style]}),
    )


def _draw_songs(rng: np.random.Generator, styles: Integers, songs_per_style: int) -> Integers:
    """Popularity within a style follows a power law."""
    popularity = 1 / np.arange(1, songs_per_style + 1) ** 0.9
    rank = rng.choice(songs_per_style, styles.shape, p=popularity / popularity.sum())
    return styles * songs_per_style + rank


def _neighbours(rng: np.random.Generator, styles: Integers) -> Integers:
    steps: Integers = rng.choice([-1, 1], len(styles))
    return (styles + steps) % len(STYLES)


def _tags(rng: np.random.Generator, ids: np.ndarray, style: Integers) -> pd.DataFrame:
    names = np.array(STYLES)
    substyle = np.char.add(np.char.add(rng.choice(SUBSTYLES, len(ids)), " "), names[style])
    # Tag, the share of songs that have it, and its range of strengths.
    layers = [
        (
            np.where(rng.random(len(ids)) < 0.2, np.char.title(names[style]), names[style]),
            1,
            70,
            100,
        ),
        (substyle, 0.8, 20, 60),
        (names[_neighbours(rng, style)], 0.4, 5, 30),
        *((tag, 0.15, 1, 20) for tag in GENERIC_TAGS),
    ]
    tagged = rng.random(len(ids)) < 0.95
    frames = [
        pd.DataFrame({"item_id": ids, "tag": tag, "strength": rng.integers(low, high, len(ids))})[
            tagged & (rng.random(len(ids)) < share)
        ]
        for tag, share, low, high in layers
    ]
    return pd.concat(frames).sort_values(["item_id", "tag"], ignore_index=True)


def _playlists(
    rng: np.random.Generator, ids: np.ndarray, songs_per_style: int, count: int
) -> pd.DataFrame:
    lengths = rng.integers(10, 30, count)
    playlist = np.repeat(np.arange(count), lengths)
    theme = rng.integers(len(STYLES), size=count)[playlist]
    style = np.where(rng.random(len(theme)) < 0.85, theme, _neighbours(rng, theme))
    return pd.DataFrame(
        {
            "playlist_id": [f"playlist{number:05}" for number in playlist],
            "item_id": ids[_draw_songs(rng, style, songs_per_style)],
            "position": np.arange(len(playlist)) - (lengths.cumsum() - lengths)[playlist],
        }
    )

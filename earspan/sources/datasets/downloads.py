"""The public data sets that `earspan download` fetches, each from its own publisher."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Download:
    contents: str
    # Rough, to warn of a long wait. The server says how long each file really is.
    size: str
    page: str
    terms: str
    credit: str
    addresses: tuple[str, ...]


GROUPLENS = "https://files.grouplens.org/datasets"
MILLION_SONG = "http://millionsongdataset.com/sites/default/files"
SNAP = "https://snap.stanford.edu/data/amazon/productGraph/categoryFiles"
MCAULEY_LAB = "https://mcauleylab.ucsd.edu/public_datasets/data"
YAMBDA = "https://huggingface.co/datasets/yandex/yambda/resolve/main"
YAMBDA_LISTENS = (f"{YAMBDA}/flat/50m/listens.parquet", f"{YAMBDA}/artist_item_mapping.parquet")


def _movielens(contents: str, size: str, archive: str) -> Download:
    return Download(
        contents,
        size,
        page="https://grouplens.org/datasets/movielens/",
        terms="For research, with acknowledgement. Commercial use needs GroupLens's permission.",
        credit="GroupLens; Harper and Konstan, The MovieLens Datasets, 2015.",
        addresses=(f"{GROUPLENS}/movielens/{archive}",),
    )


def _amazon(contents: str, size: str, page: str, credit: str, *addresses: str) -> Download:
    terms = "Offered for research, with no licence stated. The publisher asks for a citation."
    return Download(contents, size, page, terms, credit, addresses)


def _yambda(contents: str, size: str, *addresses: str) -> Download:
    return Download(
        contents,
        size,
        page="https://huggingface.co/datasets/yandex/yambda",
        terms="Apache 2.0, though the publisher also says that it is for research only.",
        credit="Yandex; Ploshkin and others, Yambda-5B, 2025.",
        addresses=addresses,
    )


CATALOGUE = {
    "hetrec": Download(
        "HetRec 2011: Last.fm artist play counts and tags",
        "3 MB",
        page="https://grouplens.org/datasets/hetrec-2011/",
        terms="Non-commercial use only.",
        credit="Last.fm and its taggers; Cantador, Brusilovsky and Kuflik, HetRec 2011.",
        addresses=(f"{GROUPLENS}/hetrec2011/hetrec2011-lastfm-2k.zip",),
    ),
    "movielens-small": _movielens("MovieLens: 100,000 film ratings", "1 MB", "ml-latest-small.zip"),
    "movielens-32m": _movielens("MovieLens: 32 million film ratings", "250 MB", "ml-32m.zip"),
    "million-song": Download(
        "Million Song: 48 million play counts, tracks, mismatches and tags",
        "1.2 GB",
        page="http://millionsongdataset.com/",
        terms="For research; the Last.fm tags are strictly non-commercial.",
        credit="The Echo Nest; Last.fm; Bertin-Mahieux, Ellis, Whitman and Lamere, "
        "The Million Song Dataset, 2011.",
        addresses=(
            f"{MILLION_SONG}/challenge/train_triplets.txt.zip",
            f"{MILLION_SONG}/AdditionalFiles/unique_tracks.txt",
            f"{MILLION_SONG}/tasteprofile/sid_mismatches.txt",
            f"{MILLION_SONG}/lastfm/lastfm_tags.db",
        ),
    ),
    "amazon-2014": _amazon(
        "Amazon 2014: ratings and metadata of CDs & Vinyl and Digital Music",
        "500 MB",
        "https://jmcauley.ucsd.edu/data/amazon/",
        "He and McAuley, 2016; McAuley, Targett, Shi and van den Hengel, 2015.",
        f"{SNAP}/ratings_CDs_and_Vinyl.csv",
        f"{SNAP}/meta_CDs_and_Vinyl.json.gz",
        f"{SNAP}/ratings_Digital_Music.csv",
        f"{SNAP}/meta_Digital_Music.json.gz",
    ),
    "amazon-2018": _amazon(
        "Amazon 2018: ratings and metadata of CDs & Vinyl",
        "400 MB",
        "https://nijianmo.github.io/amazon/",
        "Ni, Li and McAuley, 2019.",
        f"{MCAULEY_LAB}/amazon_v2/categoryFilesSmall/CDs_and_Vinyl.csv",
        f"{MCAULEY_LAB}/amazon_v2/metaFiles2/meta_CDs_and_Vinyl.json.gz",
    ),
    "amazon-2023": _amazon(
        "Amazon 2023: ratings and metadata of CDs & Vinyl",
        "400 MB",
        "https://amazon-reviews-2023.github.io/",
        "Hou, Li, He, Yan, Chen and McAuley, 2024.",
        f"{MCAULEY_LAB}/amazon_2023/benchmark/0core/rating_only/CDs_and_Vinyl.csv.gz",
        f"{MCAULEY_LAB}/amazon_2023/raw/meta_categories/meta_CDs_and_Vinyl.jsonl.gz",
    ),
    "lastfm-1k": Download(
        "Last.fm 1K: 19 million dated plays of 992 listeners",
        "650 MB",
        page="https://zenodo.org/records/6090214",
        terms="Non-commercial use only, with a reference to Last.fm.",
        credit="Last.fm; Celma, Music Recommendation and Discovery in the Long Tail, 2010.",
        addresses=("https://zenodo.org/records/6090214/files/lastfm-dataset-1K.tar.gz",),
    ),
    "yambda": _yambda("Yambda 50m: listens and artists", "500 MB", *YAMBDA_LISTENS),
    "yambda-with-vectors": _yambda(
        "Yambda 50m: listens, artists and audio vectors",
        "14 GB",
        *YAMBDA_LISTENS,
        f"{YAMBDA}/embeddings.parquet",
    ),
}

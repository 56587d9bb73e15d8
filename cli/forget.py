"""`umore forget`."""

from pathlib import Path

import click

from ..model.errors import UmoreError
from ..stream.kafka.settings import KafkaSettings
from .options import with_settings


@click.command()
@click.argument("posts", nargs=-1)
@click.option(
    "--results",
    multiple=True,
    type=click.Path(path_type=Path),
    help="A run's output, to erase the posts from. Repeatable.",
)
@with_settings(kafka=KafkaSettings)
def forget(posts: tuple[str, ...], results: tuple[Path, ...], kafka: KafkaSettings) -> None:
    """Withdraw deleted posts from Kafka's topics, or erase them from a file of results.

    Each of POSTS is an id, the address of a post on X, or a file of them, such as the result of
    an X compliance job. A file of results also loses the posts that it records as deleted.
    """
    from ..stream.forgetting.ids import read_ids
    from ..stream.forgetting.results import erase

    if not kafka.kafka and not results:
        raise UmoreError("Say where the posts are: --kafka HOST:PORT, or --results FILE.")
    if not posts and not results:
        raise UmoreError("Name the posts to forget: ids, or a file of them.")
    ids = read_ids(posts, results)
    click.echo(f"Ids to forget: {len(ids):,}.", err=True)
    for path in results:
        click.echo(f"Rows erased from {path}: {erase(path, ids):,}.", err=True)
    if kafka.kafka and ids:
        from ..stream.forgetting.topic import withdraw

        withdraw(kafka, ids)
        click.echo(f"Deletions sent to {kafka.posts_topic}: {len(ids):,}.", err=True)

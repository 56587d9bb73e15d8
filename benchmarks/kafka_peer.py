"""The peer: an idiomatic Faust agent that copies each post to the labels topic, with no model."""

import os

import faust

prefix = os.environ["UMORE_PREFIX"]
app = faust.App(
    f"{prefix}.workers",
    broker=f"kafka://{os.environ['UMORE_KAFKA']}",
    topic_allow_declare=False,
    topic_disable_leader=True,
    web_enabled=False,
)
posts = app.topic(f"{prefix}.posts")
labels = app.topic(f"{prefix}.labels", key_serializer="raw")


@app.agent(posts)
async def copy(stream: faust.StreamT) -> None:
    async for post in stream:
        await labels.send(key=post["id"], value=post)


if __name__ == "__main__":
    app.main()

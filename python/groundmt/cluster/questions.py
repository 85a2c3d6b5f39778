"""Lets a job on a worker ask its sender, through queues on the scheduler."""

# mypy: allow-untyped-calls

import asyncio
import pickle
from collections.abc import Coroutine, Iterator
from concurrent.futures import Future
from contextlib import closing, contextmanager
from typing import Any

from distributed import Client, Queue, get_client

from groundmt.cluster.workers import Answer
from groundmt.concurrency import wait_for


class Desk:
    """The sender's end."""

    def __init__(self, client: Client, answer: Answer) -> None:
        self._questions, self._answer = Queue(client=client), answer
        self._next = _next_in(self._questions)
        self.name: str = self._questions.name

    def serve_until(self, done: Future[Any]) -> None:
        while wait_for(done, self._next) is not done:
            name, question = self._next.result()
            self._next = _next_in(self._questions)
            answer = pickle.dumps(self._answer(pickle.loads(question)))
            with closing(Queue(name, self._questions.client)) as answers:
                answers.put(answer)

    def close(self) -> None:
        self._next.cancel()
        self._questions.close()


@contextmanager
def asking(desk_name: str) -> Iterator[Answer]:
    """The worker's end."""
    client = get_client()
    with closing(Queue(desk_name, client)) as questions, closing(Queue(client=client)) as answers:

        def ask(question: object) -> object:
            questions.put([answers.name, pickle.dumps(question)])
            return pickle.loads(wait_for(_next_in(answers)).result())

        yield ask


def in_background(client: Client, call: Coroutine[Any, Any, Any]) -> Future[Any]:
    loop: Any = client.loop
    return asyncio.run_coroutine_threadsafe(call, loop.asyncio_loop)


def _next_in(queue: Queue) -> Future[Any]:
    # A timeout of the queue's own would be logged as an error by the scheduler.
    return in_background(queue.client, queue.get(asynchronous=True))

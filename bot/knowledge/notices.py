"""Saying what was skipped: all of it in the log, and to the admins what they need to put right."""

from queue import SimpleQueue

import structlog

from bot.knowledge.reading import Reading, described

log = structlog.get_logger()


class Notices:
    """The messages that wait for the admins. Each thing is said once, until it has been put right."""

    def __init__(self) -> None:
        self._waiting = SimpleQueue[str]()
        self._last: dict[str, Reading] = {}

    def add(self, text: str) -> None:
        self._waiting.put(text)

    def take(self) -> list[str]:
        return [self._waiting.get() for _ in range(self._waiting.qsize())]

    def report(self, reading: Reading) -> None:
        last, self._last[reading.source] = self._last.get(reading.source), reading
        new = sorted(set(reading.skipped).difference(last.skipped if last else ()))
        for one in new:
            (log.warning if one.is_fault else log.info)("article_skipped", name=one.name, reason=one.reason)
        log.info("articles_read", source=reading.source, articles=reading.articles, skipped=len(reading.skipped))
        if reading.is_nearly_empty and not (last and last.is_nearly_empty):
            how_much = "little" if reading.passages else "nothing"
            self.add(f"I could read {how_much} in {reading.source}: {reading}")
        elif faults := [one for one in new if one.is_fault]:
            self.add(f"I can't read some articles in {reading.source}, and use the rest. {described(faults)}")

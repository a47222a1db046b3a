"""An event loop that skips waiting, so that deadlines of minutes are tested exactly and at once."""

import asyncio
import functools
import selectors


class _SkippingSelector(selectors.SelectSelector):
    now = 0.0

    def select(self, timeout=None):
        assert timeout is not None, "every task waits, and no timer is set"
        # A timer may run a hair early, so time must pass in every turn, as it really does.
        self.now += timeout + 1e-7
        return []


class VirtualLoop(asyncio.SelectorEventLoop):
    def __init__(self):
        self._skipper = _SkippingSelector()
        super().__init__(self._skipper)

    def time(self):
        return self._skipper.now

    def stall(self, seconds):
        """Let time pass with no timer running, as when something blocks the loop."""
        self._skipper.now += seconds

    def run_in_executor(self, executor, func, *args):
        future = self.create_future()
        future.set_result(func(*args))
        return future


def virtual_time(test):
    """Run an async test on a `VirtualLoop`, and fail it on any exception that nobody handled."""

    @functools.wraps(test)
    def run(*args, **kwargs):
        unhandled = []
        with asyncio.Runner(loop_factory=VirtualLoop) as runner:
            runner.get_loop().set_exception_handler(lambda _, context: unhandled.append(context))
            runner.run(test(*args, **kwargs))
        assert not unhandled

    return run


def now():
    return asyncio.get_running_loop().time()

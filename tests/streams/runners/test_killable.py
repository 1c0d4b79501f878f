import os
import signal
import time
from contextlib import closing

import pytest

from webgloss.document.parsing import parse
from webgloss.schemas.errors import Refusal, WebglossError
from webgloss.schemas.records import Page
from webgloss.schemas.timestamps import now
from webgloss.streams.runners.killable import KillableProcess, ProcessLost


def test_a_hang_or_a_crash_costs_one_call_and_a_refusal_costs_no_process():
    with closing(KillableProcess(1)) as process:
        with pytest.raises(ProcessLost) as hang:
            process.call(time.sleep, 60)
        with pytest.raises(ProcessLost) as crash:
            process.call(os._exit, 7)
        pid = process.call(os.getpid)
        with pytest.raises(Refusal) as refusal:
            process.call(parse, Page.of("https://example.org/", now(), bytes(range(256))))
        assert process.call(os.getpid) == pid != os.getpid()
    assert (hang.value.step, hang.value.timed_out) == ("sleep", True)
    assert (crash.value.status, crash.value.timed_out) == (7, False)
    assert refusal.value.reason == "undecodable"
    with pytest.raises(WebglossError, match="was stopped"):
        process.call(os.getpid)


def test_ctrl_c_does_not_reach_a_child_that_is_starting():
    with closing(KillableProcess()) as process:
        process._start()
        child = process._child[0].pid
        os.kill(child, signal.SIGINT)
        assert process.call(os.getpid) == child

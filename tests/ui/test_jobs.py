import threading

import pytest
from PySide6.QtCore import QObject
from shiboken6 import delete

from seekers_gui.core.errors import UserError
from seekers_gui.ui.jobs import Jobs, Lane, Reader


@pytest.fixture
def jobs(qapp):
    made = Jobs()
    yield made
    made.cancel()
    made.wait()


def test_a_stale_reply_is_dropped(jobs, until):
    heard, gate, reader = [], threading.Event(), Reader(jobs, jobs)
    reader.ask(lambda: gate.wait(60) and "old", heard.append)
    reader.ask(threading.current_thread, lambda worker: heard.append(worker is not threading.current_thread()))
    until(lambda: heard)
    gate.set()
    until(lambda: not jobs.busy)
    assert heard == [True]


def test_cancelling_ends_the_work_at_its_next_report(jobs, until):
    def work(report):
        report("Counting", 1, 2)
        gate.wait(60)
        report("Counting", 2, 2)
        heard.append("went on")

    heard, gate = [], threading.Event()
    job = jobs.run(jobs, work, heard.append, progress=lambda *said: heard.append(said))
    until(lambda: heard)
    job.cancel()
    gate.set()
    until(lambda: not jobs.busy)
    assert heard == [("Counting", 1, 2)]


def test_a_deleted_owner_hears_nothing_and_a_mistake_is_passed_on(jobs, until):
    def refuse(_):
        raise UserError("No.")

    heard, owner = [], QObject()
    jobs.unheard.connect(heard.append)
    jobs.run(owner, lambda _: "late", heard.append)
    delete(owner)
    jobs.run(jobs, refuse, heard.append)
    until(lambda: not jobs.busy)
    assert heard == ["No."]


def test_closing_makes_the_changes_that_were_asked_for_in_order(jobs):
    made, gate = [], threading.Event()
    for number in range(5):
        jobs.run(jobs, lambda _, number=number: gate.wait(60) and made.append(number), print, lane=Lane.WRITE)
    jobs.cancel()
    gate.set()
    jobs.wait()
    assert made == [0, 1, 2, 3, 4]

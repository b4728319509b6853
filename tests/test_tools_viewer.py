"""trace.json, and trace.html in Chromium, for traces written by hand."""

import os
import random
import re
import subprocess
import sys

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

from browser import settle
from hartgo.host import ROOT, TOOLS
from hartgo.trace.events import WAIT_REASONS, Cause, Kind, Queue, QueueKind
from hartgo.trace.export import write
from trace_script import GLOBAL, Script, large_trace, ring, small_script
from viewer_checks import check_queues, read_json

pytest_plugins = ["viewer_fixtures"]

AWKWARD_NAMES = (b"</script><!--<img src=x onerror=alert(1)>", b"\"'\\ &amp; $facts ${x} \xc3\xa9",
                 b"a\nb\x1b[0m\xff\xfe\xe2\x80\xae")
G2_COLOUR = [0xf5, 0xa8, 0x6e]
SECOND_LANE = 24 + 52 + 6  # a y within P1's runs


def exported_json(trace, folder):
    write(trace, folder)
    return read_json(folder / "trace.json")


def trace_with_gap():
    script = small_script()
    script.add(Kind.LOST, cause=Cause.BUFFER_FULL, count=1234)
    script.now = 15000
    script.add(Kind.RUN, 1, 3)
    script.now = 16000
    return script.finish(Cause.CUT_OFF)


def view_of(page):
    return page.evaluate("state.js", "[it.state.from, it.state.to]")


def x_of(page, time):
    """On the canvas, for lanes of Ms or Ps."""
    start, end = view_of(page)
    width = page.window.execute_script("return document.querySelector('canvas').width")
    return round(56 + (time - start) / (end - start) * (width - 56))


def pixel(page, x, y):
    return page.window.execute_script("return [...document.querySelector('canvas').getContext('2d')"
                                      ".getImageData(...arguments, 1, 1).data].slice(0, 3)", x, y)


def test_json_has_tracks_flows_and_counters(tmp_path):
    records = exported_json(small_script().finish(), tmp_path)["traceEvents"]
    tracks = {r["tid"]: r["args"]["name"] for r in records if r["name"] == "thread_name"}

    def slices(track):
        return [(r["name"], r["ts"], r["dur"]) for r in records
                if r.get("dur") and tracks[r["tid"]] == track]

    assert slices("P1") == [("G2 left", 3, 5), ("G1 main", 8, 2)]
    assert slices("M1") == [*slices("P1"), ("searching", 2, 1)]
    assert slices("G1 main") == [("running", 0, 4), ("waiting: chan receive", 4, 2),
                                 ("runnable: in P1's ring", 6, 2), ("running", 8, 2)]
    ends = [(r["name"], tracks[r["tid"]], r["ts"]) for r in records if "bind_id" in r]
    assert ends == [("start G2", "M0", 1), ("start G2", "M1", 3), ("start G3", "M0", 1),
                    ("start G3", "M0", 4), ("wake G1", "M1", 6), ("wake G1", "M1", 8),
                    ("P1 steals 1 from P0", "P0", 2), ("P1 steals 1 from P0", "P1", 2)]
    assert [(r["ts"], r["args"]["length"]) for r in records
            if r["name"] == "P0's ring"] == [(0, 0), (1, 2), (2, 1), (4, 0)]


def test_json_marks_a_gap_and_a_cut(tmp_path):
    content = exported_json(trace_with_gap(), tmp_path)
    assert [(r["name"], r["ts"]) for r in content["traceEvents"] if r.get("s") == "g"] == [
        ("1234 events lost: buffer full", 10), ("end of trace: cut off", 16)]
    assert content["otherData"]["lost"] == 1234 and content["otherData"]["ending"] == "cut off"


def test_the_same_trace_gives_the_same_bytes(tmp_path):
    code = ("import pathlib, sys, trace_script, hartgo.trace.export as export; "
            "export.write(trace_script.large_trace(500, 20), pathlib.Path(sys.argv[1]))")
    for seed in "12":
        subprocess.run([sys.executable, "-c", code, tmp_path / seed], check=True, env={
            **os.environ, "PYTHONHASHSEED": seed, "PYTHONPATH": f"{TOOLS}:{ROOT}/tests"})
    for name in "trace.json", "trace.html":
        assert (tmp_path / "1" / name).read_bytes() == (tmp_path / "2" / name).read_bytes()


def test_names_are_plain_text(show, tmp_path):
    page = show(small_script(AWKWARD_NAMES).finish(Cause.PANIC, "<b>bold</b>"), "event=6")
    names = [name.decode(errors="backslashreplace") for name in AWKWARD_NAMES]
    assert page.texts("#times tbody td:nth-child(2)") == [
        *names[:2], r"a\u{a}b\u{1b}[0m\xff\xfe\u{202e}"]
    assert page.text("#what").startswith("G1 (</script><!--<img src=x")
    assert page.texts("#notices li") == ["The program ended in a panic: <b>bold</b>"]
    assert not page.texts("img, #notices b")
    assert [r["args"]["name"] for r in read_json(tmp_path / "trace.json")["traceEvents"]
            if r["name"] == "thread_name" and r["pid"] == 3] == [
                f"G{g} {name}" for g, name in enumerate(names, 1)]


def test_page_fetches_nothing_and_carries_the_licence(show):
    page = show(small_script().finish())
    assert page.window.execute_script("return performance.getEntriesByType('resource')") == []
    assert "Mike Bostock" in page.text("footer pre") and not page.texts("#notices li")


def test_keys_step_through_the_story(show):
    page = show(small_script().finish())
    page.press(*[Keys.RIGHT] * 5, Keys.LEFT)
    assert page.text("#what") == "M0 runs G1 (main), from P0's ring."
    page.press("ee", Keys.RIGHT)
    assert page.text("#what") == "P1 steals 1 G from P0's ring." and "half" in page.text("#why")
    assert page.texts("#ps .bare") == ["G1 main", "looking for work"]
    page.press(Keys.RIGHT)
    assert page.text("#when") == "Event 11 of 22, at 2 µs · no later steals"

    page = show(small_script().finish(), "event=5")
    page.press("f", *[Keys.RIGHT] * 5)  # G1 creates and starts two Gs, and then waits
    assert page.text("#what") == "G1 (main) waits to receive from a channel."
    assert page.texts("#others > *")[-2:] == ["waiting: chan receive", "G1 main"]
    page.press(Keys.END)
    assert page.text("#why") == "The program has exited."


def test_every_control_has_a_key_or_a_tab_stop(show):
    page = show(small_script().finish())
    assert not page.texts(".tools button:not([data-key]), button[data-key]:not(:has(kbd))")
    page.press("/", "right", Keys.TAB * 3)  # past the two buttons that turn the page
    assert list(page.times()) == ["G3"]
    page.press(Keys.TAB * 9, Keys.ENTER)  # past the headings
    assert page.text("#follow span") == "Following G3"


def test_table_has_the_times_and_sorts(show):
    page = show(small_script().finish())
    times = page.times()
    assert times["G2"] == {"Arrival": 1000, "Response": 2000, "Run": 5000, "Wait": 2000,
                           "Blocked": 0, "Turnaround": 7000, "Runs": 1}
    assert [times["G1"][column] for column in ("Run", "Wait", "Blocked")] == [6000, 2000, 2000]
    assert [times["G3"][column] for column in ("Response", "Wait", "Runs")] == [3000, 5000, 2]
    assert page.texts("#times tfoot td")[3:6] == ["1.667 µs", "5.000 µs", "3.000 µs"]
    by_response = page.window.find_element("css selector", "#times th:nth-child(4) button")
    for order in ["G3", "G2", "G1"], ["G1", "G2", "G3"]:
        by_response.send_keys(Keys.ENTER)
        assert list(page.times()) == order


def test_timeline_draws_zooms_and_follows_the_theme(show):
    page = show(small_script().finish(), "event=13", theme="dark")  # G2 starts to run
    in_the_axis = 2, 2
    assert pixel(page, x_of(page, 5200), SECOND_LANE) == G2_COLOUR
    assert pixel(page, x_of(page, 1200), SECOND_LANE) != G2_COLOUR
    assert max(pixel(page, *in_the_axis)) < 60
    page.press("t")
    assert min(pixel(page, *in_the_axis)) > 200

    whole, x = view_of(page), x_of(page, 3000)
    page.press("ww")
    start, end = view_of(page)
    assert end - start == pytest.approx((whole[1] - whole[0]) / 4) and x_of(page, 3000) == x
    assert pixel(page, x + 200, SECOND_LANE) == G2_COLOUR != pixel(page, x - 200, SECOND_LANE)
    page.press("d")
    assert view_of(page)[0] == pytest.approx(start + (end - start) / 5)
    page.press("0")
    assert view_of(page) == pytest.approx(whole)


def test_arrows_are_drawn_and_can_be_hidden(show):
    page = show(small_script().finish())
    start_of_steal = x_of(page, 2000), 24 + 22
    assert pixel(page, *start_of_steal) == [0xc8, 0x1e, 0x3c]
    page.press("r")
    assert pixel(page, *start_of_steal) != [0xc8, 0x1e, 0x3c]


def test_mouse_points_clicks_and_drags(show):
    page = show(small_script().finish(), "from=2000&to=6000")
    canvas = page.window.find_element("css selector", "canvas")
    mouse = ActionChains(page.window, duration=0)
    mouse.move_to_element_with_offset(canvas, 0, SECOND_LANE - canvas.size["height"] // 2).perform()
    assert page.text("#tip").split() == "G2 left running on M1 with P1 for 5.000 µs".split()
    mouse.click().perform()
    assert page.text("#what").startswith("M1 runs G2")
    mouse.move_by_offset(50, 0).click_and_hold().move_by_offset(-300, 0).release().perform()
    settle(page.window)
    assert 2900 < view_of(page)[0] < 3200


def test_a_gap_and_a_cut_are_said(show):
    page = show(trace_with_gap())
    cut, lost = page.texts("#notices li")
    assert "cut off" in cut and "1,234" in lost
    assert page.texts("#times tbody td:nth-child(5)") == ["≥ 6.000 µs", "5.000 µs", "≥ 5.000 µs"]
    page.press(Keys.END, Keys.LEFT)
    assert page.texts("#ps .bare") == ["not known", "G3 right"]


def test_a_stop_of_the_world_is_shaded(show):
    script = small_script()
    script.add(Kind.WORLD_STOP, 1, 1)
    script.now = 12000
    script.add(Kind.WORLD_START, 1, 1)
    script.now = 15000
    page = show(script.finish())
    before, during, after = (pixel(page, x_of(page, time), 170) for time in (9500, 11500, 13500))
    assert before == after != during


def test_the_address_keeps_the_view(show):
    page = show(small_script().finish(), "event=5&from=1000&to=3000")
    page.press("gf", Keys.RIGHT)
    WebDriverWait(page.window, 60, 0.05).until(lambda window: window.current_url.endswith(
        "#lanes=g&event=6&from=1000&to=3000&follow=1"))


def test_a_trace_of_nothing_opens(show):
    script = Script(harts=1)
    script.trace.events.clear()
    page = show(script.finish(Cause.CUT_OFF), "event=99&from=5&to=x&follow=7&lanes=q")
    page.press("mgpwzf", Keys.RIGHT)
    assert page.text("#what") == "The trace ends." and page.text("#page") == "No G matches"


def test_queues_keep_their_order_whatever_the_place_of_entry(show):
    script, dice, policy = Script(), random.Random(1), Queue(QueueKind.POLICY)
    for g in range(1, 120):
        script.start(g, policy, position=dice.randint(0, len(script.queues.contents[policy])))
        if dice.random() < 0.5:
            chosen = dice.choice(script.queues.contents[policy])
            script.add(Kind.MOVE, 0, chosen, Cause.BALANCED, source=policy, target=ring(1))
    trace = script.finish()
    check_queues(show(trace), trace, dice.sample(range(len(trace.events)), 60))


def test_each_kind_and_cause_has_its_sentences(show):
    causes = {
        Kind.CREATE: "BOOT BY_G TIMER", Kind.INTERRUPT: "TIMER IPI DEVICE",
        Kind.READY: "BOOT NEW BY_G TIMER DEVICE YIELDED PREEMPTED CALL_RETURNED",
        Kind.MOVE: "STOLEN DISPLACED OVERFLOW GLOBAL_BATCH SLICE_ENDED OUTRANKED DISMISSED "
                   "EVACUATED BALANCED RERANKED",
        Kind.RUN: "NONE GLOBAL_TURN GLOBAL_BATCH RESUMED",
        Kind.PREEMPT: "SLICE_ENDED OUTRANKED WOKEN_G REALTIME_G FAVOUR_SPENT WORLD_STOP TURN_ENDED",
        Kind.P_RELEASE: "NO_WORK HAND_OFF RETIRED TURN_ENDED", Kind.LOST: "BUFFER_FULL DAMAGED",
        Kind.BLOCK: " ".join(cause.name for cause in [Cause.NONE, *WAIT_REASONS]),
        Kind.FINISH: "EXIT PANIC REQUEST CUT_OFF",
    }
    pairs = [(kind, Cause[name]) for kind in Kind for name in causes.get(kind, "NONE").split()]
    assert {cause for _, cause in pairs} == set(Cause), "a new cause needs its sentence"
    script = Script()
    for g, kind in enumerate(QueueKind, 1):
        script.start(g, Queue(kind, 0))
    page = show(script.finish())
    # Event 0 is rewritten as each of them, with each kind of queue.
    sentences = page.evaluate("sentences.js", """import("trace.js").then(({ trace }) =>
        %s.flatMap(([kind, cause]) => trace.places.flatMap(({ queue }, place) => {
          const event = { kind, cause, g: 0, other: 1, count: 2, source: place, target: place };
          Object.entries(event).forEach(([field, value]) => { trace.events[field][0] = value; });
          return queue ? it.sentencesFor(0) : [];
        })))""" % [[int(kind), int(cause)] for kind, cause in pairs])
    assert len(sentences) == 2 * len(pairs) * len(QueueKind)
    assert [text for text in sentences
            if not re.fullmatch(r"(?!.*(undefined|NaN|-1)).+\.", text or "")] == []


def test_work_for_a_frame_follows_the_window_and_not_the_trace(show):
    page = show(large_trace(events=60_000, gs=10_000), "event=40000", width=400, height=700)
    page.window.execute_script("""
        const pen = document.querySelector("canvas").getContext("2d"), fillRect = pen.fillRect;
        pen.fillRect = (...box) => { window.boxes++; fillRect.apply(pen, box); };""")
    for lanes in "mpg":
        page.press(lanes)
        assert 30 < page.evaluate("timeline.js", "(window.boxes = 0, it.draw(), boxes)") < 6000
    assert len(page.texts("main *")) < 600 and page.text("#page") == "1 to 25 of 10,000"
    assert page.window.execute_script("return document.documentElement.scrollWidth") <= 400
    page.press("p")
    assert page.text("#arrow-note") == "Too many wakes to draw: zoom in."
    assert page.queues_after([40000])[0][f"GLOBAL {GLOBAL.owner}"][0] > 9990

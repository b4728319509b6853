"""Times the export and the page, on a made-up trace. It is a benchmark, not a test.

    PYTHONPATH=tools /usr/bin/python3 tests/measure_viewer.py [EVENTS [GS]]
"""

import sys
import time
from statistics import median

from browser import chromium, open_page
from hartgo.host import scratch_folder
from hartgo.trace.export import write
from trace_script import large_trace

# Presses keys in turn, and times each with its frame: reading a pixel makes the canvas catch up,
# and reading a height makes the page lay itself out.
PRESS_AND_TIME = """
const [keys, done] = arguments;
import("timeline.js").then(async ({ draw }) => {
  const times = [];
  for (const key of keys) {
    const start = performance.now();
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    draw();
    document.querySelector("canvas").getContext("2d").getImageData(0, 0, 1, 1);
    document.body.offsetHeight;
    times.push(performance.now() - start);
    await new Promise(requestAnimationFrame);
  }
  done(times);
});
"""
ZOOMS = [*"wdwdwdwdwdwdwdwdwdwdwdwdwdwd", *"s" * 14]
STEPS = ["ArrowRight"] * 20 + ["ArrowLeft"] * 20


def main(events=1_000_000, gs=100_000):
    trace, folder = large_trace(events, gs), scratch_folder()
    start = time.process_time()
    write(trace, folder)
    print(f"export: {time.process_time() - start:.1f} s of CPU time")
    for file in sorted(folder.iterdir()):
        print(f"{file.name}: {file.stat().st_size / 1e6:.1f} MB")

    with chromium() as window:
        def report(what, keys):
            times = window.execute_async_script(PRESS_AND_TIME, keys)
            print(f"{what}: median {median(times):.0f} ms, worst {max(times):.0f} ms")

        start = time.monotonic()
        open_page(window, folder / "trace.html", f"event={events // 2}")
        print(f"load: {time.monotonic() - start:.1f} s")
        for lanes in "pmg":
            report(f"change to lanes {lanes}", [lanes])
            report(f"zoom or pan in lanes {lanes}", ZOOMS)
        report("step", ["p", *STEPS])
        report("jump to the other end", ["Home", "End"] * 5)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

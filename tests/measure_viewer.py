"""Times the export and the page, on a made-up trace. It is a benchmark, not a test.

    PYTHONPATH=tools /usr/bin/python3 tests/measure_viewer.py [EVENTS [GS [HARTS]]]
"""

import sys
import time
from statistics import median

from browser import chromium, open_page
from hartgo.host import scratch_folder
from hartgo.trace.export import write
from trace_script import large_trace

# Reading a pixel makes the canvas catch up within the frame.
PRESS = """
const [key, done] = arguments;
document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
requestAnimationFrame(() => {
  document.querySelector("canvas").getContext("2d").getImageData(0, 0, 1, 1);
  requestAnimationFrame(done);
});
"""
ZOOMS = [*"wdwdwdwdwdwdwdwdwdwdwdwdwdwd", *"s" * 14]
STEPS = ["ArrowRight"] * 20 + ["ArrowLeft"] * 20


def main(events=1_000_000, gs=100_000, harts=4):
    trace, folder = large_trace(events, gs, harts), scratch_folder()
    start = time.process_time()
    write(trace, folder)
    print(f"export: {time.process_time() - start:.1f} s of CPU time")
    for file in sorted(folder.iterdir()):
        print(f"{file.name}: {file.stat().st_size / 1e6:.1f} MB")

    with chromium() as window:
        def cpu_time(name):
            metrics = window.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
            return next(metric["value"] for metric in metrics if metric["name"] == name)

        def report(what, keys):
            times = []
            for key in keys:
                before = cpu_time("ThreadTime")
                window.execute_async_script(PRESS, key)
                times.append(1000 * (cpu_time("ThreadTime") - before))
            print(f"{what}: median {median(times):.0f} ms, worst {max(times):.0f} ms")

        start = time.monotonic()
        open_page(window, folder / "trace.html", f"event={events // 2}")
        window.execute_cdp_cmd("Performance.enable", {})
        print(f"load: {time.monotonic() - start:.1f} s by the clock, "
              f"{cpu_time('ProcessTime'):.1f} s of CPU time")
        print("CPU time of the page's thread, from a key to its frame:")
        for lanes in "mgp":
            report(f"first change to lanes {lanes}", [lanes])
            report(f"zoom or pan in lanes {lanes}", ZOOMS)
        report("step", STEPS)
        report("jump to the other end", ["Home", "End"] * 5)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

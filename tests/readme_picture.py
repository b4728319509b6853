"""Remakes docs/trace.png from a counted run of the tour.

    PYTHONPATH=tools /usr/bin/python3 tests/readme_picture.py
"""

import subprocess
from base64 import b64decode

from browser import chromium, open_page, settle
from hartgo.host import ROOT, scratch_folder
from hartgo.trace.decode import decode
from hartgo.trace.events import Kind

WIDTH, SCALE = 1100, 1.5

# The four Ps' lanes and queues, without the buttons.
CROP = """
for (const part of document.querySelectorAll("header, .tools, #others, #arrow-note"))
  part.hidden = true;
document.getElementById("lanes").style = "max-height: 234px; overflow: hidden";
const [first, second] = document.querySelectorAll("section");
const y = first.offsetTop - 10;
return { x: 0, y, width: innerWidth, height: second.offsetTop + second.offsetHeight + 9 - y };
"""


def main():
    folder = scratch_folder()
    subprocess.run(["make", "-s", "trace", "APP=tour", "CPUS=4", "ICOUNT=1", "TIMEOUT=120",
                    f"OUT={folder}"], cwd=ROOT, check=True, stdin=subprocess.DEVNULL,
                   stdout=subprocess.DEVNULL)
    events = decode((folder / "trace.log").read_bytes()).events
    steals = [index for index, event in enumerate(events) if event.kind is Kind.STEAL]
    # The first three bring in the other Ps. The largest after those has some history before it.
    shown = max(steals[3:], key=lambda index: events[index].count)
    view = f"event={shown + 1}&from={-events[shown].time // 100}&to={events[shown].time * 13 // 10}"
    with chromium() as window:
        open_page(window, folder / "trace.html", view, width=WIDTH, height=2000, scale=SCALE)
        clip = {**window.execute_script(CROP), "scale": 1}
        settle(window)
        shot = window.execute_cdp_cmd("Page.captureScreenshot", {"clip": clip})
    (ROOT / "docs/trace.png").write_bytes(b64decode(shot["data"]))


if __name__ == "__main__":
    main()

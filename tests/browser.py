"""Headless Chromium, for the viewer's tests and for the README's picture."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.support.wait import WebDriverWait

from hartgo.host import Failure

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update", "--disable-dev-shm-usage",
         "--host-resolver-rules=MAP * ~NOTFOUND"]
LOAD_TIME_LIMIT = 120


@contextmanager
def chromium() -> Iterator[webdriver.Chrome]:
    browser, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not browser or not driver:
        raise Failure("chromium or chromedriver is missing: run tools/install-packages test")
    options = webdriver.ChromeOptions()
    options.binary_location = browser
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):  # it has no sandbox for root
        options.add_argument(flag)
    with webdriver.Chrome(service=Service(driver), options=options) as window:
        yield window


def open_page(window: webdriver.Chrome, file: Path, view: str = "", width: int = 1280,
              height: int = 900, theme: str = "light", scale: float = 1) -> None:
    """Returns when the trace is shown. `view` is what follows the # in the address."""
    window.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
        "width": width, "height": height, "deviceScaleFactor": scale, "mobile": False})
    window.execute_cdp_cmd("Emulation.setEmulatedMedia", {
        "features": [{"name": "prefers-color-scheme", "value": theme}]})
    window.get("about:blank")  # or a change of view alone would not load the file anew
    window.get(f"{file.resolve().as_uri()}#{view}")
    WebDriverWait(window, LOAD_TIME_LIMIT, 0.02).until(lambda _: window.execute_script(
        "return !document.body.hasAttribute('aria-busy')"))
    settle(window)


def settle(window: webdriver.Chrome) -> None:
    """Waits until the frame that is due has been drawn."""
    window.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")


class Page:
    """A trace.html, used as a reader uses it."""

    def __init__(self, window: webdriver.Chrome) -> None:
        self.window = window

    def press(self, *keys: str) -> None:
        webdriver.ActionChains(self.window, duration=0).send_keys(*keys).perform()
        settle(self.window)

    def texts(self, selector: str) -> list[str]:
        return self.window.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector)

    def text(self, selector: str) -> str:
        (text,) = self.texts(selector)
        return text

    def evaluate(self, module: str, expression: str):
        """The expression sees the module's exports as `it`."""
        return self.window.execute_script(
            f"return import(arguments[0]).then(it => {expression})", module)

    def times(self) -> dict[str, dict[str, float]]:
        """The table's exact figures, as a cell's tooltip has them, by G and by column."""
        columns = self.texts("#times thead b")[2:]
        rows = self.window.execute_script(
            "return [...document.querySelectorAll('#times tbody tr')].map("
            "row => [...row.cells].map(cell => cell.title || cell.textContent))")
        return {g: {column: float(figure.replace(",", "")) for column, figure in zip(columns, rest)}
                for g, _name, *rest in rows}

    def queues_after(self, events: list[int]) -> list[dict[str, list]]:
        """For each event, the length and the Gs shown of each queue that is not empty."""
        return self.window.execute_script("""
            const slider = document.getElementById("position");
            return arguments[0].map(event => {
              slider.value = event;
              slider.dispatchEvent(new Event("input"));
              return Object.fromEntries([...document.querySelectorAll("[data-queue]")]
                .map(box => [box.dataset.queue, [Number(box.dataset.length),
                  [...box.querySelectorAll(".g")].map(g => parseInt(g.textContent.slice(1)))]])
                .filter(([, [length]]) => length));
            })""", events)

    def errors(self) -> list[str]:
        """A request that the page's security policy refused is among them."""
        return [entry["message"] for entry in self.window.get_log("browser")
                if entry["level"] == "SEVERE"]

"""Drives the viewer's page as a user does."""

import io
import re
from typing import NamedTuple

import numpy as np
from PIL import Image
from selenium.webdriver import ActionChains
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin
from selenium.webdriver.support.ui import Select, WebDriverWait

_READOUT = re.compile(r"(?:Centre: )?(.+?)(?: \((\w+)\))? · (-?[\d.]+) m · ([\d.]+)°N ([\d.]+)°W")
# Every wait ends as soon as it can; this is for a starved machine.
_PATIENCE_S = 120


class Readout(NamedTuple):
    label: str
    material: str
    height_m: float
    lonlat: tuple[float, float]


class Viewer:
    def __init__(self, browser, page, width=720, height=420):
        self.browser = browser
        browser.set_script_timeout(_PATIENCE_S)
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        browser.get(page.as_uri())
        self.canvas = self.find("canvas")
        self.wait_for(lambda: self.text("#notice") != "Loading…")
        assert self.text("#notice") == ""

    def wait_for(self, condition):
        WebDriverWait(self.browser, _PATIENCE_S, 0.05).until(lambda _: condition())

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def text(self, selector):
        return self.find(selector).text

    def settle(self):
        self.browser.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")

    def evaluate(self, expression):
        """With the page's `camera` and `earth` in scope."""
        return self.browser.execute_script(f"return viewer.then(({{ camera, earth }}) => {expression})")

    def at(self, x, y):
        """Actions that start this many pixels right of the canvas's middle and below it."""
        return ActionChains(self.browser, duration=0).move_to_element_with_offset(self.canvas, round(x), round(y))

    def drag(self, right, down, *, pan=False):
        actions = self.at(-right / 2, -down / 2)
        if pan:
            actions.key_down("\ue008")
        actions.click_and_hold().move_by_offset(right, down).release().key_up("\ue008").perform()

    def scroll(self, x, y, pixels):
        self.at(x, y).scroll_from_origin(ScrollOrigin.from_element(self.canvas, x, y), 0, pixels).perform()

    def pinch(self, x, y, gaps_px):
        """Two fingers on either side of a pixel, each of these distances from it in turn."""
        box = self.canvas.rect
        x, y = box["x"] + box["width"] / 2 + x, box["y"] + box["height"] / 2 + y
        for step, gap_px in enumerate(gaps_px):
            fingers = [{"x": x + side * gap_px, "y": y, "id": side + 1} for side in (-1, 1)]
            touch = {"type": "touchMove" if step else "touchStart", "touchPoints": fingers}
            self.browser.execute_cdp_cmd("Input.dispatchTouchEvent", touch)
        self.browser.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    def go_to(self, name):
        Select(self.find("#places")).select_by_visible_text(name)

    def readout(self):
        """None if it is blank."""
        self.settle()
        if not (text := self.text("#status")):
            return None
        label, material, height_m, lat, west = _READOUT.fullmatch(text).groups()
        return Readout(label, material or label.title().replace(" ", ""), float(height_m), (-float(west), float(lat)))

    def under(self, x, y):
        self.at(x + 1, y).move_by_offset(-1, 0).perform()
        return self.readout()

    def eye(self):
        """Longitude, latitude and height."""
        place = self.evaluate("earth.place(camera.eye)")
        return place["lon"], place["lat"], place["heightM"]

    def offset_of(self, lon, lat, height_m):
        """Pixels from the canvas's middle, or None if the place is out of view."""
        pixel = self.evaluate(f"camera.pixelOf(earth.position({lon}, {lat}, {height_m}))")
        return pixel and np.subtract(pixel, self.half_size())

    def half_size(self):
        box = self.canvas.rect
        return np.array([box["width"], box["height"]]) / 2

    def pixels(self):
        """The canvas, as [row, column, channel]."""
        self.settle()
        left, top, width, height = (round(self.canvas.rect[key]) for key in ("x", "y", "width", "height"))
        with Image.open(io.BytesIO(self.browser.get_screenshot_as_png())) as window:
            return np.asarray(window.convert("RGB"))[top : top + height, left : left + width].astype(int)

    def share_of(self, colour):
        """Of the canvas's pixels, those that have nearly this colour."""
        return (np.abs(self.pixels() - colour).max(axis=-1) <= 6).mean()

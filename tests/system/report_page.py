"""A report in headless Chromium, read as a person reads it: by its labels, its colours and what the pointer shows."""

import os
import re
import shutil

import numpy as np
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--window-size=1400,1000"]
PLAIN = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")

FIGURES = """
const marks = (figure, selector, key) => [...figure.querySelectorAll(selector)].map((mark) =>
  [mark.textContent, mark.transform.baseVal[0].matrix[key]]);
return [...document.querySelectorAll("figure")].map((figure) => ({
  kind: figure.className,
  title: figure.querySelector("figcaption").firstChild.textContent,
  size: ["width", "height"].map((key) => Number(figure.querySelector(".probe").getAttribute(key))),
  axes: [["x", "e"], ["y", "f"]].map(([axis, key]) =>
    ({title: figure.querySelector(`.${axis}-title`).textContent, marks: marks(figure, `.${axis}-tick`, key)})),
  bar: figure.querySelector(".bar-title") &&
    {title: figure.querySelector(".bar-title").textContent, marks: marks(figure, ".bound", "e")},
  bands: [...figure.querySelectorAll(".band")].map((band) =>
    [band.getAttribute("fill"), band.x.baseVal.value, band.width.baseVal.value]),
  curves: [...figure.querySelectorAll(".curve")].map((curve) => curve.getAttribute("d")),
}));
"""

POINT = """
const [places, done] = arguments;
Promise.all([...document.querySelectorAll("figure")].map(async (figure, i) => {
  const probe = figure.querySelector(".probe");
  const corner = probe.getBoundingClientRect();
  const picture = figure.querySelector("image");
  const context = new OffscreenCanvas(corner.width, corner.height).getContext("2d", {willReadFrequently: true});
  if (picture) {
    const image = new Image();
    image.src = picture.getAttribute("href");
    await image.decode();
    context.drawImage(image, 0, 0);
  }
  return places[i].map(([x, y]) => {
    probe.dispatchEvent(new PointerEvent("pointermove", {clientX: corner.left + x, clientY: corner.top + y}));
    return [document.getElementById("tip").textContent,
            `rgb(${context.getImageData(Math.floor(x), Math.floor(y), 1, 1).data.slice(0, 3).join(" ")})`];
  });
})).then(done);
"""


def number(text):
    """Of "31°S", "2.5e-6 Pa" or "missing"."""
    if text.startswith("missing"):
        return np.nan
    return float(re.match(r"[-\d.e]+", text)[0]) * (-1 if text.endswith("°S") else 1)


class Scale:
    """An axis or a colour bar, from its title and its labelled marks."""

    def __init__(self, title, marks):
        self.name, _, unit = title.rstrip("]").partition(" [")
        power = re.match(r"10([⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+) ?", unit)
        self.unit = unit[power.end() if power else 0:].translate(PLAIN)
        factor = 10.0 ** int(power[1].translate(PLAIN)) if power else 1
        self.values = factor * np.array([number(text) for text, _ in marks])
        pixels = np.array([pixel for _, pixel in marks])
        assert len(marks) >= 2, f"{title} has the marks {marks}"
        self.is_log = np.abs(np.polyval(np.polyfit(self.values - self.values[0], pixels, 1),
                                        self.values - self.values[0]) - pixels).max() > 0.1
        self.line = np.polyfit(self.measure(self.values), pixels, 1)
        np.testing.assert_allclose(self.pixel(self.values), pixels, atol=0.1, err_msg=title)

    def measure(self, value):
        return np.log(value) if self.is_log else value - self.values[0]

    def pixel(self, value):
        return np.polyval(self.line, self.measure(value))


class Page:
    def __init__(self):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        self.driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return self.driver.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map((node) => node.textContent)", selector)

    def table(self, selector):
        """The texts of each row's cells."""
        return self.driver.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map((row) => [...row.cells].map((cell) => "
            "cell.textContent))", selector + " tbody tr")

    def choose(self, stream, field):
        place = self.texts(".streams h3").index(stream) + 1
        buttons = f".streams > :nth-child({place}) button"
        self.find(f"{buttons}:nth-of-type({self.texts(buttons).index(field) + 1})").click()

    def pick(self, menu, index):
        """Gives the text of the entry."""
        entries = self.texts(f"select[name={menu}] option")
        Select(self.find(f"select[name={menu}]")).select_by_visible_text(entries[index])
        return entries[index]

    def figures(self):
        return self.driver.execute_script(FIGURES)

    def point_at(self, places):
        """For the pixels of each figure: the lines of the tip, and the colour."""
        return [[(tip.split("\n"), colour) for tip, colour in figure]
                for figure in self.driver.execute_async_script(POINT, places)]

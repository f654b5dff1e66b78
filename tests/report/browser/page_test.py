"""Opens reports in headless Chromium. Usage: page_test.py WM CHROMIUM"""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from playwright.sync_api import sync_playwright

WM, CHROMIUM = str(Path(sys.argv[1]).resolve()), sys.argv[2]
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
UNITS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}


def seconds(shown: str) -> float:
    total = 0
    for part in shown.split():
        number = part.rstrip("dhms")
        total += float(number) * UNITS[part.removeprefix(number)]
    return total


def lines(*events: dict) -> str:
    return "".join(json.dumps(event) + "\n" for event in events)


class PageTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        playwright = cls.enterClassContext(sync_playwright())
        cls.browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        cls.addClassCleanup(cls.browser.close)

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.url = (self.folder / "watermark_report.html").as_uri()
        self.page = self.browser.new_page()
        self.addCleanup(self.page.close)
        self.problems = []
        self.page.on("console", lambda message: self.problems.append(message.text))
        self.page.on("pageerror", lambda error: self.problems.append(error))
        self.page.on("request", lambda sent: sent.url == self.url or self.problems.append(sent.url))

    def tearDown(self):
        self.assertEqual(self.problems, [])

    def wm(self, *words: str, stdin: str = "") -> str:
        return subprocess.check_output([WM, *words], input=stdin, text=True, cwd=self.folder)

    def open(self, *words: str, stdin: str = "") -> dict:
        self.wm("report", *words, stdin=stdin)
        self.page.goto(self.url)
        self.assertNotRegex(self.page.inner_html("main"), "NaN|undefined|Infinity|∞")
        return json.loads((self.folder / "watermark_report.json").read_text())

    def figures(self, tiles: str) -> dict:
        def shown(name: str) -> str:
            return self.page.inner_text(f"#{tiles}-{name}").replace(",", "")

        return {
            "lateness": seconds(shown("lateness")),
            "late": int(shown("late")),
            "late_amount": int(shown("late-note").split()[-1]),
            "restated": int(shown("restated")),
        }

    def test_the_slider_shows_the_figures_of_the_json(self):
        report = self.open("-", "--size=60", "--by=region", stdin=self.wm("gen"))
        chosen = {name: report[name] for name in ("lateness", "late", "late_amount")}
        chosen["restated"] = len(report["restated"])
        self.assertEqual(self.figures("chosen"), chosen)
        self.assertEqual(self.figures("tried"), chosen)
        self.assertIn("region=south", self.page.inner_text("#cohorts tbody tr"))

        slider = self.page.locator("#slider")
        late_dots = self.page.locator(".dot.late")
        slider.press("Home")
        self.assertEqual(self.figures("tried"), report["curve"][0])
        self.assertGreater(late_dots.count(), 0)
        for _ in range(8):
            before = self.figures("tried")
            slider.press("PageUp")
            self.assertIn(self.figures("tried"), report["curve"])
            self.assertLess(self.figures("tried")["late"], before["late"])
        slider.press("End")
        self.assertEqual(self.figures("tried"), report["curve"][-1])
        self.assertEqual(late_dots.count(), 0)
        self.page.click("#reset")
        self.assertEqual(self.figures("tried"), chosen)

    def test_a_ledger_shows_causes_and_settings(self):
        events = self.wm("gen").splitlines(keepends=True)
        (self.folder / "a.jsonl").write_text("".join(events[:3000]))
        (self.folder / "b.jsonl").write_text("".join(events[3000:]))
        job = ["--size=60", "--by=region", "--ledger=job.db", "--replay"]
        self.wm("run", "a.jsonl", *job, "--lateness=30")
        report = self.open("job.db")
        self.page.locator("#slider").press("PageUp")
        self.assertIn(self.figures("tried"), report["curve"][1:])

        self.wm("run", "b.jsonl", *job, "--lateness=5m", "--policy=drop", "--reason=<b>slow</b>")
        first_minutes = ["--from=1767225600", "--to=1767225900", "--reason=fix", "--yes"]
        (self.folder / "fix.jsonl").write_text("".join(events[:100]))
        self.wm("backfill", "job.db", "fix.jsonl", *first_minutes)
        report = self.open("job.db")
        self.assertEqual(self.figures("chosen")["late"], report["late"])
        self.assertIn("<b>slow</b>", self.page.inner_text("#settings tbody tr"))
        shown = self.page.locator("#causes tbody td:nth-child(4)").all_inner_texts()
        amounts = [report[cause]["amount"] for cause in ("corrected", "backfill")]
        self.assertEqual(shown, [f"{amount:+,}" for amount in amounts])

    def test_it_fits_a_phone_in_both_languages(self):
        self.page.set_viewport_size({"width": 360, "height": 720})
        for language in ("en", "ko"):
            self.open("-", "--size=60", "--by=region", "--lang", language, stdin=self.wm("gen"))
            self.assertEqual(self.page.evaluate("document.documentElement.scrollWidth"), 360)

    def test_names_stay_text(self):
        name = '<script>console.error(1)</script><!--|"<img src=x>'
        events = lines(
            {"event_time": 70, "amount": 1, "g": "a"}, {"event_time": 5, "amount": 1, "g": name}
        )
        self.open("-", "--size=60", "--lateness=0", "--by=g", stdin=events)
        self.assertEqual(self.page.inner_text("#cohorts td"), f"g={name}")
        self.assertIn(name, self.page.inner_text("#late > p:last-of-type"))
        self.assertEqual(self.page.locator("main script, main img").count(), 0)

    def test_odd_streams_draw(self):
        def stream(*rows: tuple) -> str:
            names = ("event_time", "ingest_time", "amount")
            return lines(*(dict(zip(names, row, strict=True)) for row in rows))

        for events, finding in [
            ("", "no events"),
            (stream((5, 5, 0)), "every event came on time"),
            (stream((5, 6, 1), (70, 71, 2)), "every event came on time"),
            (stream((70, None, 1), (5, None, -3)), "1 event changed"),
            (stream((70, 9, -1), (5, 9, -3), (1e10, 9, 1)), "1 event changed"),
            (stream((1.7e9, 1.7e9, 1e20), (-1e10, 1.8e9, 1e-9)), "1 event changed"),
        ]:
            with self.subTest(events):
                self.open("-", "--size=60", "--lateness=0", stdin=events)
                self.assertIn(finding, self.page.inner_text("h1"))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])

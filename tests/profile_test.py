"""`run --profile` and its page. Usage: profile_test.py PATH_OF_WAVESMITH [Command|Browser]"""

import html
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

WAVESMITH = Path(sys.argv.pop(1)).resolve()

SOURCE = """\
.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
.macro fetch
  global_load_dword v1, v0, s[4:5]
  s_waitcnt vmcnt(0)
.endm
.function helper, c
  v_mov_b32 v2, 0
  return
.end_function
.function k, kernel
  s_load_dwordx2 s[4:5], s[0:1], 0
  v_lshlrev_b32 v0, 2, v0
  s_waitcnt lgkmcnt(0)
  fetch
  s_mov_b32 s6, 10
.Lagain:
  fetch
  s_barrier
  s_sub_u32 s6, s6, 1
  s_cmp_lg_u32 s6, 0
  s_cbranch_scc1 .Lagain
  call helper
  s_endpgm
.end_function
"""


class Case(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.work = Path(scratch.name)
        (self.work / "k.s").write_text(SOURCE)
        (self.work / "x").write_bytes(bytes(512))

    def wavesmith(self, *words):
        command = [WAVESMITH, *words]
        return subprocess.run(command, cwd=self.work, capture_output=True, text=True, check=False)

    def launch(self, *words, file="k.s", size="128"):
        return self.wavesmith("run", file, "--groups=3", f"--group-size={size}", "in:x", *words)

    def output(self, *words, **settings):
        done = self.launch(*words, **settings)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return done.stdout

    def profile(self, *words, **settings):
        document = json.loads(self.output("--profile", "--json", *words, **settings))
        self.assertEqual(document["findings"], [])
        return document["profile"]


def by_line(records, key):
    return {record["line"]: record[key] for record in records}


class Command(Case):
    def test_lines_macro_calls_and_loops_sum_their_instructions(self):
        profile = self.profile()
        self.assertEqual(by_line(profile["lines"], "executions")[3], 6 * 11)
        self.assertEqual(by_line(profile["expansions"], "bytes_read")[17], 6 * 10 * 256)
        (loop,) = profile["loops"]
        self.assertEqual((loop["symbol"], loop["iterations"], loop["executions"]), ("k", 60, 360))
        for key, total in profile["total"].items():
            for records in profile["instructions"], profile["lines"]:
                self.assertEqual(sum(record[key] for record in records), total, key)

    def test_the_checks_change_nothing(self):
        self.assertEqual(self.profile(), self.profile("--no-checks", "--jobs=1"))

    def test_a_binary_has_the_lines_of_its_debug_information(self):
        self.wavesmith("as", "k.s", "-o", "plain.co")
        self.wavesmith("as", "-g", "k.s", "-o", "lines.co")
        self.assertEqual(self.profile(file="plain.co")["lines"], [])
        lines = self.profile(file="lines.co")["lines"]
        self.assertEqual(by_line(lines, "executions")[18], 60)

    def test_the_table_calls_the_estimate_one_and_states_what_it_assumes(self):
        table = self.output("--profile", "--assume", "memory_latency=900,compute_units=3")
        self.assertIn("Estimate, from a model and not from a GPU", table)
        self.assertIn("memory_latency=900", table)
        self.assertRegex(
            table, r"Longest stalls\n.*\n.* 90\d\.\d +60 .*k.s:4 +s_waitcnt vmcnt\(0\)"
        )
        self.assertIn("helper+0x0", table)

    def test_the_timeline_is_of_the_chosen_workgroup(self):
        timeline = self.profile("--timeline-group=2")["estimate"]["timeline"]
        self.assertEqual((timeline["workgroup"], len(timeline["waves"])), (2, 2))
        done = self.launch("--profile", "--timeline-group=3")
        self.assertEqual(done.returncode, 1)
        self.assertIn("from 0 to 2, not 3", done.stderr)

    def test_a_run_that_stops_has_no_profile_and_no_page(self):
        done = self.launch("--profile", "--json", "--report=k.html", size="256")
        self.assertEqual(done.returncode, 1)
        self.assertIsNone(json.loads(done.stdout)["profile"])
        self.assertEqual(sorted(path.name for path in self.work.iterdir()), ["k.s", "x"])

    def test_the_page_has_the_findings_of_the_run(self):
        (self.work / "k.s").write_text(SOURCE.replace("s_waitcnt lgkmcnt(0)", ""))
        self.assertEqual(self.launch("--report=k.html").returncode, 1)
        self.assertIn("[wait-before-read]", (self.work / "k.html").read_text())

    def test_bad_usage(self):
        for words, message in {
            "--profile --assume=latency=5": "the parameters are: memory_latency",
            "--profile --assume=compute_units=0": "compute_units must be from 1",
            "--profile --assume=memory_latency": "expected NAME=N",
            "--assume=memory_latency=5": "need --profile",
            "--profile out:-:4": "cannot both go to standard output",
            "--json --report=-": "cannot share standard output",
            "--report=x": "input",
        }.items():
            with self.subTest(words):
                done = self.launch(*words.split())
                self.assertEqual(done.returncode, 2)
                self.assertIn(message, done.stderr)


# The page runs no script, so the test adds one that measures what the browser has drawn.
PROBE = """<script>
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const box = element => element.getBoundingClientRect();
const middle = element => box(element).top + box(element).height / 2;
const code_of = cell => cell.nextSibling.nextSibling.textContent.trim();
const opacity = cell => +getComputedStyle(cell).backgroundColor.split(/[,)]/)[3];
const cells = all('span.heat');
const hottest = cells.reduce((a, b) => opacity(b) > opacity(a) ? b : a);
const branch = cells.find(cell => code_of(cell).startsWith('s_cbranch_scc1'));
const tracks = all('.timeline svg');
const waits = box(tracks[0].querySelector('.memory_wait'));
const seen = {
  title: document.querySelector('h1').textContent,
  images: all('img').length,
  overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
  hottest: code_of(hottest),
  hottest_id: hottest.id,
  cell_widths: [...new Set(all('.heat').map(cell => Math.round(box(cell).width)))],
  arrow_error: box(document.querySelector('.arrows .back')).bottom - middle(branch),
  tracks: tracks.length,
  wait_size: [waits.width, waits.height],
  colours: new Set(all('.key b').map(key => getComputedStyle(key).color)).size,
  broken_links: all('a').filter(a => !document.querySelector(a.getAttribute('href'))).length,
};
document.elementFromPoint(waits.left + waits.width * 0.52, waits.top + waits.height / 2)
    .dispatchEvent(new MouseEvent('click', {bubbles: true}));
seen.clicked = document.querySelector(':target')?.id;
document.body.innerHTML = '<output></output>';
document.querySelector('output').textContent = JSON.stringify(seen);
</script>"""

BROWSER_FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-sync
--disable-background-networking --disable-component-update --window-size=1400,1000""".split()


class Browser(Case):
    def drawn(self, page):
        path = self.work / "probed.html"
        path.write_text(page.replace("</body>", PROBE + "</body>"))
        command = [shutil.which("chromium"), *BROWSER_FLAGS, f"--user-data-dir={self.work}/data"]
        command += ["--no-sandbox"] if os.geteuid() == 0 else []
        command += ["--dump-dom", path.as_uri()]
        done = subprocess.run(command, capture_output=True, text=True, check=True, timeout=200)
        return json.loads(html.unescape(re.search("<output>({.*})</output>", done.stdout)[1]))

    def test_heat_and_timeline(self):
        name = "<img src=x>.s"
        (self.work / name).write_text(SOURCE)
        seen = self.drawn(self.output("--report=-", file=name))
        self.assertEqual((seen["title"], seen["images"]), (name, 0))
        self.assertEqual((seen["overflow"], seen["broken_links"]), (0, 0))
        self.assertEqual(seen["hottest"], "s_waitcnt vmcnt(0)")
        self.assertEqual(len(seen["cell_widths"]), 1)
        self.assertLess(abs(seen["arrow_error"]), 2)
        self.assertEqual((seen["tracks"], seen["colours"]), (2, 9))
        self.assertGreater(seen["wait_size"][0], 1000)
        self.assertGreater(seen["wait_size"][1], 20)
        self.assertEqual(seen["clicked"], seen["hottest_id"])


if __name__ == "__main__":
    unittest.main()

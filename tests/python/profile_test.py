"""wavesmith.profile and wavesmith.profile_text, and through them the C interface."""

import typing
import unittest
from array import array
from pathlib import Path

import wavesmith
from wavesmith import _profile

SAXPY = (Path(__file__).resolve().parents[2] / "examples/saxpy.s").read_text()


def saxpy(function, **options):
    x, y = array("f", [1] * 300), array("f", [2] * 300)
    result = function(SAXPY, groups=2, group_size=256, args=[y, x, 3.0, 300], **options)
    return result, y


class Profile(unittest.TestCase):
    def test_the_kernel_runs_and_is_counted(self):
        profile, y = saxpy(wavesmith.profile, name="saxpy.s", kernel="saxpy")
        self.assertEqual(set(y), {5})
        self.assertEqual(profile["total"]["float_operations"], 2 * 300)
        self.assertEqual(profile["total"]["bytes_written"], 4 * 300)
        self.assertEqual(profile["lines"][0]["file"], "saxpy.s")

    def test_the_types_name_the_keys(self):
        profile, _ = saxpy(wavesmith.profile)
        timeline = profile["estimate"]["timeline"]
        for record, stated in [
            (profile, wavesmith.Profile),
            (profile["estimate"], _profile.Estimate),
            (profile["instructions"][0], _profile.InstructionCounts),
            (profile["lines"][0], _profile.LineCounts),
            (timeline, _profile.Timeline),
            (timeline["waves"][0], _profile.Track),
        ]:
            self.assertEqual(record.keys(), typing.get_type_hints(stated).keys())

    def test_assumptions_reach_the_estimate(self):
        slow, _ = saxpy(wavesmith.profile, assume={"memory_latency": 5000}, timeline_group=1)
        self.assertGreater(slow["estimate"]["cycles"], 10_000)
        self.assertEqual(slow["estimate"]["timeline"]["workgroup"], 1)
        with self.assertRaisesRegex(wavesmith.ArgumentError, "is not a parameter"):
            saxpy(wavesmith.profile, assume={"speed": 1})

    def test_a_table_and_a_page(self):
        self.assertIn("Longest stalls\n", saxpy(wavesmith.profile_text)[0])
        self.assertIn('<svg class="timeline"', saxpy(wavesmith.profile_text, form="page")[0])


if __name__ == "__main__":
    unittest.main()

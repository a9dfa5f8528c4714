"""wavesmith as its users get it, from outside the checkout.

--build FOLDER  unpacks the .deb of a finished build, which compiles nothing again
--prefix FOLDER tries what is installed there, such as a Python environment after `pip install`
"""

import argparse
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

CLASHING_HOST = """
#include <iostream>
#include <wavesmith/wavesmith.hpp>

// Names that the library's dependencies use inside.
extern "C" int yaml_parser_initialize(void*) { std::abort(); }
extern "C" int ZSTD_decompress() { std::abort(); }

int main() {
  const std::string source(std::istreambuf_iterator<char>(std::cin), {});
  try {
    wavesmith::assemble("nonsense", wavesmith::Options("gfx900"));
  } catch (const wavesmith::Error& error) {
    std::cout << std::to_string(error.result().diagnostics().size());
  }
  std::cout << wavesmith::assemble(source).data();
}
"""

KERNELS_PROJECT = """
cmake_minimum_required(VERSION 3.22)
project(kernels LANGUAGES NONE)
find_package(wavesmith REQUIRED)
wavesmith_add_code_object(k SOURCES k.s TARGET gfx900 DEFINITIONS N=7 RELOCATABLE
                          INCLUDE_DIRECTORIES "in c" OUTPUT out/k.o)
wavesmith_add_code_object(p SOURCES p.S TARGET gfx900 DEFINITIONS FAST N=7 TEXT="fast")
"""

ASM_PROJECT = """
cmake_minimum_required(VERSION 3.22)
project(kernels LANGUAGES C)
enable_language(ASM)
add_library(helpers STATIC helper.s unused.s)
add_library(objects OBJECT k.S)
target_compile_definitions(objects PRIVATE N=${N} "TEXT=\\"a b\\"")
target_include_directories(objects PRIVATE "in c")
add_executable(k.hsaco $<TARGET_OBJECTS:objects>)
add_library(shared SHARED $<TARGET_OBJECTS:objects>)
target_link_libraries(k.hsaco PRIVATE helpers)
target_link_libraries(shared PRIVATE helpers)
target_link_options(k.hsaco PRIVATE LINKER:--build-id=0x6275696c64)
add_executable(host host.c)
"""

ASM_SOURCES = {
    "k.S": '#include "h.h"\n.data\n.ascii TEXT, HEADER\n.include "i.inc"\n.byte N\n.quad helper\n',
    "in c/h.h": '#ifdef __gfx942__\n#define HEADER " h1"\n#endif\n',
    "in c/i.inc": '.ascii " i1"\n',
    "helper.s": '.data\n.globl helper\nhelper: .ascii "from the archive"\n',
    "unused.s": '.data\n.globl unused\nunused: .ascii "never needed"\n',
    "host.c": "int main(void) { return 0; }\n",
}


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, **options)
    if done.returncode != 0:
        raise AssertionError(f"{command} failed:\n{done.stdout.decode()}{done.stderr.decode()}")
    return done.stdout


def install(build, root):
    if not shutil.which("dpkg-deb"):
        run("cmake", "--install", build, "--strip", "--prefix", root / "usr")
        return
    run("cpack", "--config", build / "CPackConfig.cmake", "-B", root / "deb", cwd=root)
    run("dpkg-deb", "--extract", *root.glob("deb/*.deb"), root)


class Installed(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.work = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.work)
        cls.prefix = ARGUMENTS.prefix or cls.work / "usr"
        if ARGUMENTS.build:
            install(ARGUMENTS.build, cls.work)
        cls.lib = next(cls.prefix.glob("lib*/**/libwavesmith.a")).parent
        cls.examples = cls.prefix / "share/doc/wavesmith/examples"
        cls.saxpy = cls.examples / "saxpy.s"
        cls.expected = run(cls.prefix / "bin/wavesmith", "as", cls.saxpy, "-o-")

    def assert_assembles(self, *program, **environment):
        output = self.work / "saxpy.hsaco"
        listed = run(*program, self.saxpy, output, env={**os.environ, **environment}, cwd=self.work)
        self.assertEqual(listed, b"saxpy for gfx90a: 3 VGPRs\n")
        self.assertEqual(output.read_bytes(), self.expected)
        output.unlink()

    def flags(self, *options):
        search = {**os.environ, "PKG_CONFIG_PATH": str(self.lib / "pkgconfig")}
        found = run("pkg-config", "--cflags", "--libs", *options, "wavesmith", env=search)
        return shlex.split(found.decode())

    def static_flags(self):
        return [flag.replace("-lwavesmith", "-l:libwavesmith.a") for flag in self.flags("--static")]

    def test_the_command_and_its_manual(self):
        self.assertTrue(self.expected.startswith(b"\x7fELF"))
        self.assertEqual(run(self.prefix / "bin/wavesmith-as", self.saxpy, "-o-"), self.expected)
        self.assertIn(b"wavesmith link", run(self.prefix / "bin/wavesmith-ld", "--help"))
        for path, command in {
            "man/man1/wavesmith.1": ["help", "--man"],
            "bash-completion/completions/wavesmith": ["completion", "bash"],
        }.items():
            written = run(self.prefix / "bin/wavesmith", *command)
            self.assertEqual((self.prefix / "share" / path).read_bytes(), written)

    def test_a_c_program_by_pkg_config(self):
        source, program = self.examples / "embedding/assemble.c", self.work / "program"
        run("cc", source, *self.flags(), "-o", program)
        self.assert_assembles(program, LD_LIBRARY_PATH=str(self.lib))
        run("cc", source, *self.static_flags(), "-o", program)
        self.assertNotIn(b"libwavesmith", run("readelf", "--dynamic", program))
        self.assert_assembles(program)

    def test_a_c_program_by_cmake(self):
        build = self.work / "consumer"
        run("cmake", self.examples / "embedding", "-B", build, f"-DCMAKE_PREFIX_PATH={self.prefix}")
        run("cmake", "--build", build)
        self.assert_assembles(build / "assemble")
        self.assert_assembles(build / "assemble_static")
        self.assertEqual((build / "saxpy.hsaco").read_bytes(), self.expected)

    def test_the_python_module(self):
        package = next(self.prefix.glob("lib/python3*/*-packages/wavesmith"))
        self.assertTrue((package / "py.typed").exists())
        script = self.examples / "embedding/assemble.py"
        self.assert_assembles(sys.executable, "-B", script, PYTHONPATH=str(package.parent))

    def test_the_libraries_export_the_headers_functions_and_no_more(self):
        header = (self.prefix / "include/wavesmith/wavesmith.h").read_text()
        declared = [part.split("(")[0].split()[-1] for part in header.split("\nWAVESMITH_API")[1:]]
        for option, name in ("--dynamic", "libwavesmith.so"), ("--extern-only", "libwavesmith.a"):
            table = run("nm", option, "--defined-only", "--portability", self.lib / name).decode()
            names = [line.split()[0] for line in table.splitlines() if not line.endswith(":")]
            # Older binutils leave a few global, under names that no program can have.
            self.assertCountEqual([n for n in names if not n.startswith("wavesmith.")], declared)

    def test_a_cpp_host_keeps_its_own_symbols(self):
        (self.work / "host.cpp").write_text(CLASHING_HOST)
        strict = ["-std=c++17", "-Wall", "-Wextra", "-pedantic", "-Werror"]
        run("c++", *strict, "host.cpp", *self.static_flags(), "-o", "host", cwd=self.work)
        output = run(self.work / "host", input=self.saxpy.read_bytes())
        self.assertEqual(output, b"1" + self.expected)

    def test_a_code_object_follows_its_includes(self):
        for generator in "Ninja", "Unix Makefiles":
            project = self.work / f"kernels for {generator}"
            (project / "in c").mkdir(parents=True)
            (project / "CMakeLists.txt").write_text(KERNELS_PROJECT)
            (project / "k.s").write_text('.include "word.inc"\n.byte N\n')
            (project / "p.S").write_text("#ifdef FAST\n.ascii TEXT\n.byte N\n#endif\n")
            build, header = project / "build", project / "in c/word.inc"
            run(
                "cmake", project, "-B", build, "-G", generator, f"-DCMAKE_PREFIX_PATH={self.prefix}"
            )
            output = build / "out/k.o"
            header.write_text('.ascii "first"')
            self.assertIn(b"Assembling", run("cmake", "--build", build))
            self.assertNotIn(b"Assembling", run("cmake", "--build", build))
            header.write_text('.ascii "second"')
            os.utime(header, (0, output.stat().st_mtime + 2))  # Some clocks are coarse.
            run("cmake", "--build", build)
            self.assertIn(b"second\7", output.read_bytes())
            self.assertIn(b"fast\7", (build / "p.hsaco").read_bytes())

    def test_the_toolchain_file_makes_it_the_compiler_of_asm(self):
        for generator in "Ninja", "Unix Makefiles":
            with self.subTest(generator):
                self.build_asm_project(self.work / f"asm for {generator}", generator)

    def build_asm_project(self, project, generator):
        (project / "in c").mkdir(parents=True)
        for name, text in {"CMakeLists.txt": ASM_PROJECT, **ASM_SOURCES}.items():
            (project / name).write_text(text)
        build = project / "build"
        toolchain = ["--toolchain", self.lib / "cmake/wavesmith/toolchain.cmake", "-G", generator]
        flags = ["-DCMAKE_ASM_FLAGS=-mcpu=gfx942", "-DCMAKE_BUILD_TYPE=RelWithDebInfo", "-DN=7"]
        self.assertNotIn(b"Warning", run("cmake", project, "-B", build, *toolchain, *flags))

        def assert_builds(expected):
            run("cmake", "--build", build)
            for name in "k.hsaco", "libshared.so":
                code = (build / name).read_bytes()
                self.assertIn(expected, code)
                self.assertIn(b"from the archive", code)
                self.assertNotIn(b"never needed", code)

        def edit(name):
            (project / name).write_text(ASM_SOURCES[name].replace("1", "2"))
            while (project / name).stat().st_mtime <= (build / "k.hsaco").stat().st_mtime:
                (project / name).touch()  # Some clocks are coarse.

        assert_builds(b"a b h1 i1\7")
        run(build / "host")
        self.assertIn(b"GNU\0build", (build / "k.hsaco").read_bytes())
        self.assertNotIn(b"Building", run("cmake", "--build", build))
        edit("in c/h.h")
        assert_builds(b"a b h2 i1\7")
        edit("in c/i.inc")
        assert_builds(b"a b h2 i2\7")
        run("cmake", build, "-DN=6")
        assert_builds(b"a b h2 i2\6")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    source = parser.add_mutually_exclusive_group(required=True)
    for flag in "--build", "--prefix":
        source.add_argument(flag, type=lambda path: Path(path).resolve())
    ARGUMENTS, rest = parser.parse_known_args()
    unittest.main(argv=[sys.argv[0], *rest])

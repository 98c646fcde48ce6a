"""Builds the libraries into the cache, once for each state of the sources."""
import fcntl
import hashlib
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import exports

ROOT = Path(__file__).resolve().parent.parent
FLAGS = ["-O2", "-g", "-fPIC", "-Wall", "-Werror", "-D_GNU_SOURCE", "-fno-strict-aliasing", "-pthread"]
DRIVER_PARTS = "state device context queue memory copy module launch execute print".split()


def cache():
    base = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(os.environ.get("CUDA_SIM_CACHE") or Path(base) / "cuda-sim").resolve()


def digest(*parts):
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def output(*command, cwd=None):
    try:
        done = subprocess.run(command, cwd=cwd, stdout=subprocess.PIPE, text=True)
    except FileNotFoundError:
        sys.exit(f"cuda-sim: {command[0]} is needed but not installed")
    if done.returncode:
        sys.exit(f"{done.stdout}cuda-sim: {command[0]} failed")
    return done.stdout


def once(directory, make):
    """Fills the directory unless that has been done; safe with several runs at a time."""
    directory.parent.mkdir(parents=True, exist_ok=True)
    with open(f"{directory}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (directory / "complete").exists():
            shutil.rmtree(directory, ignore_errors=True)
            directory.mkdir()
            make(directory)
            (directory / "complete").touch()
    return directory


def toolkit():
    """The directory that holds cuda.h, and the path of ptxas or ''."""
    home = os.environ.get("CUDA_HOME")
    includes, programs = ([f"{home}/include"], [f"{home}/bin"]) if home else ([], [])
    if shutil.which("nvcc"):
        plan = subprocess.run(["nvcc", "--dryrun", "-E", "-x", "cu", os.devnull], capture_output=True, text=True)
        includes += re.findall(r'"-I([^"]+)"', plan.stderr)
        programs += re.findall(r"_HERE_=(.+)", plan.stderr)
    for include in map(Path, includes + ["/usr/local/cuda/include", "/usr/include"]):
        if (include / "cuda.h").exists():
            return include, shutil.which("ptxas", path=os.pathsep.join(programs + os.get_exec_path())) or ""
    sys.exit("cuda-sim: cuda.h not found; put nvcc on PATH or set CUDA_HOME")


def build_directory(include):
    sources = sorted(path for part in ("src", "ptx", "tools") for path in (ROOT / part).iterdir() if path.is_file())
    header = include / "cuda.h"
    return cache() / "build" / digest(header.stat().st_size, *(path.read_bytes() for path in sources))


def link(directory, soname, *arguments):
    """Links a library that stays loaded and calls its own functions, and adds its unversioned name."""
    output("gcc", *FLAGS, "-shared", f"-Wl,-soname,{soname},-Bsymbolic,-z,nodelete,-z,defs", "-o", soname,
           *arguments, "-ldl", cwd=directory)
    (directory / (soname.split(".so")[0] + ".so")).symlink_to(soname)


def defined_functions(*arguments):
    return set(re.findall(r" T (\w+)", output("nm", "--defined-only", *arguments)))


def driver(build, include, version):
    def compile_parts(directory):
        (directory / "results.inc").write_text(exports.results(include))
        output("gcc", *FLAGS, "-I.", f"-I{include}", "-c", *(ROOT / "src" / f"{part}.c" for part in DRIVER_PARTS),
               cwd=directory)

    def make(directory):
        objects = sorted(once(build / "objects", compile_parts).glob("*.o"))
        stubs, script, aliases = exports.plan(include, version, defined_functions(*objects))
        (directory / "stubs.c").write_text(stubs)
        (directory / "exports.map").write_text(script)
        link(directory, "libcuda.so.1", *objects, "-O0", "stubs.c", "-Wl,--version-script=exports.map",
             *(f"-Wl,--defsym={name}={target}" for name, target in aliases.items()))
    return once(build / f"cuda-{version}", make)


def nvml(build, version):
    def make(directory):
        link(directory, "libnvidia-ml.so.1", f"-DDRIVER={version}", ROOT / "src" / "nvml.c")
        program = directory / "nvidia-smi"
        program.write_text((ROOT / "tools" / "smi.py").read_text())
        program.chmod(0o755)
    return once(build / f"nvml-{version}", make)


def nvcc(build):
    def make(directory):
        program = directory / "nvcc"
        program.write_text((ROOT / "tools" / "nvcc.py").read_text())
        program.chmod(0o755)
    return once(build / "nvcc", make)


def real_nvrtc(version):
    """The library that CUDA_SIM_NVRTC names, or else this version from conda-forge."""
    def install(directory):
        print(f"cuda-sim: installing NVRTC {version} into {directory}", file=sys.stderr)
        output("micromamba", "create", "-y", "-q", "-p", directory / "prefix", "--override-channels",
               "-c", "conda-forge", f"cuda-nvrtc={version}")

    named = os.environ.get("CUDA_SIM_NVRTC")
    place = Path(named) if named else once(cache() / "nvrtc" / version, install) / "prefix" / "lib"
    found = [place] if place.is_file() else sorted(place.glob("libnvrtc.so.*"))
    if not found:
        sys.exit(f"cuda-sim: no libnvrtc at {place}")
    return found[0].resolve()


def nvrtc(build, real):
    """Path of a forwarder with the real library's soname and symbol versions."""
    def make(directory):
        soname = re.search(r"SONAME.*\[(.+)\]", output("readelf", "-d", real))[1]
        names = sorted(defined_functions("-D", real) - {"nvrtcGetCUBIN"})
        (directory / "forwarded.inc").write_text("".join(f"FORWARD({n})\n" for n in names if "nvrtc" in n))
        (directory / "exports.map").write_text(f"{soname} {{ global: *nvrtc*; local: *; }};\n")
        link(directory, soname, "-I.", f'-DREAL_NVRTC="{real}"', ROOT / "src" / "nvrtc.c",
             "-Wl,--version-script=exports.map")
        for builtins in real.parent.glob("libnvrtc-builtins.so*"):
            (directory / builtins.name).symlink_to(builtins)
    return (once(build / f"nvrtc-{digest(real)}", make) / "libnvrtc.so").resolve()

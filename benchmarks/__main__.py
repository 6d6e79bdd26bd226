"""Run every benchmark in turn, and print their tables as Markdown."""

import argparse
import subprocess
import sys


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer-python", default=sys.executable, help="It has the Python peers.")
    parser.add_argument("--data", help="A directory with inequalities.json, to run as well.")
    arguments = parser.parse_args()
    peers = ["--peer-python", arguments.peer_python]
    commands = [
        ["features"],
        ["inequalities", *peers],
        *([["inequalities", *peers, "--data", arguments.data]] if arguments.data else []),
        ["chains", *peers],
        ["line_chains"],
        ["finite_chains", *peers],
        ["samplers", *peers],
        ["comparison"],
        ["spin"],
        ["odd_steps"],
    ]
    for name, *options in commands:
        print(f"\n## {name}\n", flush=True)
        subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *options], check=True)


if __name__ == "__main__":
    main()

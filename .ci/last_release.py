"""Runs the examples in the last release's docs against this checkout, since users' programs follow them.

The Python that runs it must have the new wheel installed, and so the new command beside it.
"""

import doctest
import importlib
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

RELEASE = "4f98c15"
CHECKOUT = Path(__file__).resolve().parent.parent
# The libraries that the examples use.
CRATES = {"ktour", "serde_json", "tempfile"}


def blocks(page: Path, language: str) -> list[str]:
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def linking_flags() -> list[str]:
    """Builds the library, and says how to link a program to it."""
    build = ["cargo", "build", "--locked", "--lib", "--message-format=json"]
    messages = subprocess.check_output(build, cwd=CHECKOUT, text=True).splitlines()
    flags = ["--edition=2024"]
    for message in map(json.loads, messages):
        flags += [f"-L{path}" for path in message.get("linked_paths", [])]
        name = message.get("target", {}).get("name")
        if message["reason"] == "compiler-artifact" and name in CRATES:
            library = Path(message["filenames"][0])
            flags += [f"--extern={name}={library}", f"-Ldependency={library.parent}"]
    return flags


def check_rust(release: Path) -> None:
    texts = [(release / "README.md").read_text()]
    for source in sorted(release.glob("src/**/*.rs")):
        texts.append("\n".join(re.findall(r"^\s*//[/!] ?(.*)$", source.read_text(), re.MULTILINE)))
    items = [f'#[doc = r#####"{text}"#####] struct Page{i};' for i, text in enumerate(texts)]
    Path("pages.rs").write_text("\n".join(items))
    flags = linking_flags()
    report = subprocess.check_output(["rustdoc", "--test", "pages.rs", *flags], text=True)
    assert re.search(r"ok\. [1-9]\d+ passed", report), report
    for example in sorted(release.glob("examples/*.rs")):
        subprocess.run(["rustc", example, "-o", "example", *flags], check=True)
        subprocess.run(["./example"], check=True, stdout=subprocess.DEVNULL)


def check_commands(pages: list[Path]) -> None:
    checked = 0
    for page in pages:
        with tempfile.TemporaryDirectory() as folder:
            for example in "".join(f"\n{it}" for it in blocks(page, "console")).split("\n$ ")[1:]:
                command, _, expected = example.partition("\n")
                shell = ["bash", "-o", "pipefail", "-c", command]
                ran = subprocess.run(shell, cwd=folder, text=True, capture_output=True, check=False)
                outcome = ran.returncode, ran.stdout.rstrip()
                assert outcome == (0, expected.rstrip()), f"{page.name}: {command}: {ran}"
                checked += 1
    assert checked > 0


def check_python(release: Path) -> None:
    for page in ["README.md", "docs/python.md"]:
        exec("\n".join(blocks(release / page, "python")), {})  # noqa: S102
    runner = doctest.DocTestRunner()
    for source in sorted(release.glob("python/ktour/*.py")):
        for text in re.findall(r'"""(.*?)"""', source.read_text(), re.DOTALL):
            if ">>>" in text:
                module = "ktour" if source.stem == "__init__" else f"ktour.{source.stem}"
                names = vars(importlib.import_module(module)).copy()
                runner.run(doctest.DocTestParser().get_doctest(text, names, module, None, 0))
    assert runner.tries > 0 and runner.failures == 0
    for example in release.glob("examples/*.py"):
        subprocess.run([sys.executable, example], check=True, stdout=subprocess.DEVNULL)


def main() -> None:
    os.environ["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    with tempfile.TemporaryDirectory() as folder:
        release = Path(folder)
        archive = subprocess.check_output(["git", "archive", RELEASE], cwd=CHECKOUT)
        subprocess.run(["tar", "-x", "-C", release], input=archive, check=True)
        os.chdir(release)
        check_rust(release)
        check_commands([release / "README.md", *sorted(release.glob("docs/*.md"))])
        check_python(release)


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Print the changelog heading and entry for one kind of change."""

import argparse

KINDS = {
    "breaking": ("Breaking changes", "<what stops working>. To migrate, <what to do>."),
    "security": ("Security", "<what was exposed, and in which versions>. <what to do besides upgrading>."),
    "feat": ("Added", "<what users can now do>, with <the command, option or API>."),
    "change": ("Changed", "<what> now <new behaviour> instead of <old behaviour>."),
    "perf": ("Changed", "<which job> is <measured gain> faster on <which input>."),
    "deprecate": ("Deprecated", "<what> will be removed in <version>. Use <replacement>."),
    "remove": ("Removed", "<what> is gone. Use <replacement>."),
    "fix": ("Fixed", "<what> no longer <symptom> when <condition>."),
    "docs": ("Documentation", "<which page> now explains <what>."),
}
ALIASES = {
    "add": "feat",
    "added": "feat",
    "feature": "feat",
    "changed": "change",
    "deprecated": "deprecate",
    "removed": "remove",
    "fixed": "fix",
    "bugfix": "fix",
}


def kind_of(word):
    return ALIASES.get(word.lower(), word.lower())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", type=kind_of, choices=KINDS, help="the kind of change")
    parser.add_argument("text", nargs="*", help="the entry; without it, a pattern to fill in")
    arguments = parser.parse_args()
    heading, pattern = KINDS[arguments.kind]
    entry = " ".join(arguments.text) or f"{pattern} <!-- {arguments.kind}: fill in the angle brackets -->"
    print(f"### {heading}\n\n- {entry}")


if __name__ == "__main__":
    main()

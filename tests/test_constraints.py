from collections import Counter
from pathlib import Path

CONSTRAINTS = Path(__file__).parent.parent / "packaging" / "constraints.txt"


def test_every_python_gets_the_versions_that_are_tested():
    """A run tests one Python, so a second version of a package, pinned for another Python, would ship untried."""
    lines = CONSTRAINTS.read_text("utf-8").splitlines()
    pins = Counter(line.partition("==")[0] for line in lines if not line.startswith("#"))
    assert "av" in pins
    assert [name for name, count in pins.items() if count > 1] == []

"""What every page of the replication site must do in a browser."""

# For each table that is too wide: whether it says so, and whether its labels show at the far end.
_TOO_WIDE = """() => [...document.querySelectorAll(".scroll")]
  .filter(box => box.scrollWidth > box.clientWidth)
  .map(box => {
    box.scrollLeft = box.scrollWidth;
    const label = box.querySelector("tbody tr:last-child > :first-child"), edge = box.getBoundingClientRect();
    const {left, right} = label.getBoundingClientRect();
    const group = box.querySelector("th.span:last-child span")?.getBoundingClientRect();
    return (!group || group.left >= right && group.left < edge.right)
      && getComputedStyle(box, "::before").content.includes("Scroll")
      && left >= edge.left - 1 && right < edge.right - 100
      && (label.tagName == "TD" || label.innerText.trim() != "");
  })"""


def assert_legible(page, path, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(path.as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= width, path.name
    too_wide = page.evaluate(_TOO_WIDE)
    assert too_wide == [] if width >= 1280 else all(too_wide), path.name
    assert too_wide or width >= 1280 or path.name == "roles.html", "no wide table was checked"

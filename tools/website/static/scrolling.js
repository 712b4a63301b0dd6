// A phone draws no scroll bar, so whatever scrolls sideways gets a sign.
addEventListener("load", async () => {
  await document.fonts.ready;
  function mark(boxes) {
    boxes.forEach((box) => box.classList.remove("scrolls")); // the sign itself changes the width
    boxes.filter((box) => box.scrollWidth > box.clientWidth + 2).forEach((box) => box.classList.add("scrolls"));
  }
  const sizes = new ResizeObserver((seen) => requestAnimationFrame(() => mark(seen.map((one) => one.target))));
  const wide = ".katex-display .katex-html, pre, .output, .pst-scrollable-table-container";
  document.querySelectorAll(`.bd-article :is(${wide})`).forEach((box) => sizes.observe(box));
});

// A phone draws no scroll bar, so whatever scrolls sideways gets a sign.
addEventListener("load", async () => {
  await document.fonts.ready;
  const mark = ({ target }) => target.classList.toggle("scrolls", target.scrollWidth > target.clientWidth + 2);
  const sizes = new ResizeObserver((boxes) => requestAnimationFrame(() => boxes.forEach(mark)));
  const wide = ".katex-display .katex-html, pre, .output, .pst-scrollable-table-container";
  document.querySelectorAll(`.bd-article :is(${wide})`).forEach((box) => sizes.observe(box));
});

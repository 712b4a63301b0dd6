const TEXT_SIZES = [36, 32, 30, 28, 26]; // px; the last can still be read from the back of a hall
// Times a figure's size in the notebook, where its labels have 18 px.
const [SMALLEST_FIGURE, GOOD_FIGURE, LARGEST_FIGURE] = [1.1, 1.25, 1.5];

// A recorded figure has more pixels than its width says.
function notebookSize(image) {
  const width = Number(image.getAttribute("width")) || image.naturalWidth;
  return [width, (width * image.naturalHeight) / image.naturalWidth];
}

function figureScale(page) {
  const scales = [...page.querySelectorAll("figure img")].map((image) => {
    const [width, height] = notebookSize(image);
    return Math.min(image.clientWidth / width, image.clientHeight / height);
  });
  return Math.min(...scales);
}

function overflow(page) {
  const blocks = [page, ...page.querySelectorAll("pre, .text, .output, .katex-display")];
  const wide = Math.max(...blocks.map((block) => block.scrollWidth - block.clientWidth));
  const footer = page.querySelector("footer").getBoundingClientRect();
  const tall = Math.round(footer.bottom - page.getBoundingClientRect().bottom);
  if (tall > 1) return `overflows: ${tall} px too tall`;
  if (wide > 4) return `overflows: ${wide} px too wide`;
}

// Choose the largest text that fits, and say what is still wrong.
function fit(page) {
  for (const image of page.querySelectorAll("figure img")) {
    const [width, height] = notebookSize(image);
    image.parentNode.style.height = `${height * Math.min(LARGEST_FIGURE, image.clientWidth / width)}px`;
  }
  for (const size of TEXT_SIZES.slice(page.matches(".title, :has(figure, pre)") ? 1 : 0)) {
    page.style.fontSize = `${size}px`;
    if (!overflow(page) && figureScale(page) >= GOOD_FIGURE) break;
  }
  const scale = figureScale(page);
  const latex = rawLatex(page.parentNode);
  const remote = page.querySelector("[src]:not([src^='data:'])");
  return [
    overflow(page),
    scale < SMALLEST_FIGURE && `has small labels: its figure is at ${Math.floor(100 * scale)}%`,
    latex && `has raw LaTeX: ${latex}`,
    remote && `requests ${remote.getAttribute("src")}`,
  ].filter(Boolean);
}

// The pieces of each row of an aligned display. KaTeX sets it column by column.
function rowsOf(display) {
  const rows = new Map();
  for (const piece of display.querySelectorAll(".mtable:not(.mtable *) > * > .vlist-t > .vlist-r > .vlist > :has(> .pstrut)")) {
    const baseline = piece.firstChild.getBoundingClientRect().bottom;
    const row = [...rows.keys()].find((other) => Math.abs(other - baseline) < 4) ?? baseline;
    rows.set(row, [...(rows.get(row) ?? []), piece]);
  }
  return [...rows].sort(([a], [b]) => a - b).map(([, pieces]) => pieces);
}

// Number a slide's steps: its fragments, and the rows and slider positions of cells tagged "steps".
function numberSteps(page, printing) {
  let index = 0;
  function step(parts) {
    for (const part of parts) {
      part.classList.add("fragment");
      part.dataset.fragmentIndex = index;
    }
    index += 1;
  }
  for (const part of page.querySelectorAll(".fragment, .steps > *, .steps input")) {
    if (part.matches("input")) {
      for (let i = 0; i < part.max && !printing; i++) step([part.parentNode.appendChild(Object.assign(document.createElement("i"), { hidden: true }))]);
    } else if (part.matches(".text.steps > *") && rowsOf(part).length) {
      rowsOf(part).slice(1).forEach(step);
    } else if (part.matches(".fragment, .text.steps > :has(.mtable) ~ *")) {
      step([part]); // a conclusion waits for its derivation
    }
  }
}

function followSteps() {
  for (const input of Reveal.getCurrentSlide().querySelectorAll(".steps input")) {
    input.value = input.parentNode.querySelectorAll(".fragment.visible").length;
    input.dispatchEvent(new Event("input", { bubbles: true }));
  }
}

// An item of an outline leads to the slide where its section starts.
function goToSection(item) {
  const pages = [...document.querySelectorAll(".page")];
  const outline = pages.slice(0, Reveal.getIndices().h + 1).findLastIndex((page) => page.matches(".outline"));
  Reveal.slide(pages.findIndex((page, i) => i > outline && page.dataset.section === item.dataset.section));
}

async function start() {
  await new Promise((loaded) => addEventListener("load", loaded));
  await Promise.all([...document.fonts].map((font) => font.load()));
  // A deck travels alone, without the notebooks that its text links to.
  document.querySelectorAll("a:not([href^=http], footer a)").forEach((link) => link.removeAttribute("href"));
  const faults = [...document.querySelectorAll(".page")].flatMap((page, i) => {
    const name = `slide ${i + 1} (${page.querySelector("header").textContent.trim()})`;
    const found = fit(page).map((fault) => `${name} ${fault}`);
    numberSteps(page, location.search.includes("print-pdf"));
    return found;
  });
  document.body.classList.add("fitted");
  const printable = new Promise((ready) => Reveal.on("pdf-ready", ready));
  await Reveal.initialize({
    width: 1280,
    height: 720,
    margin: 0,
    maxScale: 4,
    center: false,
    controls: false,
    hash: true, // counted from 0: with hashOneBasedIndex, opening the notes goes back a slide
    transition: "none",
    scrollActivationWidth: null,
    pdfMaxPagesPerSlide: 1,
    plugins: [RevealNotes],
  });
  if (Reveal.isPrintView()) {
    await printable;
    const number = (sheet) => sheet?.querySelector(".number").textContent;
    const sheets = [...document.querySelectorAll(".pdf-page")];
    sheets.forEach((sheet, i) => sheet.classList.toggle("last-step", number(sheet) !== number(sheets[i + 1])));
    return faults;
  }
  for (const name of ["slidechanged", "fragmentshown", "fragmenthidden"]) Reveal.on(name, followSteps);
  followSteps();
  document.querySelectorAll(".page > ol li").forEach((item) => (item.onclick = () => goToSection(item)));
  // A slider keeps the arrow keys. Any other key, such as a clicker's, goes back to the deck.
  document.querySelector(".slides").addEventListener("keydown", ({ key, target }) => {
    if (!/^(Arrow|Home|End|Tab|Shift)/.test(key)) target.blur();
  });
  return faults;
}

const deckFaults = start();

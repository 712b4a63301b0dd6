// What RISE has no setting for. It runs once as the show opens, as the body of an onload handler.
const show = document.querySelector(".reveal");
const slides = [...show.querySelectorAll("section section")];
const current = () => show.querySelector("section.present section.present");
const press = (target, key) => target.dispatchEvent(new KeyboardEvent("keydown", { ...key, bubbles: true }));
let notes;

// Choose the largest text that fits, in the units of rise.css. Beyond that, a slide scrolls.
function fit() {
  const slide = current();
  for (let size = slide.querySelector(".jp-Cell:not(.reveal-skip) img") ? 30 : 36; size > 21; size--) {
    slide.style.setProperty("--size", size);
    if (slide.scrollHeight <= slide.clientHeight && slide.scrollWidth <= slide.clientWidth) break;
  }
}
const resized = new ResizeObserver(() => requestAnimationFrame(fit));
show.querySelectorAll(".jp-Cell").forEach((cell) => resized.observe(cell));

// RISE's own speaker view holds two more shows, which start at slide 1 and take this one there.
function openNotes() {
  notes = window.open("", "notes", "width=800,height=500");
  notes.document.title = "Speaker notes";
  notes.document.body.style.font = "24px/1.4 sans-serif";
  notes.onkeydown = ({ keyCode, shiftKey }) => press(show, { keyCode, shiftKey });
  writeNotes();
}

function writeNotes() {
  if (!notes || notes.closed) return;
  const number = slides.indexOf(current()) + 1;
  const heading = (slide) => slide?.querySelector(".jp-Cell:not(.reveal-skip) :is(h1, h2, h3, h4)").innerHTML ?? "the end";
  const said = [...current().querySelectorAll(".notes .jp-RenderedMarkdown")].map((note) => note.innerHTML);
  notes.document.body.innerHTML = `<style>.jp-InternalAnchorLink { display: none }</style>
    <h3>${number} of ${slides.length}: ${heading(current())}</h3>${said.join("")}<hr>Next: ${heading(slides[number])}`;
}
show.addEventListener("slidechanged", writeNotes);

function onKey(event) {
  const isTyping = event.target.isContentEditable || event.target.matches("input");
  const hasMoreCode = current().querySelector(".jp-mod-active ~ .jp-CodeCell:not(.reveal-skip)");
  if (event.key === "Enter" && event.shiftKey && !hasMoreCode) {
    // Run in place, since selecting the next cell could turn the page.
    press(event.target, { key: "Enter", keyCode: 13, ctrlKey: true });
  } else if (/^[st]$/i.test(event.key) && !(isTyping || event.ctrlKey || event.metaKey)) {
    openNotes();
  } else return;
  event.preventDefault();
  event.stopImmediatePropagation();
}
window.addEventListener("keydown", onKey, true);

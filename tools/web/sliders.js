// A slider shows the frame that tools/frames.py drew for the position of its controls.
function startSlider(slider) {
  const inputs = [...slider.querySelectorAll("input")];
  const frames = JSON.parse(slider.querySelector("script").textContent);
  const [image, printed] = ["img", "pre"].map((name) => slider.querySelector(name));
  image.decoding = "sync"; // or the picture would blink
  function show() {
    let frame = 0;
    for (const input of inputs) {
      const labels = JSON.parse(input.dataset.labels);
      input.ariaValueText = input.nextElementSibling.value = labels[input.value];
      frame = frame * labels.length + input.valueAsNumber;
    }
    [image.src, printed.textContent] = frames[frame];
  }
  slider.addEventListener("input", show);
  show();
  // Frames that are files load as the reader comes near, and not with the page.
  const near = new IntersectionObserver(
    (seen) => {
      if (!seen.some((part) => part.isIntersecting)) return;
      const files = frames.filter(([src]) => !src.startsWith("data:"));
      slider.loaded = files.map(([src]) => Object.assign(new Image(), { src }));
      near.disconnect();
    },
    { rootMargin: "100%" },
  );
  near.observe(image);
}

addEventListener("DOMContentLoaded", () => document.querySelectorAll(".slider").forEach(startSlider));

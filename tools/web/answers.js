// An exercise's form gives the message that its check gave to tools/answers.py for such a number.
function verdict(input) {
  const parts = input.value.replace("−", "-").split("/");
  const [above, below = 1] = parts.map((part) => (part.trim() ? Number(part) : NaN));
  const answer = parts.length > 2 ? NaN : above / below;
  const rule = JSON.parse(input.dataset.rules).find(([low, high]) => low <= answer && answer <= high);
  return rule?.[2] ?? "○ Type a number or a fraction, such as 1200, 0.25 or 1/4.";
}

addEventListener("submit", (event) => {
  if (!event.target.matches("form.answer")) return;
  event.preventDefault();
  for (const input of event.target.querySelectorAll("input")) input.nextElementSibling.value = verdict(input);
});
addEventListener("input", ({ target }) => {
  if (target.matches("form.answer input")) target.nextElementSibling.value = "";
});

// Runs in the report: folds figures that are taller than a screen, and opens the cautions for print.

const TALLEST = 1000;

// Whether a figure is too tall changes with the width, and is not known until its section is opened.
const observer = new ResizeObserver((entries) => {
  for (const { target, contentRect } of entries)
    target.parentElement!.classList.toggle("folded", contentRect.height > TALLEST);
});

for (const button of document.querySelectorAll("button.unfold")) {
  const frame = button.previousElementSibling!;
  const content = frame.firstElementChild!;
  observer.observe(content);
  button.addEventListener("click", () => {
    observer.unobserve(content);
    frame.classList.remove("folded");
  });
}

addEventListener("beforeprint", () => {
  for (const details of document.querySelectorAll<HTMLDetailsElement>("details.printed")) details.open = true;
});

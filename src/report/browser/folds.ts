// Runs in the report: folds figures that are taller than a screen, and opens the cautions for print.

const TALLEST = 1000;

// Whether a figure is too tall depends on the width, and is not known until its section is opened.
const observer = new ResizeObserver((entries) => {
  const tall = entries.filter(({ contentRect }) => contentRect.height > TALLEST);
  for (const { target } of tall) {
    observer.unobserve(target);
    fold(target as HTMLElement);
  }
});

function fold(content: HTMLElement): void {
  const button = Object.assign(document.createElement("button"), {
    className: "unfold",
    textContent: content.dataset.unfold,
  });
  button.addEventListener("click", () => {
    content.classList.remove("folded");
    button.remove();
  });
  content.classList.add("folded");
  content.after(button);
}

for (const content of document.querySelectorAll("[data-unfold]")) observer.observe(content);

addEventListener("beforeprint", () => {
  for (const details of document.querySelectorAll<HTMLDetailsElement>("details.printed")) details.open = true;
});

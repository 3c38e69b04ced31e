// Runs in the report: saves a figure of charts/figure.tsx as an SVG file that needs no style sheet.

const MARGIN = 16;
const PAINT = [
  "fill",
  "fill-opacity",
  "stroke",
  "stroke-width",
  "stroke-opacity",
  "stroke-linecap",
  "stroke-linejoin",
  "stroke-dasharray",
  "vector-effect",
];
const TYPE = ["fill", "font-family", "font-size", "font-weight", "font-style", "text-anchor", "dominant-baseline"];

function create(tag: string, attributes: Record<string, string | number>): SVGElement {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return element;
}

function computed(element: Element, properties: readonly string[]): Record<string, string> {
  const style = getComputedStyle(element);
  return Object.fromEntries(properties.map((name) => [name, style.getPropertyValue(name)]));
}

/** A copy in which what the style sheet did is spelled out. */
function standalone(element: Element): SVGElement {
  const { localName: tag, attributes, childNodes } = element;
  const own = Array.from(attributes).filter(({ name }) => name !== "class" && name !== "style");
  const isShape = element instanceof SVGGeometryElement;
  const copy = create(tag, {
    ...Object.fromEntries(own.map(({ name, value }) => [name, value])),
    ...computed(element, isShape ? PAINT : tag === "text" ? TYPE : []),
    ...(tag === "svg" && { overflow: "visible" }),
  });
  copy.append(...Array.from(childNodes, (node) => (node instanceof Element ? standalone(node) : node.cloneNode())));
  return copy;
}

/** Where an element's contents lie within the picture. */
function placeOf(element: Element, origin: DOMRect) {
  const { left, top, width, height } = element.getBoundingClientRect();
  const style = getComputedStyle(element);
  const padding = (side: string) => Number.parseFloat(style.getPropertyValue(`padding-${side}`));
  return {
    x: MARGIN + left - origin.left + padding("left"),
    y: MARGIN + top - origin.top + padding("top"),
    width: width - padding("left") - padding("right"),
    height: height - padding("top") - padding("bottom"),
  };
}

function pictureOf(figure: HTMLElement): SVGElement {
  const origin = figure.getBoundingClientRect();
  const [width, height] = [figure.scrollWidth + 2 * MARGIN, Math.ceil(origin.height) + 2 * MARGIN];
  const picture = create("svg", { width, height, viewBox: `0 0 ${width} ${height}` });
  picture.append(create("rect", { width, height, fill: getComputedStyle(document.body).backgroundColor }));
  for (const chart of figure.querySelectorAll(":not(svg, g) > svg")) {
    const frame = create("svg", { ...placeOf(chart, origin), overflow: "visible" });
    frame.append(...Array.from(chart.children, standalone));
    picture.append(frame);
  }
  for (const words of figure.querySelectorAll(".words")) {
    const { x, y, height } = placeOf(words, origin);
    const look = { ...computed(words, TYPE), fill: getComputedStyle(words).color, "dominant-baseline": "central" };
    picture.appendChild(create("text", { ...look, x, y: y + height / 2 })).textContent = words.textContent;
  }
  return picture;
}

function save(figure: HTMLElement): void {
  figure.classList.add("saving");
  const picture = new XMLSerializer().serializeToString(pictureOf(figure));
  figure.classList.remove("saving");
  const title = figure.querySelector(".words")!.textContent!;
  const link = document.createElement("a");
  link.download = `${
    title
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu)
      ?.join("-") ?? "chart"
  }.svg`;
  link.href = URL.createObjectURL(new Blob([picture], { type: "image/svg+xml" }));
  link.click();
  URL.revokeObjectURL(link.href);
}

for (const button of document.querySelectorAll<HTMLButtonElement>("button.save")) {
  button.hidden = false;
  button.addEventListener("click", () => save(button.closest("figure")!));
}

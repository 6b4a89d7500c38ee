// Lists what is wrong with how the page looks, or gives "none".
(() => {
  const faults = new Set();
  const root = document.documentElement;
  if (root.scrollWidth > root.clientWidth) faults.add(`it is ${root.scrollWidth} px wide`);
  if (getComputedStyle(document.body).marginTop !== "0px") faults.add("it has no styles");
  if (document.querySelector("header [type=search]")?.offsetWidth < 150) faults.add("the menu squeezes the search box");
  for (const field of document.querySelectorAll("input:not([type=hidden]), select")) {
    if (!field.labels.length && !field.ariaLabel) faults.add(`${field.name} has no label`);
  }

  // Painting colours over each other gives what is seen, however the style sheet wrote them.
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const known = new Map();
  function luminance(colours) {
    if (!known.has(String(colours))) {
      for (const colour of colours) {
        canvas.fillStyle = colour;
        canvas.fillRect(0, 0, 1, 1);
      }
      const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data]
        .map((c) => c / 255).map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4));
      known.set(String(colours), 0.2126 * r + 0.7152 * g + 0.0722 * b);
    }
    return known.get(String(colours));
  }
  const backgroundsOf = (element) => (element ? [...backgroundsOf(element.parentElement), getComputedStyle(element).backgroundColor] : ["white"]);

  function checkContrast(scheme, element, pseudo) {
    const behind = backgroundsOf(element);
    const pair = [luminance(behind), luminance([...behind, getComputedStyle(element, pseudo).color])];
    const ratio = (Math.max(...pair) + 0.05) / (Math.min(...pair) + 0.05);
    if (ratio < 4.5) faults.add(`${element.localName}.${element.className}${pseudo} has a contrast of ${ratio.toFixed(2)} in ${scheme}`);
  }
  const hasText = (element) => element.matches("input") || [...element.childNodes].some((node) => node instanceof Text && node.data.trim());
  for (const scheme of ["light", "dark"]) {
    root.style.colorScheme = scheme;
    for (const element of document.body.querySelectorAll("*")) {
      if (!element.checkVisibility() || !hasText(element)) continue;
      checkContrast(scheme, element, "");
      if (element.placeholder) checkContrast(scheme, element, "::placeholder");
    }
  }
  root.style.colorScheme = "";
  return [...faults].join("; ") || "none";
})()
